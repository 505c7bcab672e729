"""What edits, deletions and cleanup leave in the index, on both databases."""

from sqlalchemy import inspect, text

from bot.domain.conversation import Kind
from storage.search import forget_conversations, purge_deleted
from storage.search.engines import digester
from tests.support.recall import chatter, said

SECRET = "swordfish"
LARGE = f"{'lorem ' * 400} {SECRET} {'ipsum ' * 400}"


async def search_tables(database):
    """The rows of every table of the index, FTS5's own included, as text."""
    async with database.reading() as connection:
        names = await connection.run_sync(lambda plain: inspect(plain).get_table_names())
        return {
            name: [str(row._asdict()) for row in await connection.execute(text(f"SELECT * FROM {name}"))]
            for name in names
            if name.startswith("search_")
        }


async def tables_with(database, string):
    return {name for name, rows in (await search_tables(database)).items() if string in "".join(rows)}


async def embed_all(thread):
    index = await thread.archive.index(thread.conversation)
    missing = await thread.archive.unembedded(index, "space", 1000)
    vectors = {id_: excerpt.text.encode() for id_, excerpt in missing.items()}  # so that a leftover shows
    assert await thread.archive.store_vectors(index, "space", vectors)
    return index


async def test_a_deleted_text_is_in_no_search_table(new_thread):
    thread = await new_thread("lorem before")
    secrets = await thread.add(f"The password is {SECRET}.", said(LARGE, kind=Kind.ATTACHMENT, name=SECRET))
    await thread.add("lorem after")
    index = await embed_all(thread)
    assert await tables_with(thread.database, SECRET) == {"search_passages", "search_vectors"}
    # FTS5 leaves out the start that a term shares with the one before it.
    digest = digester(index)(SECRET)[-7:]
    assert await tables_with(thread.database, digest) >= {"search_passages"}

    for entry in secrets:
        await thread.delete(entry)
    assert await tables_with(thread.database, SECRET) == set()
    assert await thread.search(f"{SECRET} deleted") == []
    assert await thread.recall("lorem") == "[2025-03-10]\nAda: lorem before\nAda: lorem after"

    assert await tables_with(thread.database, digest) <= {"search_terms_data"}
    await purge_deleted(thread.database)
    assert await tables_with(thread.database, digest) == set()
    assert await thread.search("lorem") == ["lorem after", "lorem before"]


async def test_an_edit_replaces_the_old_words(new_thread):
    thread = await new_thread()
    [entry, *_] = await thread.add(LARGE, *chatter(5))
    await thread.prepare()
    await thread.edit(entry, "The password is marlin.")
    assert await thread.search(SECRET) == []
    assert await thread.search("marlin") == ["The password is marlin."]
    assert len(await thread.search("lorem")) == 5


async def test_a_text_from_before_new_is_erased_too(new_thread):
    thread = await new_thread()
    [entry] = await thread.add(LARGE)
    await embed_all(thread)
    await thread.start_anew()
    await thread.add("afresh")
    await thread.prepare()
    await thread.delete(entry)
    assert await tables_with(thread.database, SECRET) == set()
    assert await thread.search("afresh") == ["afresh"]


async def test_the_vector_of_a_text_that_changed_meanwhile_is_not_stored(new_thread):
    thread = await new_thread()
    [entry] = await thread.add(SECRET)
    index = await thread.archive.index(thread.conversation)
    [passage_id] = await thread.archive.unembedded(index, "space", 10)
    await thread.delete(entry)
    assert not await thread.archive.store_vectors(index, "space", {passage_id: SECRET.encode()})
    assert await tables_with(thread.database, SECRET) == set()


async def test_conversations_are_forgotten_in_batches_and_others_are_kept(new_thread):
    idle = [await new_thread(*chatter(12)) for _ in range(2)]
    never_indexed, kept = await new_thread("lorem"), await new_thread("lorem kept")
    for thread in (*idle, kept):
        await embed_all(thread)
    ids = [thread.conversation.id for thread in (*idle, never_indexed)]
    finished = []
    for _ in range(3):
        async with kept.database.writing() as connection:
            finished.append(await forget_conversations(connection, ids, limit=10))
    assert finished == [False, False, True]
    assert await kept.search("lorem") == ["lorem kept"]

    async with kept.database.writing() as connection:
        await forget_conversations(connection, [kept.conversation.id])
    await purge_deleted(kept.database)
    left = {name for name, rows in (await search_tables(kept.database)).items() if rows}
    assert all(name.endswith(("_terms_config", "_terms_data", "_terms_idx")) for name in left)
    assert await kept.search("lorem") == ["lorem kept"]  # the index is made again from the entries


async def test_a_purge_finishes_an_index_of_many_steps(new_thread, monkeypatch):
    monkeypatch.setattr("storage.search.erasing._PAGES_PER_MERGE", 1)
    thread = await new_thread()
    entries = await thread.add(*[" ".join(f"w{row}x{column}" for column in range(60)) for row in range(60)])
    index = await thread.archive.index(thread.conversation)
    await thread.delete(entries[0])
    await purge_deleted(thread.database)
    stored = str(await search_tables(thread.database))
    assert [column for column in range(60) if digester(index)(f"w0x{column}")[-8:] in stored] == []
