"""Jobs that wait for a time."""

import asyncio
import time

from bot.domain.tasks import Lane, Notice
from bot.ports.store.jobs import Backlog
from tests.support.queue import ANN, claim, enqueue, finish


async def set_timer(store, conversation, seconds, name="soon", text=""):
    async with store.writing() as db:
        await db.timers.set(conversation.id, name, Lane.TURN, Notice(text, ANN), seconds=seconds)


async def queue_due(store, platform="slack"):
    async with store.writing() as db:
        await db.timers.queue_due(platform)


async def test_a_job_that_is_not_due_counts_for_nothing_and_holds_up_nothing(store):
    conversation = await enqueue(store, "a")
    await set_timer(store, conversation, 3600)
    await queue_due(store)
    async with store.writing() as db:
        assert not await db.timers.any_due("slack")
        assert await db.inbox.depth() == (0, 0)
        assert await db.inbox.backlog(conversation.id, ANN.id, time.time()) == Backlog(0, 0, 0)
        assert not await db.inbox.stop(conversation.id, Lane.TURN)
    await enqueue(store, "a", Lane.TURN)
    (later,) = await claim(store)
    assert later.key == "a0"
    await finish(store, later)

    await set_timer(store, conversation, -1)
    assert await store.clean_idle(time.time() + 1) == 1
    await queue_due(store)
    assert await claim(store) == []


async def test_a_timer_can_be_replaced_put_off_and_set_again(store):
    conversation = await enqueue(store, "a")
    for text in ("first", "second"):
        await set_timer(store, conversation, -1, text="replaced")
        await set_timer(store, conversation, -1, text=text)
        for seconds, platform in ((3600, "slack"), (-1, "matrix")):
            async with store.writing() as db:
                await db.timers.put_off(conversation.id, "soon", seconds=seconds)
            await queue_due(store, platform)
            assert await claim(store) == []
        await queue_due(store)
        (job,) = await claim(store)
        assert (job.task.text, job.attempt) == (text, 1)
        await finish(store, job)


async def test_rivals_queue_each_due_job_once(store):
    for thread in range(10):
        conversation = await enqueue(store, f"t{thread}")
        for name in "ab":
            await set_timer(store, conversation, -1, name)
    await asyncio.gather(*(queue_due(store) for _ in range(6)))
    await queue_due(store)
    async with store.reading() as db:
        assert (await db.inbox.depth())[0] == 20
        assert not await db.timers.any_due("slack")
