"""!compact: fold the older messages into a summary now."""

from bot.commands.registry import command
from bot.compaction import cards
from bot.compaction.compactor import Compactor
from bot.compaction.cuts import cut_before_last_turn
from bot.domain.cards import Card
from bot.domain.errors import Refusal, SummaryError
from bot.domain.tasks import Command, Lane
from bot.jobs.context_loader import ContextLoader
from bot.jobs.store import JobStore
from bot.wording import compaction as words

_FOCUS_CHARACTERS = 500


def checked_focus(focus: str) -> str:
    if len(focus) > _FOCUS_CHARACTERS:
        raise Refusal(words.FOCUS_TOO_LONG(size=len(focus), limit=_FOCUS_CHARACTERS))
    return focus


@command("compact", Lane.TURN, words.COMPACT_HELP, takes="[FOCUS]", spends=True, bound_to="revision")
async def compact(
    given: Command, store: JobStore, contexts: ContextLoader, compactor: Compactor
) -> Card | None:
    focus = checked_focus(given.argument)
    context = await contexts.load()
    if (upto := cut_before_last_turn(context)) is None:
        raise Refusal(words.NOTHING_NEW())
    if focus:  # before any piece of the summary is stored
        async with store.writing() as tx:
            await tx.trace_focus(tx.conversation.id, given, min(upto, context.upto + 1))
    try:
        checkpoint = await compactor.summarise(context, upto, focus=focus)
    except SummaryError as error:
        return cards.failure(str(error), "", f"compact {focus}".strip())
    async with store.writing() as tx:
        await compactor.commit(tx, context, checkpoint)
        await tx.conclude()
    return None
