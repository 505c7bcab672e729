"""Queries on model calls and their daily totals."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cache
from typing import Any

from sqlalchemy import Insert, Select, bindparam, delete, func, insert, select

from bot.domain.conversation import Conversation
from bot.domain.erasure import ERASED
from bot.domain.usage import Call, Group, Grouping, Totals, UsageFilter, day_of
from storage.db.database import Connection, upsert_for
from storage.db.prepared import Prepared
from storage.db.tables import calls, key_values, totals
from storage.queries.key_values import KeyValues

t = totals.c
_MEASURES = fields(Totals)
_SUMS = [func.sum(t[measure.name]) for measure in _MEASURES]
_RECORD = Prepared(insert(calls))
CHANNEL_NAME = "channel name "  # with its id, the key of a channel's latest name
_KEYS = {"person": t.person_id, "channel": t.channel, "model": t.model, "day": t.day}


@Prepared
def _add_to_totals(dialect: str) -> Insert:
    statement = upsert_for(dialect, totals)
    added = {measure.name: t[measure.name] + statement.excluded[measure.name] for measure in _MEASURES}
    return statement.on_conflict_do_update(index_elements=list(totals.primary_key), set_=added)


_CONDITIONS = {
    "conversation_id": t.conversation_id == bindparam("conversation_id"),
    "person_id": t.person_id == bindparam("person_id"),
    "channel": t.channel == bindparam("channel"),
    "since": t.day >= bindparam("since"),
    "until": t.day <= bindparam("until"),
}


@cache
def _sums(bounds: tuple[str, ...], grouping: Grouping | None) -> Prepared | Select[Any]:
    """A job asks for one conversation's or one budget's. Reports are rare, and may take long."""
    query = _query(bounds, grouping)
    return Prepared(query) if grouping is None or "conversation_id" in bounds else query


def _query(bounds: tuple[str, ...], grouping: Grouping | None) -> Select[Any]:
    conditions = [_CONDITIONS[bound] for bound in bounds]
    if grouping is None:
        return select(*_SUMS).where(*conditions)
    key = _KEYS[grouping]
    name: Any = func.max(t.person_name if grouping == "person" else key)
    if grouping == "channel":
        named = select(key_values.c.value).where(key_values.c.key == CHANNEL_NAME + key)
        name = func.coalesce(func.nullif(named.scalar_subquery(), ""), key)
    return select(key, name, *_SUMS).where(*conditions).group_by(key).order_by(key)


def _totals_of(sums: Sequence[Any]) -> Totals:
    # A sum of no rows is NULL, and PostgreSQL sums integers as decimals.
    return Totals(
        *(type(zero)(value or 0) for zero, value in zip(vars(Totals()).values(), sums, strict=True))
    )


@dataclass(frozen=True)
class Ledger:
    connection: Connection

    async def record(self, conversation: Conversation, call: Call) -> None:
        owner = {"conversation_id": conversation.id, "model": call.model, "person_id": call.person.id}
        details = {
            name: getattr(call, name) for name in ("at", "purpose", "seconds", "estimated", "local_input")
        }
        tokens = {name: getattr(call.usage, name) for name in ("input", "cached", "cache_write", "output")}
        await self.connection.execute(_RECORD, owner | details | tokens)
        labels = {
            "day": day_of(call.at),
            "person_name": call.person.name,
            "channel": conversation.place.channel,
        }
        await self.connection.execute(_add_to_totals, owner | labels | vars(Totals.of(call)))

    async def anonymise(self, person_id: str) -> None:
        """Move a person's totals to those of all erased people."""
        theirs = delete(totals).where(func.lower(t.person_id) == person_id.lower()).returning(totals)
        nameless = {"person_id": ERASED.id, "person_name": ERASED.name}
        if rows := [row._asdict() | nameless for row in await self.connection.execute(theirs)]:
            await self.connection.execute(_add_to_totals, rows)

    async def name_channel(self, channel: str, name: str) -> None:
        await KeyValues(self.connection).put(CHANNEL_NAME + channel, name)

    async def total(self, usage_filter: UsageFilter) -> Totals:
        return _totals_of((await self._rows(usage_filter, None))[0])

    async def by(self, grouping: Grouping, usage_filter: UsageFilter) -> list[Group]:
        return [
            Group(row[0], row[1], _totals_of(row[2:])) for row in await self._rows(usage_filter, grouping)
        ]

    async def _rows(self, usage_filter: UsageFilter, grouping: Grouping | None) -> Sequence[Sequence[Any]]:
        bounds = {name: value for name, value in vars(usage_filter).items() if value is not None}
        return await self.connection.execute(_sums(tuple(bounds), grouping), bounds)

    async def comparisons(self, model: str, limit: int) -> list[tuple[int, int]]:
        latest = select(calls).where(calls.c.model == model).order_by(calls.c.id.desc()).limit(limit)
        rows = await self.connection.execute(latest)
        return [(row.local_input, row.input) for row in reversed(rows) if row.local_input]
