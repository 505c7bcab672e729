"""Building the index, and how much a lookup reads, on both databases."""

import asyncio

import pytest
from sqlalchemy import func, select

from bot.domain.errors import StorageError
from bot.ports.search import STRIDE, Query, SearchRange
from bot.recall.passages import passages as cut
from storage.search import SqlArchive, indexing
from storage.search.tables import passages
from tests.support.recall import chatter

LARGE = " ".join(f"word{number}" for number in range(6000))


async def passage_count(thread):
    async with thread.database.reading() as connection:
        return await connection.scalar(select(func.count()).select_from(passages))


async def test_nothing_is_indexed_while_a_request_carries_the_whole_thread(new_thread):
    thread = await new_thread("hello world")
    assert await thread.recall("world", upto=0) == ""
    assert await passage_count(thread) == 0


async def test_replicas_and_turns_that_index_together_index_each_passage_once(new_thread):
    thread = await new_thread(*chatter(300), "", LARGE)
    archives = [thread.archive, thread.archive, SqlArchive(thread.database), SqlArchive(thread.database)]
    found = await asyncio.gather(*(archive.index(thread.conversation) for archive in archives))
    assert {index.size for index in found} == {300 + len(list(cut(LARGE)))} == {await passage_count(thread)}


async def test_indexing_carries_on_from_the_middle_of_an_entry(new_thread, monkeypatch):
    thread = await new_thread(LARGE)
    store = indexing._store

    async def store_once(database, index, *arguments, **named):
        if index.size:
            raise StorageError("away")
        return await store(database, index, *arguments, **named)

    with monkeypatch.context() as patch:
        patch.setattr(indexing, "_store", store_once)
        with pytest.raises(StorageError):
            await thread.prepare()
    assert 0 < await passage_count(thread) < len(list(cut(LARGE)))
    for word in ("word0", "word3000", "word5999"):
        [hit] = await thread.search(word)
        assert word in hit.split()


async def test_text_that_is_deleted_while_it_is_analysed_is_not_indexed(new_thread, monkeypatch):
    thread = await new_thread()
    secrets = await thread.add(f"swordfish {LARGE}")
    store = indexing._store

    async def delete_first(*arguments, **named):
        if secrets:
            await thread.delete(secrets.pop())
        return await store(*arguments, **named)

    monkeypatch.setattr(indexing, "_store", delete_first)
    await thread.prepare()
    assert await passage_count(thread) == 0


async def test_a_lookup_gives_the_newest_passages_in_scope_up_to_its_limit(new_thread, monkeypatch):
    monkeypatch.setattr("storage.search.engines.ERA", 3)
    thread = await new_thread(*["red", "red blue"] * 6)
    index = await thread.archive.index(thread.conversation)
    queries = [Query(("red",)), Query(("red", "blue")), Query(("blue",), ("red", "tan")), Query((), ("tan",))]
    found = await thread.archive.find(index, SearchRange(3, 9, 9), queries, 5)
    assert [sorted(position // STRIDE for position in hits) for hits in found] == [
        [5, 6, 7, 8, 9],
        [4, 6, 8],
        [4, 6, 8],
        [],
    ]


async def test_reading_keeps_the_order_and_counts_only_passages_that_exist(new_thread):
    thread = await new_thread(*chatter(9))
    index = await thread.archive.index(thread.conversation)
    wanted = [7 * STRIDE, 7 * STRIDE + 1, -STRIDE, 99 * STRIDE, 2 * STRIDE, 5 * STRIDE, STRIDE]
    found = await thread.archive.read(index, SearchRange(1, 9, 9), wanted, 3)
    assert [excerpt.seq for excerpt in found.values()] == [7, 2, 5]
