"""!restore: take back the latest compaction or !new."""

from dataclasses import replace

from bot.commands.registry import command
from bot.context.context import Context
from bot.domain.button_sets import has_changed
from bot.domain.cards import Card
from bot.domain.conversation import Conversation, ConversationChanges
from bot.domain.errors import Refusal
from bot.domain.settings import Settings
from bot.domain.tasks import Command, Lane
from bot.jobs.context_loader import ContextLoader
from bot.jobs.indexing import index_later
from bot.jobs.store import JobStore
from bot.ports.store import Records
from bot.wording import commands as command_words
from bot.wording import compaction as words


@command("restore", Lane.TURN, words.RESTORE_HELP, bound_to="checkpoint_id")
async def restore(given: Command, settings: Settings, store: JobStore, contexts: ContextLoader) -> None:
    now = store.conversation
    # `bound_to` cannot tell one !new from the next, since both leave no checkpoint.
    if has_changed("floor", given.card_state, now):
        raise Refusal(command_words.OUT_OF_DATE())
    async with store.reading() as db:
        if now.checkpoint_id is not None:  # !new clears it, so this compaction came after any !new
            changes = ConversationChanges(checkpoint_id=await db.checkpoints.parent_id(now.checkpoint_id))
        elif now.before_new:
            changes = await _without_latest_new(db, now)
        else:
            raise Refusal(words.NOTHING_TO_RESTORE())
    restored = await contexts.load(replace(replace(now, **changes), recalled_tokens=0))
    if not restored.fits:
        raise Refusal(_too_large(restored, settings, contexts, behind_new="floor" in changes))
    # After !new, compaction is held only if it would undo this at once.
    held = "floor" not in changes or restored.size > restored.token_limits.compact_at
    async with store.writing() as tx:
        await tx.revise(**changes | ConversationChanges(compaction_held=held))
        if "floor" in changes:
            await tx.db.entries.reindex_from(now.id, changes["floor"])
            if restored.has_archive:
                await index_later(tx, store.claim.key)
        sentence = words.NEW_TAKEN_BACK if "floor" in changes else words.RESTORED
        await tx.conclude(Card(text=sentence(size=restored.size, share=restored.fullness)))


async def _without_latest_new(db: Records, now: Conversation) -> ConversationChanges:
    *earlier, before = now.before_new
    checkpoint_id = before.checkpoint_id and await db.checkpoints.surviving(
        now.id, before.checkpoint_id, before.floor, now.floor
    )
    # Typing !new is no talking, so it does not by itself make a crowd.
    another_talked = now.last_seq > now.floor and before.speaker_id not in (None, now.speaker_id)
    return ConversationChanges(
        floor=before.floor,
        checkpoint_id=checkpoint_id,
        before_new=tuple(earlier),
        reported_count=None,
        speaker_id=before.speaker_id or now.speaker_id,
        crowded=before.crowded or now.crowded or another_talked,
    )


def _too_large(restored: Context, settings: Settings, contexts: ContextLoader, *, behind_new: bool) -> str:
    able = [model.title for model in settings.models if contexts.for_model(restored, model).fits]
    otherwise = words.WOULD_FIT_NONE_BEHIND_NEW if behind_new else words.WOULD_FIT_NONE
    advice = words.WOULD_FIT(models=", ".join(able)) if able else otherwise()
    most = restored.token_limits.max_input
    return f"{words.NO_FIT(size=restored.size, model=restored.model.title, most=most)} {advice}"
