"""Queueing the work on recall's index, so that the question that needs it seldom waits for it."""

import time
from collections.abc import Sequence

from bot.job import Job
from bot.log import Entry
from bot.store import Records
from bot.tasks import Index, Lane


async def index_later(job: Job, db: Records, occasion: str) -> None:
    """Once for each occasion."""
    await db.inbox.add(job.conversation.id, f"index {occasion}", Lane.INDEX, Index(), at=time.time())
    await db.signal("work")


async def plan_indexing(job: Job, db: Records, stored: Sequence[Entry]) -> None:
    """Of an entry that has an excerpt, only recall reaches the rest."""
    if any(entry.excerpt is not None for entry in stored):
        await index_later(job, db, f"entry {job.conversation.id} {stored[-1].seq}")
