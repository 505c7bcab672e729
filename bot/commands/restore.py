"""!restore: take back the latest compaction."""

from dataclasses import replace

from bot.commands.registry import command
from bot.domain.cards import Card
from bot.domain.errors import Refusal
from bot.domain.tasks import Lane
from bot.jobs.job import Job
from bot.wording import compaction as words


@command("restore", Lane.TURN, words.RESTORE_HELP, bound_to="checkpoint_id")
async def restore(job: Job, _: str) -> None:
    if (latest := job.conversation.checkpoint_id) is None:
        raise Refusal(words.NOTHING_TO_RESTORE())
    async with job.reading() as db:
        parent = await db.checkpoints.parent_id(latest)
        restored = await job.services.context(
            db, replace(job.conversation, checkpoint_id=parent, recalled_tokens=0)
        )
    if not restored.fits:
        able = [model.title for model in job.settings.models if job.services.for_model(restored, model).fits]
        advice = words.WOULD_FIT(models=", ".join(able)) if able else words.WOULD_FIT_NONE()
        refusal = words.NO_FIT(
            size=restored.size, model=restored.model.title, most=restored.token_limits.max_input
        )
        raise Refusal(f"{refusal} {advice}")
    async with job.writing() as db:
        await job.revise(db, checkpoint_id=parent, compaction_held=True)
        await job.conclude(db, Card(text=words.RESTORED(size=restored.size, share=restored.fullness)))
