"""Queueing updates of recall's index, so that the question that needs it seldom waits for it."""

import time
from collections.abc import Sequence

from bot.domain.conversation import Entry
from bot.domain.tasks import Lane, UpdateIndex
from bot.jobs.store import Transaction


async def index_later(tx: Transaction, occasion: str) -> None:
    """Queue an update, unless one was queued for this occasion before."""
    await tx.db.inbox.add(tx.conversation.id, f"index {occasion}", Lane.INDEX, UpdateIndex(), at=time.time())
    await tx.db.signal("work")


async def index_if_abridged(tx: Transaction, stored: Sequence[Entry]) -> None:
    """Queue an update if requests carry only an excerpt of one of these, since recall must reach the rest."""
    if any(entry.excerpt is not None for entry in stored):
        await index_later(tx, f"entry {tx.conversation.id} {stored[-1].seq}")
