"""Queueing the work on recall's index, so that the question that needs it seldom waits for it."""

import time
from collections.abc import Sequence

from bot.domain.conversation import Entry
from bot.domain.tasks import Lane, UpdateIndex
from bot.jobs.job import Job
from bot.ports.store import Records


async def index_later(job: Job, db: Records, occasion: str) -> None:
    """Once for each occasion."""
    await db.inbox.add(job.conversation.id, f"index {occasion}", Lane.INDEX, UpdateIndex(), at=time.time())
    await db.signal("work")


async def plan_indexing(job: Job, db: Records, stored: Sequence[Entry]) -> None:
    """Of an entry that has an excerpt, only recall reaches the rest."""
    if any(entry.excerpt is not None for entry in stored):
        await index_later(job, db, f"entry {job.conversation.id} {stored[-1].seq}")
