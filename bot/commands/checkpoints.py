"""Making a checkpoint, reading it, taking it back, and starting afresh."""

from dataclasses import replace

from bot.commands.registry import command
from bot.compaction import cards
from bot.compaction.compactor import Compactor
from bot.compaction.plan import cut_before_last_turn
from bot.domain.cards import Card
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


@command("summary", Lane.QUICK, words.SUMMARY_HELP, bound_to="checkpoint_id")
async def summary(job: Job, _: str) -> Card:
    async with job.reading() as db:
        checkpoint = await db.checkpoints.get(job.conversation.checkpoint_id)
    if checkpoint is None:
        return Card(text=words.NO_SUMMARY())
    note = f"{words.PUT_BACK()}:\n{checkpoint.appendix}" if checkpoint.appendix else ""
    return Card(title=words.SUMMARY(), markdown=checkpoint.summary, note=note)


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
        refusal = words.NO_FIT(size=restored.size, model=restored.model.title, most=restored.gauge.ceiling)
        raise Refusal(f"{refusal} {advice}")
    async with job.writing() as db:
        await job.revise(db, checkpoint_id=parent, compaction_held=True)
        await job.conclude(db, Card(text=words.RESTORED(size=restored.size, share=restored.fullness)))


@command("new", Lane.TURN, words.NEW_HELP, bound_to="revision")
async def new(job: Job, text: str) -> None:
    if text:  # "!new idea: ..." must not cost anyone their context
        raise Refusal(words.NEW_TAKES_NOTHING())
    model = job.settings.model_or_default(job.conversation.model)
    async with job.writing() as db:
        await job.revise(
            db,
            floor=job.conversation.last_seq,
            checkpoint_id=None,
            anchor=None,
            speaker_id=job.asker.id,
            crowded=False,
        )
        await job.conclude(db, Card(text=words.STARTED_AFRESH(model=model.title)))


@command("clear", Lane.QUICK, words.CLEAR_HELP)
async def clear(job: Job, _: str) -> Card:
    return Card(text=words.NO_SCREEN())
