"""!restore: take back the latest compaction."""

from dataclasses import replace

from bot.commands.registry import command
from bot.domain.cards import Card
from bot.domain.errors import Refusal
from bot.domain.settings import Settings
from bot.domain.tasks import Lane
from bot.jobs.context_loader import ContextLoader
from bot.jobs.store import JobStore
from bot.wording import compaction as words


@command("restore", Lane.TURN, words.RESTORE_HELP, bound_to="checkpoint_id")
async def restore(settings: Settings, store: JobStore, contexts: ContextLoader) -> None:
    if (latest := store.conversation.checkpoint_id) is None:
        raise Refusal(words.NOTHING_TO_RESTORE())
    async with store.reading() as db:
        parent = await db.checkpoints.parent_id(latest)
    restored = await contexts.load(replace(store.conversation, checkpoint_id=parent, recalled_tokens=0))
    if not restored.fits:
        able = [model.title for model in settings.models if contexts.for_model(restored, model).fits]
        advice = words.WOULD_FIT(models=", ".join(able)) if able else words.WOULD_FIT_NONE()
        refusal = words.NO_FIT(
            size=restored.size, model=restored.model.title, most=restored.token_limits.max_input
        )
        raise Refusal(f"{refusal} {advice}")
    async with store.writing() as tx:
        await tx.revise(checkpoint_id=parent, compaction_held=True)
        await tx.conclude(Card(text=words.RESTORED(size=restored.size, share=restored.fullness)))
