"""Deleting idle conversations, in transactions so small that live turns hardly notice."""

import asyncio
import time
from collections.abc import Mapping

from sqlalchemy import ColumnElement, case, delete, exists, func, select, tuple_, update

from storage.db.database import Connection, Database
from storage.db.tables import (
    button_sets,
    calls,
    checkpoints,
    conversations,
    edits,
    entries,
    inbox,
    leases,
    origins,
    schedules,
    timers,
    tombstones,
)
from storage.queries.inbox import WAITING
from storage.search import forget, forget_conversations

c = conversations.c
_CONVERSATIONS_AT_ONCE = 50
_ROWS_AT_ONCE = 500
_TOMBSTONE_SECONDS = 7 * 86_400  # at least: Slack repeats an event for up to a day


def _idle(before: float, by_channel: Mapping[str, float]) -> ColumnElement[bool]:
    is_old = c.active_at < max([before, *by_channel.values()])  # which the index can answer
    if by_channel:
        is_old &= c.active_at < case(
            {name: float(at) for name, at in by_channel.items()}, value=c.channel, else_=float(before)
        )
    has_work = exists().where(inbox.c.conversation_id == c.id, WAITING)
    return is_old & ~has_work & ~exists().where(schedules.c.conversation_id == c.id)


async def count_idle(database: Database, before: float, by_channel: Mapping[str, float]) -> int:
    async with database.reading() as connection:
        return await connection.scalar(select(func.count()).where(_idle(before, by_channel))) or 0


async def clean_idle(database: Database, before: float, by_channel: Mapping[str, float]) -> int:
    cleaned = 0
    while True:
        began = time.monotonic()
        async with database.writing() as connection:
            finished = await _clean_some(connection, before, by_channel)
        if finished is None:
            return cleaned
        cleaned += finished
        # Rest as long as the work took, so that another process gets SQLite's write lock too.
        await asyncio.sleep(time.monotonic() - began)


async def _clean_some(connection: Connection, before: float, by_channel: Mapping[str, float]) -> int | None:
    """How many conversations were finished: 0 while a long one is under way, None if none is left."""
    oldest = select(c.id).where(_idle(before, by_channel)).order_by(c.active_at).limit(_CONVERSATIONS_AT_ONCE)
    ids = list(await connection.scalars(oldest.with_for_update(of=conversations, skip_locked=True)))
    if not ids:
        more = await _delete_some_remains(connection) or await _delete_some_tombstones(connection, before)
        return 0 if more else None
    # First put the history out of reach, so that whoever writes between two batches never sees half of it.
    await connection.execute(
        update(conversations)
        .where(c.id.in_(ids))
        .values(
            cleaned=c.last_seq > 0,
            floor=c.last_seq,
            doomed=c.last_seq,
            channel_upto=c.last_seq,
            horizon=c.active_at,
            revision=c.revision + 1,
            checkpoint_id=None,
            before_new=None,
            anchor=None,
            running_count=None,
            omissions=None,
            edited=None,
            channel_notes=None,
            copied_from=None,
            large_file=0,
            ancestors=None,
            compaction_held=False,
            recalled_tokens=0,
            recalled_items=0,
        )
    )
    if not await _delete_some_rows(connection, ids):
        return 0
    await connection.execute(update(conversations).where(c.id.in_(ids)).values(active_at=None, doomed=0))
    return len(ids)


async def _delete_some_rows(connection: Connection, ids: list[int]) -> bool:
    """True when nothing of these conversations is left."""
    if not await forget_conversations(connection, ids, _ROWS_AT_ONCE):
        return False
    for table in (timers, entries, origins, edits, checkpoints, button_sets, calls, inbox, leases):
        key = list(table.primary_key)
        some = select(*key).where(table.c.conversation_id.in_(ids)).limit(_ROWS_AT_ONCE)
        result = await connection.execute(delete(table).where(tuple_(*key).in_(some)))
        if result.rowcount == _ROWS_AT_ONCE:
            return False
    return True


async def _delete_some_tombstones(connection: Connection, before: float) -> bool:
    """False if none is so old that its message cannot come any more."""
    t = tombstones.c
    old = (
        select(t.key)
        .where(~t.lasting, t.at < min(before, time.time() - _TOMBSTONE_SECONDS))
        .limit(_ROWS_AT_ONCE)
    )
    return bool((await connection.execute(delete(tombstones).where(t.key.in_(old)))).rowcount)


async def _delete_some_remains(connection: Connection) -> bool:
    """Of a conversation that was taken up again in the middle of its cleanup. False if there is none."""
    revived = select(c.id, c.doomed).where(c.doomed > 0).limit(1).with_for_update(skip_locked=True)
    if not (row := (await connection.execute(revived)).first()):
        return False
    e, k = entries.c, checkpoints.c
    some = select(e.seq).where(e.conversation_id == row.id, e.seq <= row.doomed).limit(_ROWS_AT_ONCE)
    if seqs := list(await connection.scalars(some)):
        await forget(connection, row.id, seqs)
        await connection.execute(delete(entries).where(e.conversation_id == row.id, e.seq.in_(seqs)))
    else:
        await connection.execute(delete(checkpoints).where(k.conversation_id == row.id, k.upto <= row.doomed))
        await connection.execute(update(conversations).where(c.id == row.id).values(doomed=0))
    return True
