"""!compact: fold the older messages into a summary now."""

from bot.commands.registry import command
from bot.compaction import cards
from bot.compaction.compactor import Compactor
from bot.compaction.plan import cut_before_last_turn
from bot.domain.errors import Refusal, SummaryError
from bot.domain.tasks import Lane
from bot.jobs.job import Job
from bot.wording import compaction as words

_FOCUS_CHARACTERS = 500


@command("compact", Lane.TURN, words.COMPACT_HELP, takes="[FOCUS]", spends=True, bound_to="revision")
async def compact(job: Job, focus: str) -> None:
    if len(focus) > _FOCUS_CHARACTERS:
        raise Refusal(words.FOCUS_TOO_LONG(size=len(focus), limit=_FOCUS_CHARACTERS))
    context = await job.context()
    if (upto := cut_before_last_turn(context)) is None:
        raise Refusal(words.NOTHING_NEW())
    compactor = Compactor(job)
    try:
        checkpoint = await compactor.summarise(context, upto, focus=focus)
    except SummaryError as error:
        return await job.respond(cards.failure(str(error), "", f"compact {focus}".strip()))
    async with job.writing() as db:
        await compactor.commit(db, context, checkpoint)
        return await job.conclude(db)
