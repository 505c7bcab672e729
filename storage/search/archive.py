"""The archive that recall searches, on either database."""

from collections.abc import Mapping, Sequence

from sqlalchemy import BigInteger, bindparam, cast, column, delete, func, select, text, update

from bot.domain.conversation import Conversation, Kind
from bot.domain.excerpts import Excerpt
from bot.ports.search import STRIDE, IndexState, Position, Query, SearchRange
from bot.wording.prompts import DELETED
from storage.db.database import Database, upsert
from storage.db.prepared import Prepared
from storage.db.tables import entries
from storage.search.engines import ABRIDGED, engine_of
from storage.search.indexing import STATE, Indexer, index_reaching
from storage.search.tables import indexes, passages, vectors

_VECTORS_PER_DELETE = 500
_KINDS = {kind.value: kind for kind in Kind}  # several times quicker than calling Kind
_LOOKED_BACK = 200  # entries
_POSITION = cast(passages.c.seq, BigInteger) * STRIDE + passages.c.part
_NEWEST_VECTORS = (
    select(vectors.c.passage_id, _POSITION, vectors.c.vector)
    .join_from(vectors, passages)
    .where(
        vectors.c.conversation_id == bindparam("conversation_id"),
        vectors.c.space == bindparam("space"),
        vectors.c.passage_id > bindparam("after"),
        passages.c.seq + 0 > bindparam("floor"),
    )
    .order_by(vectors.c.passage_id.desc())
    .limit(bindparam("limit"))
)
_LAST_MISSING = text(f"""
    SELECT max(e.seq) FROM entries e
    WHERE e.conversation_id = :conversation AND e.seq > :after AND {ABRIDGED}""").columns(column("seq"))
_STATE_AND_LAST_MISSING = Prepared(STATE.add_columns(_LAST_MISSING.scalar_subquery().label("last_missing")))


class SqlArchive:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._indexer = Indexer(database)

    async def index_missing(self, conversation: Conversation, upto: int) -> tuple[IndexState | None, int]:
        after = max(upto, conversation.floor)
        values = {"conversation": conversation.id, "after": after, "set_aside": conversation.set_aside}
        async with self._database.reading() as connection:
            state = (await connection.execute(_STATE_AND_LAST_MISSING, values)).first()
        if state is None or (last := state.last_missing or upto) <= conversation.floor:
            return None, upto
        return index_reaching(state, last) or await self.index(conversation, last), last

    async def said_before(self, conversation: Conversation, seq: int, limit: int) -> dict[int, str]:
        said = (
            select(entries.c.seq, func.coalesce(entries.c.excerpt, entries.c.text))
            .where(
                entries.c.conversation_id == conversation.id,
                entries.c.seq.between(max(conversation.floor + 1, seq - _LOOKED_BACK), seq - 1),
                entries.c.kind == Kind.USER.value,
                entries.c.text != DELETED,
                ~entries.c.withdrawn,
            )
            .order_by(entries.c.seq.desc())
            .limit(limit)
        )
        async with self._database.reading() as connection:
            return {row[0]: row[1] for row in await connection.execute(said)}

    async def index(self, conversation: Conversation, upto: int | None = None) -> IndexState | None:
        return await self._indexer.catch_up(conversation.id, upto)

    async def find(
        self, index: IndexState, search_range: SearchRange, queries: Sequence[Query], limit: int
    ) -> list[list[Position]]:
        if not queries:
            return []
        async with self._database.reading() as connection:
            return await engine_of(connection).find(connection, index, search_range, queries, limit)

    async def read(
        self, index: IndexState, search_range: SearchRange, positions: Sequence[Position], limit: int
    ) -> dict[Position, Excerpt]:
        if not positions:
            return {}
        values = {**vars(search_range), "conversation": index.conversation_id, "limit": limit}
        async with self._database.reading() as connection:
            rows = await engine_of(connection).passages(connection, positions, values)
        return {
            position: Excerpt(seq, offset, _KINDS[kind], speaker, name, source, at, said)
            for position, seq, offset, kind, speaker, name, source, at, said in rows
        }

    async def remarks(
        self, index: IndexState, search_range: SearchRange, spans: Sequence[tuple[int, int]], limit: int
    ) -> list[Excerpt]:
        in_range = [(max(first, search_range.first), min(last, search_range.upto)) for first, last in spans]
        values = {"conversation": index.conversation_id, "limit": limit}
        async with self._database.reading() as connection:
            rows = await engine_of(connection).remarks(connection, in_range, values)
        return [
            Excerpt(seq, 0, _KINDS[kind], speaker, name, source, at, said)
            for seq, kind, speaker, name, source, at, said in rows
            if said != DELETED
        ]

    async def unembedded(self, index: IndexState, space: str, limit: int) -> dict[int, Excerpt]:
        done = select(func.coalesce(func.max(vectors.c.passage_id), 0)).where(
            vectors.c.conversation_id == index.conversation_id, vectors.c.space == space
        )
        following = (
            select(passages.c.id, _POSITION)
            .join(entries)
            .where(
                passages.c.conversation_id == index.conversation_id,
                passages.c.id > done.scalar_subquery(),
                passages.c.seq + 0 > index.floor,  # + 0 keeps the planner on the index by id
                ~entries.c.withdrawn,
            )
            .order_by(passages.c.id)
            .limit(limit)
        )
        async with self._database.reading() as connection:
            rows = (await connection.execute(following)).all()
        last = max((position // STRIDE for _, position in rows), default=0)
        found = await self.read(
            index, SearchRange(index.floor + 1, last, last), [position for _, position in rows], limit
        )
        return {id_: found[position] for id_, position in rows if position in found}

    async def store_vectors(self, index: IndexState, space: str, embedded: Mapping[int, bytes]) -> bool:
        claim = (
            update(indexes)
            .where(
                indexes.c.conversation_id == index.conversation_id,
                indexes.c.key == index.key,
                indexes.c.erasures == index.erasures,
            )
            .values(erasures=index.erasures)
        )
        rows = [
            {"passage_id": id_, "space": space, "conversation_id": index.conversation_id, "vector": vector}
            for id_, vector in embedded.items()
        ]
        async with self._database.writing() as connection:
            if not (await connection.execute(claim)).rowcount:
                return False
            await connection.execute(upsert(connection, vectors).on_conflict_do_nothing(), rows)
        return True

    async def vectors(
        self, index: IndexState, space: str, after: int, limit: int
    ) -> list[tuple[int, Position, bytes]]:
        values = {**vars(index), "space": space, "after": after, "limit": limit}
        async with self._database.reading() as connection:
            rows = (await connection.execute(_NEWEST_VECTORS, values)).all()
        return [(id_, position, vector) for id_, position, vector in reversed(rows)]

    async def drop_other_vectors(self, index: IndexState, space: str) -> None:
        # Newest first, so that what is left at any moment is still a space's first vectors, without gaps.
        for other in (vectors.c.space < space, vectors.c.space > space):  # an index serves these, but not !=
            stale = (vectors.c.conversation_id == index.conversation_id) & other
            newest = vectors.c.space.desc(), vectors.c.passage_id.desc()
            batch = select(vectors.c.passage_id).where(stale).order_by(*newest).limit(_VECTORS_PER_DELETE)
            while True:
                async with self._database.reading() as connection:
                    ids = (await connection.scalars(batch)).all()
                if not ids:
                    break
                async with self._database.writing() as connection:
                    await connection.execute(delete(vectors).where(vectors.c.passage_id.in_(ids), other))
