"""The statements that differ between FTS5 and PostgreSQL. Both only match digests; the core ranks."""

import json
from collections.abc import Callable, Iterable, Sequence
from hashlib import blake2b
from typing import Protocol

from sqlalchemy import ColumnElement, column, insert, literal, literal_column, select, table, text

from bot.domain.conversation import Kind, is_set_aside
from bot.ports.search import STRIDE, IndexState, Position, Query, SearchRange
from storage.db.connection import Result
from storage.db.database import Connection
from storage.db.prepared import Prepared
from storage.db.tables import entries
from storage.search.tables import passages

# GIN cannot give its newest rows first. So each era of a thread's passages has its own lexemes, and a
# lookup goes back era by era until it has enough. Changing it needs a migration that empties the index.
ERA = 2048
_SET_ASIDE = is_set_aside(entries.alias("e").c, literal_column(":set_aside")).compile(
    compile_kwargs={"literal_binds": True}
)
# Of an entry `e`: a request does not carry its whole text.
ABRIDGED = f"(e.excerpt IS NOT NULL OR e.kind = '{Kind.ASIDE}' OR ({_SET_ASIDE}))"
# + 0 keeps the planner from walking an index of all conversations' seqs.
_IN_RANGE = f"""p.seq + 0 BETWEEN :first AND :last AND (p.seq <= :upto OR (
    SELECT {ABRIDGED} FROM entries e WHERE e.conversation_id = p.conversation_id AND e.seq = p.seq))"""
_COLUMNS = "e.seq, p.characters, e.kind, e.speaker, e.name, e.source, e.at, coalesce(p.text, e.text)"
_PASSAGE_NAMES = "position, seq, characters, kind, speaker, name, source, at, text"
_WANTED = f"""
    p.conversation_id = :conversation AND e.conversation_id = :conversation
    AND p.seq = wanted.value / {STRIDE} AND p.part = wanted.value % {STRIDE}
    AND e.seq = wanted.value / {STRIDE} AND wanted.value / {STRIDE} BETWEEN :first AND :last
    AND (wanted.value / {STRIDE} <= :upto OR {ABRIDGED}) AND NOT e.withdrawn"""
_REMARK_TOKENS = 120  # few enough for a single passage
_REMARK_COLUMNS = "seq, kind, speaker, name, source, at, text"
_IN_SPAN = f"""
    SELECT {{columns}} FROM entries e
    WHERE e.conversation_id = :conversation AND e.seq BETWEEN {{first}} AND {{last}}
        AND e.kind IN ('{Kind.USER}', '{Kind.COPY}') AND e.tokens <= {_REMARK_TOKENS}
        AND e.excerpt IS NULL AND NOT e.withdrawn
    ORDER BY e.seq LIMIT :limit"""


def _prepared(sql: str, names: str) -> Prepared:
    """A query whose columns have these names."""
    return Prepared(text(sql).columns(*map(column, names.split(", "))))


def digester(index: IndexState) -> Callable[[str], str]:
    """A function that gives a term's digest, which is stored in the term's place.

    The prefix gives each conversation its own list for each term, so a search never walks another's. The
    digest keeps words out of the index, and query syntax out of a search.
    """
    return keyed_digester(index.conversation_id, index.key)


def keyed_digester(owner_id: int, hex_key: str) -> Callable[[str], str]:
    prefix, key = f"{owner_id:x}x", bytes.fromhex(hex_key)
    return lambda term: prefix + blake2b(term.encode(), key=key, digest_size=5).hexdigest()


class Engine(Protocol):
    def document(self, digests: Iterable[str], number: int) -> str:
        """The `terms` column of a passage, which is the `number`th to enter its conversation's index."""

    async def add(self, connection: Connection, count: int) -> None:
        """Index the passages that were just inserted."""

    async def remove(self, connection: Connection, which: ColumnElement[bool]) -> None:
        """Take passages out of the index, before they are deleted."""

    async def find(
        self,
        connection: Connection,
        index: IndexState,
        search_range: SearchRange,
        queries: Sequence[Query],
        limit: int,
    ) -> list[list[Position]]: ...

    async def passages(
        self, connection: Connection, positions: Sequence[Position], values: dict[str, int]
    ) -> Result:
        """Rows of a position and the fields of its excerpt."""

    async def remarks(
        self, connection: Connection, spans: Sequence[tuple[int, int]], values: dict[str, int]
    ) -> Result:
        """Rows of the excerpts' fields, without the offset."""


def engine_of(connection: Connection) -> Engine:
    return _Fts5() if connection.dialect.name == "sqlite" else _Postgresql()


class _Fts5:
    _terms = table("search_terms", column("search_terms"), column("rowid"), column("terms"))
    _add = text("""
        INSERT INTO search_terms (rowid, terms)
        SELECT id, terms FROM search_passages WHERE id > last_insert_rowid() - :count ORDER BY id""")
    # Not prepared, since it can be slow enough to need a thread.
    _find = text(f"""
        SELECT (SELECT json_group_array(position) FROM (
            SELECT p.seq * {STRIDE} + p.part AS position
            FROM search_terms CROSS JOIN search_passages p INDEXED BY ix_search_passages_order
            WHERE search_terms MATCH query.value
                AND p.conversation_id = :conversation AND p.id = search_terms.rowid AND {_IN_RANGE}
            ORDER BY search_terms.rowid DESC LIMIT :limit))
        FROM json_each(:queries) query ORDER BY query.key""")
    _passages = _prepared(
        f"""
        SELECT wanted.value, {_COLUMNS}
        FROM json_each(:positions) wanted CROSS JOIN search_passages p CROSS JOIN entries e
        WHERE {_WANTED} LIMIT :limit""",
        _PASSAGE_NAMES,
    )
    _in_span = _IN_SPAN.format(
        columns="seq", first="json_extract(span.value, '$[0]')", last="json_extract(span.value, '$[1]')"
    )
    _remarks = _prepared(
        f"""
        SELECT {_REMARK_COLUMNS} FROM entries WHERE conversation_id = :conversation AND seq IN (
        SELECT found.value FROM json_each(:spans) span,
            json_each((SELECT json_group_array(seq) FROM ({_in_span}))) found)
        ORDER BY seq""",
        _REMARK_COLUMNS,
    )

    def document(self, digests: Iterable[str], number: int) -> str:
        return " ".join(digests)

    async def add(self, connection: Connection, count: int) -> None:
        # One statement, where a trigger would make FTS5 write a segment for every row.
        await connection.execute(self._add, {"count": count})

    async def remove(self, connection: Connection, which: ColumnElement[bool]) -> None:
        rows = select(literal("delete"), passages.c.id, passages.c.terms).where(which).order_by(passages.c.id)
        await connection.execute(insert(self._terms).from_select(list(self._terms.c), rows))

    async def find(
        self,
        connection: Connection,
        index: IndexState,
        search_range: SearchRange,
        queries: Sequence[Query],
        limit: int,
    ) -> list[list[Position]]:
        digest = digester(index)
        written = [expression(query, digest, " AND ", " OR ") for query in queries]
        values = {**vars(search_range), "conversation": index.conversation_id, "limit": limit}
        found = await connection.execute(self._find, {**values, "queries": json.dumps(written)})
        return [json.loads(hits) for (hits,) in found]

    async def passages(
        self, connection: Connection, positions: Sequence[Position], values: dict[str, int]
    ) -> Result:
        return await connection.execute(self._passages, {**values, "positions": json.dumps(positions)})

    async def remarks(
        self, connection: Connection, spans: Sequence[tuple[int, int]], values: dict[str, int]
    ) -> Result:
        return await connection.execute(self._remarks, {**values, "spans": json.dumps(spans)})


class _Postgresql:
    _find = _prepared(
        f"""
        SELECT ARRAY(
            SELECT hit.position
            FROM unnest(CAST(:eras AS text[])) era CROSS JOIN LATERAL (
                SELECT CAST(p.seq AS bigint) * {STRIDE} + p.part AS position FROM search_passages p
                WHERE p.terms @@ CAST(replace(query.written, '#', era) AS tsquery) AND {_IN_RANGE}
                ORDER BY position DESC) hit
            LIMIT :limit)
        FROM unnest(CAST(:queries AS text[])) WITH ORDINALITY query (written, number) ORDER BY number""",
        "positions",
    )
    # OFFSET 0 makes it one lookup for each position, whatever the planner believes of the thread's size.
    _passages = _prepared(
        f"""
        SELECT wanted.value, found.* FROM unnest(CAST(:positions AS bigint[])) wanted (value)
        CROSS JOIN LATERAL (
            SELECT {_COLUMNS} FROM search_passages p, entries e WHERE {_WANTED} OFFSET 0) found
        LIMIT :limit""",
        _PASSAGE_NAMES,
    )
    _in_span = _IN_SPAN.format(columns=_REMARK_COLUMNS, first="span.first", last="span.last")
    _remarks = _prepared(
        f"""
        SELECT DISTINCT ON (found.seq) found.*
        FROM unnest(CAST(:firsts AS integer[]), CAST(:lasts AS integer[])) span (first, last)
        CROSS JOIN LATERAL ({_in_span}) found
        ORDER BY found.seq""",
        _REMARK_COLUMNS,
    )

    def document(self, digests: Iterable[str], number: int) -> str:
        era = f"x{number // ERA}"
        return " ".join(digest + era for digest in digests)

    async def add(self, connection: Connection, count: int) -> None:
        """The GIN index follows its table."""

    async def remove(self, connection: Connection, which: ColumnElement[bool]) -> None:
        """The GIN index follows its table."""

    async def find(
        self,
        connection: Connection,
        index: IndexState,
        search_range: SearchRange,
        queries: Sequence[Query],
        limit: int,
    ) -> list[list[Position]]:
        digest = digester(index)
        written = [expression(query, lambda term: digest(term) + "x#", " & ", " | ") for query in queries]
        eras = [str(era) for era in range(index.size // ERA, -1, -1)]
        values = {**vars(search_range), "queries": written, "eras": eras, "limit": limit}
        return list(await connection.scalars(self._find, values))

    async def passages(
        self, connection: Connection, positions: Sequence[Position], values: dict[str, int]
    ) -> Result:
        return await connection.execute(self._passages, {**values, "positions": positions})

    async def remarks(
        self, connection: Connection, spans: Sequence[tuple[int, int]], values: dict[str, int]
    ) -> Result:
        ends = {"firsts": [first for first, _ in spans], "lasts": [last for _, last in spans]}
        return await connection.execute(self._remarks, values | ends)


def expression(query: Query, digest: Callable[[str], str], both: str, either: str) -> str:
    alternatives = [f"({either.join(map(digest, query.some))})"] if query.some else []
    return both.join([*map(digest, query.every), *alternatives])
