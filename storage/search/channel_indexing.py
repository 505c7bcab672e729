"""Bringing a channel's index up to date, in small steps, oldest conversation first.

Text is analysed outside any transaction. A step is stored only if, under its conversations' locks, it reads
the same again; otherwise another replica, an edit or a deletion came between.
"""

import asyncio
import secrets
from collections.abc import Sequence
from typing import Any, NamedTuple

from sqlalchemy import Row, bindparam, func, insert, select, text, update

from bot.domain.conversation import Kind
from bot.domain.events import Place, key_of
from bot.recall.passages import Passage
from bot.recall.passages import passages as cut
from bot.recall.terms import terms
from bot.wording.prompts import DELETED
from storage.db.database import Connection, Database, upsert
from storage.db.tables import conversations, entries, origins
from storage.search.channel_engines import channel_engine_of
from storage.search.engines import engine_of, keyed_digester
from storage.search.tables import channel_passages, channels

_ENTRIES, _CHARACTERS = 100, 30_000  # of one step
_LONGEST = 100_000  # characters that are indexed of one entry
# What people can see in the thread itself. Copies, quotes and tool output may be from anywhere.
_POSTED = (Kind.USER, Kind.ATTACHMENT, Kind.PIN, Kind.ASSISTANT)

_Row = Row[*tuple[Any, ...]]
c, e, o, p = conversations.c, entries.c, origins.c, channel_passages.c
_STATES = select(c.id, c.channel_upto, c.inherited, c.doomed, c.last_seq).order_by(c.id)
_BEHIND = _STATES.where(
    c.platform == bindparam("platform"),
    c.channel == bindparam("channel"),
    c.id != bindparam("besides"),
    text("last_seq > channel_upto"),
).limit(_ENTRIES)
_LOCKED = _STATES.where(c.id.in_(bindparam("ids", expanding=True))).with_for_update(key_share=True)
_UNINDEXED = (
    select(e.seq, e.kind, e.name, e.at, func.substr(e.text, 1, _LONGEST).label("text"))
    .where(
        e.conversation_id == bindparam("conversation"),
        e.seq > bindparam("after"),
        e.seq <= bindparam("upto"),
        e.kind.in_([kind.value for kind in _POSTED]),
        e.source != "",
        e.speaker != "",
        ~select(p.id).where(p.conversation_id == e.conversation_id, p.seq == e.seq).offset(0).exists(),
    )
    .order_by(e.seq)
    .limit(_ENTRIES)
)
_FROM_OTHER_CHANNELS = select(o.conversation_id, o.seq).where(
    o.conversation_id.in_(bindparam("ids", expanding=True)),
    o.role == "copy",
    func.substr(o.key, 1, bindparam("length")) != bindparam("prefix"),
)
_ADVANCE = update(conversations).where(c.id == bindparam("conversation"))


class _Run(NamedTuple):
    """The next entries of one conversation."""

    state: _Row
    after: int
    upto: int
    rows: Sequence[_Row]


class _Piece(NamedTuple):
    conversation_id: int
    entry: _Row
    part: int
    passage: Passage
    terms: set[str]


async def index_some(database: Database, place: Place, besides: int) -> bool:
    """True if nothing is left to index."""
    async with database.reading() as connection:
        where = {"platform": place.platform, "channel": place.channel, "besides": besides}
        if not (behind := (await connection.execute(_BEHIND, where)).all()):
            return True
        runs = await _next_runs(connection, behind)
        foreign = await _from_other_channels(connection, place, [run.state.id for run in runs])
    pieces = []
    for run in runs:
        for row in run.rows:
            if _is_shared(row, foreign.get(run.state.id, set())):
                for part, passage in enumerate(cut(row.text)):
                    found = {*terms(passage.text), *terms(row.name)}
                    pieces.append(_Piece(run.state.id, row, part, passage, found))
                    await asyncio.sleep(0)  # other jobs must go on
    async with database.writing(durable=False) as connection:
        if not await _are_unchanged(connection, runs):
            return False
        await _store(connection, place, pieces)
        await connection.execute(
            _ADVANCE, [{"conversation": r.state.id, "channel_upto": r.upto} for r in runs]
        )
    return len(runs) == len(behind) < _ENTRIES and runs[-1].upto == runs[-1].state.last_seq


async def _next_runs(connection: Connection, behind: Sequence[_Row]) -> list[_Run]:
    """Only the last may end before its conversation does."""
    runs, entries_left, characters_left = [], _ENTRIES, _CHARACTERS
    for state in behind:
        after = min(state.last_seq, max(state.channel_upto, state.inherited, state.doomed))
        upto, rows = state.last_seq, []
        for row in await _rows(connection, state.id, after, upto):
            rows.append(row)
            entries_left, characters_left = entries_left - 1, characters_left - len(row.text)
            if min(entries_left, characters_left) <= 0:
                upto = row.seq
                break
        runs.append(_Run(state, after, upto, rows))
        if min(entries_left, characters_left) <= 0:
            break
    return runs


async def _rows(connection: Connection, conversation_id: int, after: int, upto: int) -> list[_Row]:
    values = {"conversation": conversation_id, "after": after, "upto": upto}
    return list(await connection.execute(_UNINDEXED, values))


async def _from_other_channels(connection: Connection, place: Place, ids: list[int]) -> dict[int, set[int]]:
    """By conversation, the entries that hold text of another channel."""
    prefix, found = key_of(place.platform, place.channel, ""), dict[int, set[int]]()
    values = {"ids": ids, "prefix": prefix, "length": len(prefix)}
    for conversation_id, seq in await connection.execute(_FROM_OTHER_CHANNELS, values):
        found.setdefault(conversation_id, set()).add(seq)
    return found


def _is_shared(entry: _Row, foreign: set[int]) -> bool:
    """An answer may repeat whatever its conversation held before it."""
    if entry.text == DELETED or entry.seq in foreign:
        return False
    return not (entry.kind == Kind.ASSISTANT and foreign and min(foreign) < entry.seq)


async def _are_unchanged(connection: Connection, runs: Sequence[_Run]) -> bool:
    states = await connection.execute(_LOCKED, {"ids": [run.state.id for run in runs]})
    for run, state in zip(runs, states.all(), strict=True):
        if (state.channel_upto, state.doomed) != (run.state.channel_upto, run.state.doomed):
            return False
        if await _rows(connection, state.id, run.after, run.upto) != run.rows:
            return False
    return True


async def _store(connection: Connection, place: Place, pieces: Sequence[_Piece]) -> None:
    if not pieces:
        return
    first = {"platform": place.platform, "channel": place.channel, "key": secrets.token_hex(16)}
    grow = upsert(connection, channels).on_conflict_do_update(
        index_elements=["platform", "channel"], set_={"size": channels.c.size + len(pieces)}
    )
    index = (await connection.execute(grow.returning(channels), first | {"size": len(pieces)})).one()
    digest, document = keyed_digester(index.id, index.key), engine_of(connection).document
    rows = [
        {
            "conversation_id": piece.conversation_id,
            "seq": piece.entry.seq,
            "part": piece.part,
            "number": number,
            "at": piece.entry.at,
            "characters": piece.passage.offset,
            "terms": document(map(digest, piece.terms), number),
            "text": None if piece.passage.last and not piece.part else piece.passage.text,
        }
        for number, piece in enumerate(pieces, index.size - len(pieces))
    ]
    await connection.execute(insert(channel_passages), rows)
    await channel_engine_of(connection).add(connection, len(rows))
