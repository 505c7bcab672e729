"""Deleting idle conversations."""

import time
from types import SimpleNamespace

import pytest
from sqlalchemy import func, select

from bot.domain.conversation import Checkpoint, Entry, Kind
from bot.domain.tasks import Lane
from storage.db import tables
from storage.search import SqlArchive
from tests.support.queue import claim, enqueue, finish


async def test_cleanup_leaves_no_row_and_spares_a_conversation_with_work_waiting(store, database):
    idle, _ = await enqueue(store, "idle", Lane.TURN), await enqueue(store, "busy", Lane.TURN)
    await finish(store, (await claim(store))[0])
    async with store.writing() as db:
        await db.entries.append(idle.id, [Entry(Kind.USER, f"Message {n}", 5, 0) for n in range(1200)])
        idle = await db.conversations.get(idle.id)
    await SqlArchive(database).index(idle)

    assert await store.count_idle(time.time()) == await store.clean_idle(time.time()) == 1

    async with database.reading() as connection:
        for table in tables.metadata.tables.values():
            if "conversation_id" in table.c:
                assert not await connection.scalar(
                    select(func.count()).where(table.c.conversation_id == idle.id)
                )
    assert await store.count_idle(time.time()) == 0


async def test_what_an_interrupted_cleanup_left_is_hidden_and_goes_even_if_the_thread_lives_on(
    store, database, monkeypatch
):
    async def interrupt(_):
        raise InterruptedError

    async def write(conversation, text, count):
        async with store.writing() as db:
            stored = await db.entries.append(conversation.id, [Entry(Kind.USER, text, 5, 0)] * count)
            await db.checkpoints.add(conversation, Checkpoint(stored[-1].seq, text, 5, 0))
            conversation = await db.conversations.get(conversation.id)
        await SqlArchive(database).index(conversation)

    thread = await enqueue(store, "t", Lane.TURN)
    await finish(store, (await claim(store))[0])
    await write(thread, "Old", 1200)
    with monkeypatch.context() as patch:
        patch.setattr("storage.maintenance.cleanup.asyncio", SimpleNamespace(sleep=interrupt))
        with pytest.raises(InterruptedError):
            await store.clean_idle(time.time())
    await write(await enqueue(store, "t", Lane.TURN), "New", 1)

    async with store.reading() as db:
        assert [entry.text for entry in await db.entries.page(thread.id, 0, 10)] == ["New"]
        assert [each.summary for each in await db.checkpoints.page(thread.id, 0, 2000)] == ["New"]
        assert [each.opening for each in await db.conversations.threads_of("slack", "C1", "ann", 1)] == [
            "New"
        ]

    assert await store.clean_idle(0) == 0
    async with database.reading() as connection:
        for column in (tables.entries.c.text, tables.checkpoints.c.summary):
            assert list(await connection.scalars(select(column))) == ["New"]
