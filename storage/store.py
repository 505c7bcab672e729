"""The store that the core uses: the queries, gathered on one connection, and the signals between workers."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any, get_args

from sqlalchemy import func, select
from sqlalchemy.ext.asyncio import AsyncConnection

from bot.store import Signal
from bot.tasks import Lease
from storage import cleanup
from storage.checkpoints import Checkpoints
from storage.conversations import Conversations
from storage.database import Database
from storage.inbox import Inbox
from storage.leases import Leases
from storage.ledger import Ledger
from storage.log import Log
from storage.notes import Notes
from storage.offers import Offers

logger = logging.getLogger(__name__)

_CHANNEL = "longthread"
_LISTENER_CHECK_SECONDS = 2


class SqlRecords:
    def __init__(self, connection: AsyncConnection) -> None:
        self._connection = connection
        self.conversations = Conversations(connection)
        self.log = Log(connection)
        self.checkpoints = Checkpoints(connection)
        self.inbox = Inbox(connection)
        self.leases = Leases(connection)
        self.offers = Offers(connection)
        self.ledger = Ledger(connection)
        self.notes = Notes(connection)
        self.signals: set[Signal] = set()

    async def signal(self, signal: Signal, *, everywhere: bool = False) -> None:
        self.signals.add(signal)
        if everywhere and self._connection.dialect.name == "postgresql":
            await self._connection.execute(select(func.pg_notify(_CHANNEL, signal)))


class SqlStore:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._events: dict[str, asyncio.Event] = {signal: asyncio.Event() for signal in get_args(Signal)}

    @asynccontextmanager
    async def reading(self) -> AsyncIterator[SqlRecords]:
        async with self._database.reading() as connection:
            yield SqlRecords(connection)

    @asynccontextmanager
    async def writing(self, lease: Lease | None = None) -> AsyncIterator[SqlRecords]:
        async with self._database.writing() as connection:
            records = SqlRecords(connection)
            if lease:
                await records.leases.fence(lease)
            yield records
        for signal in records.signals:
            self._events[signal].set()

    def signalled(self, signal: Signal) -> asyncio.Event:
        return self._events[signal]

    async def listen(self) -> None:
        """Pass other replicas' signals on, until cancelled. Workers also poll, so a lost one only delays."""
        while not self._database.is_sqlite:
            try:
                await self._listen_until_disconnected()
            except Exception as error:  # the driver is used directly here, and raises errors of its own
                logger.warning("not listening to other replicas: %s", type(error).__name__)
            await asyncio.sleep(_LISTENER_CHECK_SECONDS)

    async def _listen_until_disconnected(self) -> None:
        async with self._database.reading() as connection:
            try:
                driver: Any = (await connection.get_raw_connection()).driver_connection
                await driver.add_listener(_CHANNEL, lambda *notice: self._events[notice[-1]].set())
                closed = asyncio.Event()
                driver.add_termination_listener(lambda _: closed.set())
                await closed.wait()
            finally:
                await connection.invalidate()  # a listening connection must not go back to the pool

    async def count_idle(self, before: float) -> int:
        return await cleanup.count_idle(self._database, before)

    def clean_idle(self, before: float) -> AsyncIterator[int]:
        return cleanup.clean_idle(self._database, before)
