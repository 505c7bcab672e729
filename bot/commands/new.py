"""!new: start the conversation afresh."""

from bot.commands.registry import command
from bot.domain.cards import Card
from bot.domain.errors import Refusal
from bot.domain.tasks import Lane
from bot.jobs.job import Job
from bot.wording import compaction as words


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
            reported_count=None,
            speaker_id=job.asker.id,
            crowded=False,
        )
        await job.conclude(db, Card(text=words.STARTED_AFRESH(model=model.title)))
