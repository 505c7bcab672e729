"""!stop: end the running answer or compaction."""

from bot.commands.registry import command
from bot.domain.cards import Card
from bot.domain.tasks import Lane
from bot.jobs.job import Job
from bot.wording import turns as words


@command("stop", Lane.QUICK, words.STOP_HELP)
async def stop(job: Job, _: str) -> None:
    async with job.writing() as db:
        if await db.inbox.stop(job.conversation.id, Lane.TURN, before=job.claim.id):
            await db.signal("stop", everywhere=True)
            await job.conclude(db)  # the turn itself says that it has stopped
        elif await job.stop_draft(db):
            await job.conclude(db, Card(text=words.DRAFT_STOPPED()))
        else:
            await job.conclude(db, Card(text=words.NOTHING_RUNNING()))
