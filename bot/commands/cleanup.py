"""!cleanup: delete idle conversations, once an admin has confirmed it."""

import time

from bot.commands.registry import command
from bot.domain.cards import YES, Button, Card
from bot.domain.tasks import Lane
from bot.jobs.job import Job
from bot.wording import buttons
from bot.wording import commands as words


@command("cleanup", Lane.CHORE, words.CLEANUP_HELP, admin=True)
async def cleanup(job: Job, _: str) -> Card | None:
    if (cutoff := job.settings.cleanup.cutoff(time.time())) is None:
        return Card(text=words.KEEPS_EVERYTHING())
    days = job.settings.cleanup.idle_days
    if not (count := await job.services.store.count_idle(cutoff)):
        return Card(text=words.NONE_IDLE(days=days))
    confirm = Button(YES, words.DELETE(), f"clean {cutoff}", "danger")
    card = Card(
        title=words.CLEANUP(),
        text=words.WOULD_DELETE(count=count, days=days),
        buttons=(confirm, buttons.cancel()),
    )
    async with job.writing() as db:
        await job.stage(db, "question", card, only_for=job.asker.id)
        await job.conclude(db)
    return None


@command("clean", Lane.CHORE, admin=True)
async def clean(job: Job, cutoff: str) -> Card:
    """The cutoff is the question's, so nothing goes that the admin was not shown."""
    return Card(text=words.DELETED(count=await job.services.store.clean_idle(float(cutoff))))
