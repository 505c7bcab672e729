"""Taking entries out of the index. Call these in the transaction that changes the entries, before it does."""

from collections.abc import Sequence

from sqlalchemy import ColumnElement, case, delete, func, select, text, update

from storage.db.database import Connection, Database
from storage.db.tables import conversations
from storage.search.channel_engines import channel_engine_of
from storage.search.engines import engine_of
from storage.search.tables import channel_passages, indexes, passages

_PAGES_PER_MERGE = 64


async def forget(connection: Connection, conversation_id: int, seqs: Sequence[int]) -> None:
    """Take entries out of the index. One that still exists afterwards is indexed again."""
    if not seqs:
        return
    is_indexed, before = await _lock_indexed(connection, [conversation_id]), min(seqs) - 1
    shared = channel_passages.c
    await _remove_from_channel(connection, (shared.conversation_id == conversation_id) & shared.seq.in_(seqs))
    await connection.execute(
        update(conversations)
        .where(conversations.c.id == conversation_id, conversations.c.channel_upto > before)
        .values(channel_upto=before)
    )
    if is_indexed:
        await _remove(connection, (passages.c.conversation_id == conversation_id) & passages.c.seq.in_(seqs))
        await connection.execute(
            update(indexes)
            .where(indexes.c.conversation_id == conversation_id)
            .values(
                upto=case((indexes.c.floor <= before, _least(indexes.c.upto, before)), else_=indexes.c.floor),
                erasures=indexes.c.erasures + 1,
            )
        )


async def forget_conversations(
    connection: Connection, conversation_ids: Sequence[int], limit: int | None = None
) -> bool:
    """Take whole conversations out of the index.

    True when nothing of them is left. A `limit` of passages is for history that is behind its floor.
    """
    indexed = await _lock_indexed(connection, conversation_ids)
    shared = select(channel_passages.c.id).where(channel_passages.c.conversation_id.in_(conversation_ids))
    if (
        await _remove_from_channel(
            connection,
            channel_passages.c.id.in_(
                shared.order_by(*channel_passages.c["conversation_id", "seq", "part"]).limit(limit)
            ),
        )
        == limit
    ):
        return False
    if not indexed:
        return True
    which: ColumnElement[bool] = passages.c.conversation_id.in_(indexed)
    if limit:
        which = passages.c.id.in_(
            (await connection.scalars(select(passages.c.id).where(which).limit(limit))).all()
        )
    if await _remove(connection, which) == limit:
        return False
    await connection.execute(delete(indexes).where(indexes.c.conversation_id.in_(indexed)))
    return True


async def drop_index(connection: Connection, conversation_id: int, *, unless_from: int) -> None:
    """One that was begun at a later floor cannot grow backwards. The next search begins another."""
    if await _lock_indexed(connection, [conversation_id]):
        own = indexes.c.conversation_id == conversation_id
        if await connection.scalar(select(indexes.c.floor).where(own)) != unless_from:
            await _remove(connection, passages.c.conversation_id == conversation_id)
            await connection.execute(delete(indexes).where(own))


async def purge_deleted(database: Database) -> None:
    """Remove deleted digests from the index for good.

    FTS5 only marks digests as deleted. Merge them away, in short transactions; PostgreSQL vacuums.
    """
    if database.is_sqlite:
        for name in ("search_terms", "search_channel_terms"):
            await _merge(database, name)


async def _merge(database: Database, name: str) -> None:
    merge = text(f"INSERT INTO {name} ({name}, rank) VALUES ('merge', :pages)")
    pages = -_PAGES_PER_MERGE  # a negative number starts a merge of everything, and a positive one goes on
    while True:
        async with database.writing() as connection:
            before = (await connection.execute(select(func.total_changes()))).scalar_one()
            await connection.execute(merge, {"pages": pages})
            if (await connection.execute(select(func.total_changes()))).scalar_one() - before < 2:
                return
        pages = _PAGES_PER_MERGE


async def _lock_indexed(connection: Connection, conversation_ids: Sequence[int]) -> Sequence[int]:
    """Those that have an index. Until the transaction ends, no index of theirs is begun or changed."""
    if connection.dialect.name != "sqlite":  # whose writer is alone anyway
        chosen = select(conversations.c.id).where(conversations.c.id.in_(conversation_ids))
        await connection.execute(chosen.order_by(conversations.c.id).with_for_update(key_share=True))
    indexed = select(indexes.c.conversation_id).where(indexes.c.conversation_id.in_(conversation_ids))
    return (await connection.scalars(indexed.with_for_update())).all()


async def _remove(connection: Connection, which: ColumnElement[bool]) -> int:
    await engine_of(connection).remove(connection, which)
    return (await connection.execute(delete(passages).where(which))).rowcount  # their vectors go with them


async def _remove_from_channel(connection: Connection, which: ColumnElement[bool]) -> int:
    await channel_engine_of(connection).remove(connection, which)
    return (await connection.execute(delete(channel_passages).where(which))).rowcount


def _least(value: ColumnElement[int], other: int) -> ColumnElement[int]:
    return case((value < other, value), else_=other)
