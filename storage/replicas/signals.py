"""Wake-ups between workers: within this process, and by PostgreSQL's NOTIFY between replicas."""

import asyncio
import logging
from typing import get_args
from weakref import WeakSet

from sqlalchemy import func, select

from bot.ports.store import Signal
from storage.db.database import Connection, Database

logger = logging.getLogger(__name__)

_CHANNEL = "longthread"
_RETRY_SECONDS = 2


async def notify_replicas(connection: Connection, signal: Signal) -> None:
    if connection.dialect.name == "postgresql":
        await connection.execute(select(func.pg_notify(_CHANNEL, signal)))


class Signals:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._subscribers = {signal: WeakSet[asyncio.Event]() for signal in get_args(Signal)}

    def subscribe(self, signal: Signal) -> asyncio.Event:
        self._subscribers[signal].add(event := asyncio.Event())
        return event

    def announce(self, signal: str) -> None:
        for event in self._subscribers.get(signal, ()):
            event.set()

    async def listen(self) -> None:
        """Pass other replicas' signals on, until cancelled. A lost one only delays those who wait."""
        while not self._database.is_sqlite:
            try:
                await self._listen_until_disconnected()
            except Exception as error:
                logger.warning("not listening to other replicas: %s", type(error).__name__)
            await asyncio.sleep(_RETRY_SECONDS)

    async def _listen_until_disconnected(self) -> None:
        from storage.db.postgresql import PostgresqlConnection

        async with self._database.reading() as connection:
            assert isinstance(connection, PostgresqlConnection)
            await connection.listen(_CHANNEL, self.announce, self._announce_all)

    def _announce_all(self) -> None:
        """Any may have been sent while nobody listened."""
        for signal in self._subscribers:
            self.announce(signal)
