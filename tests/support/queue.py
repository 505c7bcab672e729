"""Queueing, claiming and finishing jobs directly in the store, without a worker."""

import time

from bot.domain.events import Person, Place
from bot.domain.tasks import Notice

ANN = Person("ann", "Ann")


async def enqueue(store, thread, *lanes):
    async with store.writing() as db:
        conversation = await db.conversations.open(Place("slack", "C1", thread))
        for number, lane in enumerate(lanes):
            await db.inbox.add(conversation.id, f"{thread}{number}", lane, Notice("", ANN), at=time.time())
    return conversation


async def claim(store, owner="me", seconds=60):
    async with store.writing() as db:
        claims, _ = await db.leases.claim(owner, "slack", seconds, 10, [])
    return claims


async def finish(store, job):
    async with store.writing(job.lease) as db:
        await db.inbox.finish(job.id)
        await db.leases.release(job)
