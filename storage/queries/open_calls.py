"""Queries on the model calls that are under way."""

from collections.abc import Mapping
from dataclasses import dataclass

from sqlalchemy import and_, bindparam, delete, insert, select, update

from bot.domain.events import Person
from bot.domain.llm import Usage
from bot.domain.tasks import Claim, Lease
from bot.domain.usage import NOTHING, Call, Spend, UsageFilter, day_of
from storage.db.database import NOW, Connection, lock_name
from storage.db.prepared import Prepared
from storage.db.tables import leases, open_calls

o, s = open_calls.c, leases.c
_ADD = Prepared(insert(open_calls))
_UPDATE = Prepared(update(open_calls).where(o.key == bindparam("which")))
_TAKE = Prepared(delete(open_calls).where(o.key == bindparam("which")))
_HELD = and_(s.conversation_id == o.conversation_id, s.lane == o.lane, s.epoch == o.epoch, s.expires_at > NOW)
_ALL = select(open_calls, s.epoch.is_not(None).label("is_live")).outerjoin(leases, _HELD)


def _used(call: Call) -> dict[str, float]:
    return {
        "input": call.usage.input,
        "output": call.usage.output,
        "seconds": call.seconds,
        "cost": call.cost,
    }


@dataclass(frozen=True)
class OpenCalls:
    connection: Connection

    async def lock(self) -> None:
        await lock_name(self.connection, open_calls.name)

    async def add(self, key: str, claim: Claim, call: Call, reserved: Spend) -> None:
        row = {
            "key": key,
            "channel": claim.conversation.place.channel,
            "person_id": call.person.id,
            "person_name": call.person.name,
            "at": call.at,
            "purpose": call.purpose,
            "model": call.model,
            "reserved_tokens": reserved.tokens,
            "reserved_cost": reserved.cost,
        }
        await self.connection.execute(_ADD, row | vars(claim.lease) | _used(call))

    async def update(self, calls: Mapping[str, Call]) -> None:
        if calls:
            await self.connection.execute(_UPDATE, [{"which": key} | _used(c) for key, c in calls.items()])

    async def take(self, key: str) -> bool:
        return bool((await self.connection.execute(_TAKE, {"which": key})).rowcount)

    async def take_all(self, lease: Lease) -> list[Call]:
        of_lane = delete(open_calls).where(o.conversation_id == lease.conversation_id, o.lane == lease.lane)
        return [
            Call(
                at=row.at,
                purpose=row.purpose,
                model=row.model,
                person=Person(row.person_id, row.person_name),
                usage=Usage(row.input, row.output),
                seconds=row.seconds,
                cost=row.cost,
                estimated=True,
            )
            for row in await self.connection.execute(of_lane.returning(open_calls))
        ]

    async def sums(self, usage_filter: UsageFilter) -> tuple[Spend, Spend]:
        query = _ALL
        for name in ("person_id", "channel"):
            if (wanted := getattr(usage_filter, name)) is not None:
                query = query.where(o[name] == wanted)
        reserved = abandoned = NOTHING
        for row in await self.connection.execute(query):
            if row.is_live:
                reserved += Spend(row.reserved_tokens, row.reserved_cost)
            elif day_of(row.at) >= (usage_filter.since or ""):
                abandoned += Spend(row.input + row.output, row.cost)
        return reserved, abandoned
