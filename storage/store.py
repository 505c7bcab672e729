"""The store that the core uses: the queries, gathered on one connection, and the signals between workers."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any, get_args
from weakref import WeakSet

from sqlalchemy import func, select, text
from sqlalchemy.ext.asyncio import AsyncConnection

from bot.errors import StorageError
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
from storage.search import sweep

logger = logging.getLogger(__name__)

_CHANNEL = "longthread"
_LISTENER_CHECK_SECONDS = 2
_PROBE_SECONDS = 2
_CONVALESCENCE_SECONDS = 3  # on a nearly full disk, a small write may pass where the last one failed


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
        self._subscribers = {signal: WeakSet[asyncio.Event]() for signal in get_args(Signal)}

    @asynccontextmanager
    async def reading(self) -> AsyncIterator[SqlRecords]:
        async with self._database.reading() as connection:
            yield SqlRecords(connection)

    @asynccontextmanager
    async def writing(self, lease: Lease | None = None, *, durable: bool = True) -> AsyncIterator[SqlRecords]:
        async with self._database.writing(durable=durable) as connection:
            records = SqlRecords(connection)
            if lease:
                await records.leases.fence(lease)
            yield records
        for signal in records.signals:
            self._announce(signal)

    def subscribe(self, signal: Signal) -> asyncio.Event:
        self._subscribers[signal].add(event := asyncio.Event())
        return event

    def _announce(self, signal: str) -> None:
        for event in self._subscribers.get(signal, ()):
            event.set()

    async def scrub(self) -> None:
        if self._database.is_sqlite:
            async with self._database.reading() as connection:
                await connection.execute(text("PRAGMA wal_checkpoint(TRUNCATE)"))

    async def trouble(self) -> str | None:
        """Why nothing can be stored just now, or None if it can."""
        try:
            async with asyncio.timeout(_PROBE_SECONDS), self.writing() as db:
                await db.notes.put("probe", str(round(time.time())))
        except (StorageError, TimeoutError) as error:
            return f"database: {str(error) or 'it does not answer'}"
        recently_failed = time.monotonic() - self._database.write_failed_at < _CONVALESCENCE_SECONDS
        return "database: a write has just failed" if recently_failed else None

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
                await driver.add_listener(_CHANNEL, lambda *notice: self._announce(notice[-1]))
                closed = asyncio.Event()
                driver.add_termination_listener(lambda _: closed.set())
                await closed.wait()
            finally:
                await connection.invalidate()  # a listening connection must not go back to the pool

    async def count_idle(self, before: float) -> int:
        return await cleanup.count_idle(self._database, before)

    async def clean_idle(self, before: float) -> int:
        if cleaned := await cleanup.clean_idle(self._database, before):
            await sweep(self._database)
            await self.scrub()
        return cleaned
