"""Channel memory's statements that differ between FTS5 and PostgreSQL. They work as those of `engines.py`."""

import json
from collections.abc import Sequence
from typing import Any, Protocol

from sqlalchemy import ColumnElement, column, insert, literal, select, table, text

from bot.ports.channel_search import ChannelIndex, Spot
from bot.ports.search import Query
from storage.db.connection import Result
from storage.db.database import Connection
from storage.search.engines import ERA, expression, keyed_digester
from storage.search.tables import channel_passages

# Threads are sought as JSON strings, which needs no parser. Only the name of the function differs.
_IN_REACH = """p.conversation_id != :besides AND p.at >= :since
    AND p.seq > (SELECT floor FROM conversations c WHERE c.id = p.conversation_id
        AND {position}(CAST(:ancestors AS text), '"' || c.thread || '"') = 0
        AND (c.inherited = 0 OR {position}(coalesce(CAST(c.ancestors AS text), ''), :thread) = 0))"""
_COLUMNS = """c.thread, c.direct,
    e.seq, p.characters, e.kind, e.speaker, e.name, e.source, e.at, coalesce(p.text, e.text)"""
# `+ 0` keeps each table's lookup to the one before it.
_NEARBY = """
    c.id = wanted.conversation AND c.platform || ' ' || c.channel = :where
    AND p.conversation_id = wanted.conversation AND p.seq BETWEEN wanted.seq - :before AND wanted.seq + :after
    AND p.part = CASE WHEN p.seq = wanted.seq THEN wanted.part ELSE 0 END AND p.seq + 0 > c.floor"""
_ITS_ENTRY = "e.conversation_id = p.conversation_id AND e.seq = p.seq AND NOT e.withdrawn"


class ChannelEngine(Protocol):
    async def add(self, connection: Connection, count: int) -> None:
        """Index the passages that were just inserted."""

    async def remove(self, connection: Connection, which: ColumnElement[bool]) -> None:
        """Take passages out of the index, before they are deleted."""

    async def find(
        self,
        connection: Connection,
        index: ChannelIndex,
        queries: Sequence[Query],
        values: dict[str, Any],
    ) -> list[list[Spot]]: ...

    async def nearby(self, connection: Connection, spots: Sequence[Spot], values: dict[str, Any]) -> Result:
        """Rows of a spot's place in the list, its conversation's place, and the fields of an excerpt."""


def channel_engine_of(connection: Connection) -> ChannelEngine:
    return _Fts5() if connection.dialect.name == "sqlite" else _Postgresql()


class _Fts5:
    _terms = table("search_channel_terms", column("search_channel_terms"), column("rowid"), column("terms"))
    _add = text("""
        INSERT INTO search_channel_terms (rowid, terms)
        SELECT id, terms FROM search_channel_passages WHERE id > last_insert_rowid() - :count ORDER BY id""")
    _find = text(f"""
        SELECT (SELECT json_group_array(json_array(conversation_id, seq, part, number)) FROM (
            SELECT p.conversation_id, p.seq, p.part, p.number
            FROM search_channel_terms CROSS JOIN search_channel_passages p
            WHERE search_channel_terms MATCH query.value AND p.id = search_channel_terms.rowid
                AND {_IN_REACH.format(position="instr")}
            ORDER BY search_channel_terms.rowid DESC LIMIT :limit))
        FROM json_each(:queries) query ORDER BY query.key""")
    _nearby = text(f"""
        SELECT wanted.key, {_COLUMNS} FROM (
            SELECT key, json_extract(value, '$[0]') AS conversation, json_extract(value, '$[1]') AS seq,
                json_extract(value, '$[2]') AS part
            FROM json_each(:spots)) wanted
        CROSS JOIN conversations c CROSS JOIN search_channel_passages p CROSS JOIN entries e
        WHERE {_NEARBY} AND {_ITS_ENTRY}""")

    async def add(self, connection: Connection, count: int) -> None:
        await connection.execute(self._add, {"count": count})

    async def remove(self, connection: Connection, which: ColumnElement[bool]) -> None:
        p = channel_passages.c
        rows = select(literal("delete"), p.id, p.terms).where(which).order_by(p.id)
        await connection.execute(insert(self._terms).from_select(list(self._terms.c), rows))

    async def find(
        self,
        connection: Connection,
        index: ChannelIndex,
        queries: Sequence[Query],
        values: dict[str, Any],
    ) -> list[list[Spot]]:
        digest = keyed_digester(index.id, index.key)
        written = [expression(query, digest, " AND ", " OR ") for query in queries]
        found = await connection.scalars(self._find, {**values, "queries": json.dumps(written)})
        return [list(map(tuple, json.loads(spots))) for spots in found]

    async def nearby(self, connection: Connection, spots: Sequence[Spot], values: dict[str, Any]) -> Result:
        return await connection.execute(self._nearby, {**values, "spots": json.dumps(spots)})


class _Postgresql:
    _find = text(f"""
        SELECT ARRAY(
            SELECT hit.spot FROM unnest(CAST(:eras AS text[])) era CROSS JOIN LATERAL (
                SELECT ARRAY[p.conversation_id, p.seq, p.part, p.number] AS spot
                FROM search_channel_passages p
                WHERE p.terms @@ CAST(replace(query.written, '#', era) AS tsquery)
                    AND {_IN_REACH.format(position="strpos")}
                ORDER BY p.number DESC) hit
            LIMIT :limit)
        FROM unnest(CAST(:queries AS text[])) WITH ORDINALITY query (written, key) ORDER BY query.key""")
    _nearby = text(f"""
        SELECT wanted.key - 1, found.*
        FROM unnest(CAST(:conversations AS bigint[]), CAST(:seqs AS integer[]), CAST(:parts AS integer[]))
            WITH ORDINALITY wanted (conversation, seq, part, key)
        CROSS JOIN LATERAL (
            SELECT {_COLUMNS} FROM conversations c, search_channel_passages p
            CROSS JOIN LATERAL (SELECT * FROM entries e WHERE {_ITS_ENTRY} OFFSET 0) e
            WHERE {_NEARBY} OFFSET 0) found""")

    async def add(self, connection: Connection, count: int) -> None:
        """The GIN index follows its table."""

    async def remove(self, connection: Connection, which: ColumnElement[bool]) -> None:
        """The GIN index follows its table."""

    async def find(
        self,
        connection: Connection,
        index: ChannelIndex,
        queries: Sequence[Query],
        values: dict[str, Any],
    ) -> list[list[Spot]]:
        digest = keyed_digester(index.id, index.key)
        written = [expression(query, lambda term: digest(term) + "x#", " & ", " | ") for query in queries]
        eras = [str(era) for era in range(index.size // ERA, -1, -1)]
        found = await connection.scalars(self._find, {**values, "queries": written, "eras": eras})
        return [list(map(tuple, spots)) for spots in found]

    async def nearby(self, connection: Connection, spots: Sequence[Spot], values: dict[str, Any]) -> Result:
        conversations, seqs, parts, _ = map(list, zip(*spots, strict=True))
        wanted = {"conversations": conversations, "seqs": seqs, "parts": parts}
        return await connection.execute(self._nearby, values | wanted)
