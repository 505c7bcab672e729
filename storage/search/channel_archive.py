"""The archive that channel memory searches, on either database."""

import asyncio
import json
from collections import defaultdict
from collections.abc import Sequence
from weakref import WeakValueDictionary

from sqlalchemy import bindparam, select

from bot.domain.conversation import Conversation, Kind
from bot.domain.events import Place
from bot.domain.excerpts import Excerpt
from bot.ports.channel_search import ChannelIndex, Nearby, Spot
from bot.ports.search import Query
from storage.db.database import Database
from storage.search.channel_engines import channel_engine_of
from storage.search.channel_indexing import index_some
from storage.search.tables import channels

_INDEX = select(channels).where(
    channels.c.platform == bindparam("platform"), channels.c.channel == bindparam("channel")
)


class SqlChannelArchive:
    def __init__(self, database: Database) -> None:
        self._database = database
        # Within a process, callers take turns, where they would otherwise spoil each other's steps.
        self._turns = WeakValueDictionary[tuple[str, str], asyncio.Lock]()

    async def index_some(self, place: Place, besides: int = 0) -> bool:
        turn = self._turns.setdefault((place.platform, place.channel), asyncio.Lock())
        async with turn:
            return await index_some(self._database, place, besides)

    async def index_of(self, place: Place) -> ChannelIndex | None:
        async with self._database.reading() as connection:
            result = await connection.execute(_INDEX, {"platform": place.platform, "channel": place.channel})
            return ChannelIndex(*row) if (row := result.first()) else None

    async def find(
        self, index: ChannelIndex, queries: Sequence[Query], limit: int, asking: Conversation, since: float
    ) -> list[list[Spot]]:
        if not queries:
            return []
        values = {
            "limit": limit,
            "since": since,
            "besides": asking.id,
            "thread": json.dumps(asking.place.thread),
            "ancestors": json.dumps([each.thread for each in asking.ancestors]),
        }
        async with self._database.reading() as connection:
            return await channel_engine_of(connection).find(connection, index, queries, values)

    async def read(
        self, index: ChannelIndex, spots: Sequence[Spot], before: int, after: int
    ) -> dict[Spot, Nearby]:
        if not spots:
            return {}
        values = {"where": f"{index.platform} {index.channel}", "before": before, "after": after}
        async with self._database.reading() as connection:
            rows = (await channel_engine_of(connection).nearby(connection, spots, values)).all()
        around: dict[int, list[Excerpt]] = defaultdict(list)
        found = {}
        for at, thread, direct, seq, offset, kind, *rest in sorted(rows, key=lambda row: (row[0], row[3])):
            around[at].append(excerpt := Excerpt(seq, offset, Kind(kind), *rest))
            if seq == spots[at][1]:
                place = Place(index.platform, index.channel, thread, bool(direct))
                found[spots[at]] = Nearby(place, around[at], excerpt)
        return found
