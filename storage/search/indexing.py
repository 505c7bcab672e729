"""Bringing a conversation's index up to date, in small steps.

Text is read and analysed outside any transaction. A step is stored only if the index is still as it was
before that reading; otherwise another replica, an edit or a deletion came between, and it is done afresh.
"""

import asyncio
import secrets
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from itertools import islice
from typing import Any
from weakref import WeakValueDictionary

from sqlalchemy import Row, bindparam, case, exists, func, insert, select, update

from bot.domain.conversation import Kind
from bot.ports.search import IndexState
from bot.recall.passages import Passage
from bot.recall.passages import passages as cut
from bot.recall.terms import labels, terms
from bot.wording.prompts import DELETED
from storage.db.database import Database, upsert
from storage.db.tables import conversations, entries
from storage.search.engines import digester, engine_of
from storage.search.tables import indexes, passages

# One step, in bytes of text. Each passage also counts for its labels and its row.
_STEP = 12_000
_PASSAGE_OVERHEAD = 100
_ENTRIES_PER_READ = 200
_SHORT_TOKENS = 500  # longer entries are read one at a time

STATE = (
    select(conversations.c.floor.label("current_floor"), conversations.c.last_seq, indexes)
    .outerjoin_from(conversations, indexes)
    .where(conversations.c.id == bindparam("conversation"))
)
_of_entry = (passages.c.conversation_id == entries.c.conversation_id) & (passages.c.seq == entries.c.seq)
_UNINDEXED = (
    select(
        *entries.c["seq", "kind", "speaker", "name", "at"],
        case((entries.c.excerpt.is_(None) & (entries.c.tokens <= _SHORT_TOKENS), entries.c.text)).label(
            "text"
        ),
        select(func.count()).where(_of_entry).scalar_subquery().label("done"),
    )
    .where(
        entries.c.conversation_id == bindparam("conversation"),
        entries.c.seq > bindparam("after"),
        entries.c.seq <= bindparam("upto"),
        entries.c.kind != Kind.PIN.value,
        ~select(passages.c.id).where(_of_entry, passages.c.last).offset(0).exists(),
    )
    .order_by(entries.c.seq)
    .limit(_ENTRIES_PER_READ)
)


@dataclass(frozen=True)
class _Piece:
    seq: int
    part: int
    passage: Passage
    digests: list[str]


class Indexer:
    def __init__(self, database: Database) -> None:
        self._database = database
        # Within a process, callers take turns, where they would otherwise spoil each other's steps.
        self._turns = WeakValueDictionary[int, asyncio.Lock]()

    async def catch_up(self, conversation_id: int, upto: int | None) -> IndexState | None:
        database = self._database
        while True:
            async with database.reading() as connection:
                state = (await connection.execute(STATE, {"conversation": conversation_id})).one_or_none()
            if state is None:
                return None
            if state.floor != state.current_floor:
                if not await _begin(database, conversation_id):
                    return None
                continue
            target = state.last_seq if upto is None else min(upto, state.last_seq)
            if index := index_reaching(state, target):
                return index
            turn = self._turns.setdefault(conversation_id, asyncio.Lock())
            must_wait = turn.locked()
            async with turn:
                if not must_wait:  # or else the state is out of date
                    await _advance(database, _index_of(state), target)


def index_reaching(state: Row[*tuple[Any, ...]], seq: int) -> IndexState | None:
    """The index in a row of `STATE`, if it is up to date as far as this entry."""
    return _index_of(state) if state.floor == state.current_floor and state.upto >= seq else None


def _index_of(state: Row[*tuple[Any, ...]]) -> IndexState:
    return IndexState(state.conversation_id, state.key, state.floor, state.upto, state.size, state.erasures)


async def _begin(database: Database, conversation_id: int) -> bool:
    """Start under a new key, so that nothing from before !new can match. False if there is no entry."""
    async with database.writing() as connection:
        # The lock makes an edit that found no index to erase commit before we read any text.
        floor = await connection.scalar(
            select(conversations.c.floor)
            .where(conversations.c.id == conversation_id)
            .with_for_update(key_share=True)
        )
        later = exists().where(entries.c.conversation_id == conversation_id, entries.c.seq > (floor or 0))
        if floor is None or not await connection.scalar(select(later)):
            return False
        fresh = asdict(
            IndexState(conversation_id, secrets.token_hex(16), floor, upto=floor, size=0, erasures=0)
        )
        await connection.execute(
            upsert(connection, indexes)
            .values(fresh)
            .on_conflict_do_update(
                index_elements=["conversation_id"], set_=fresh, where=indexes.c.floor != floor
            )
        )
    return True


async def _advance(database: Database, index: IndexState, target: int) -> None:
    """Index the next entries, and stop early if someone else changes the index."""
    async with database.reading() as connection:
        values = {"conversation": index.conversation_id, "after": index.upto, "upto": target}
        rows = (await connection.execute(_UNINDEXED, values)).all()
    pieces: list[_Piece] = []
    work, digest = 0, digester(index)
    for row in rows:
        text = await _text(database, index, row.seq) if row.text is None else row.text
        if text == DELETED:
            continue
        about = labels(Kind(row.kind), row.speaker, row.name, row.at)
        for part, passage in islice(enumerate(cut(text)), row.done, None):
            pieces.append(_Piece(row.seq, part, passage, list(map(digest, {*terms(passage.text), *about}))))
            await asyncio.sleep(0)  # a turn needs a hundred rounds of the event loop, so each must be short
            work += len(passage.text.encode()) + _PASSAGE_OVERHEAD
            if work >= _STEP:
                if not (stored := await _store(database, index, pieces, upto=row.seq - 1)):
                    return
                index, pieces, work = stored, [], 0
    await _store(database, index, pieces, upto=rows[-1].seq if len(rows) == _ENTRIES_PER_READ else target)


async def _text(database: Database, index: IndexState, seq: int) -> str:
    entry = (entries.c.conversation_id == index.conversation_id) & (entries.c.seq == seq)
    async with database.reading() as connection:
        return await connection.scalar(select(entries.c.text).where(entry)) or ""


async def _store(
    database: Database, index: IndexState, pieces: Sequence[_Piece], upto: int
) -> IndexState | None:
    after = replace(index, upto=upto, size=index.size + len(pieces))
    unchanged = [indexes.c[name] == value for name, value in asdict(index).items()]
    async with database.writing(durable=False) as connection:
        claim = update(indexes).where(*unchanged).values(upto=after.upto, size=after.size)
        if not (await connection.execute(claim)).rowcount:
            return None
        if pieces:
            engine = engine_of(connection)
            rows = [
                {
                    "conversation_id": index.conversation_id,
                    "seq": piece.seq,
                    "part": piece.part,
                    "characters": piece.passage.offset,
                    "last": piece.passage.last,
                    "text": None if piece.passage.last and not piece.part else piece.passage.text,
                    "terms": engine.document(piece.digests, number),
                }
                for number, piece in enumerate(pieces, index.size)
            ]
            await connection.execute(insert(passages), rows)
            await engine.add(connection, len(rows))
    return after
