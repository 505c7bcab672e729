"""The store that the core uses: the queries, gathered on one connection."""

import asyncio
import time
from collections.abc import AsyncIterator, Collection, Mapping
from contextlib import asynccontextmanager
from functools import lru_cache

from bot.domain.erasure import Subject
from bot.domain.errors import StorageError
from bot.domain.tasks import Lease
from bot.ports.store import Signal
from storage.db.database import Connection, Database
from storage.maintenance import cleanup, erasure
from storage.queries.audit import AuditLog
from storage.queries.button_sets import ButtonSets
from storage.queries.checkpoints import Checkpoints
from storage.queries.conversations import Conversations
from storage.queries.entries import Entries
from storage.queries.erasures import Erasures
from storage.queries.forks import Forks
from storage.queries.inbox import Inbox
from storage.queries.key_values import KeyValues
from storage.queries.leases import Leases
from storage.queries.ledger import Ledger
from storage.queries.notes import Notes
from storage.queries.open_calls import OpenCalls
from storage.queries.open_jobs import OpenJobs
from storage.queries.origins import Origins
from storage.queries.schedules import Schedules
from storage.queries.timers import Timers
from storage.replicas.signals import Signals, notify_replicas
from storage.search import purge_deleted

_PROBE_SECONDS = 2
_UNREADY_AFTER_FAILURE_SECONDS = 3  # on a nearly full disk, a small write may pass where the last one failed


class SqlRecords:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self.conversations = Conversations(connection)
        self.entries = Entries(connection)
        self.checkpoints = Checkpoints(connection)
        self.forks = Forks(connection)
        self.notes = Notes(connection)
        self.inbox = Inbox(connection)
        self.timers = Timers(connection)
        self.schedules = Schedules(connection)
        self.open_jobs = OpenJobs(connection)
        self.origins = Origins(connection)
        self.erasures = Erasures(connection)
        self.audit = AuditLog(connection)
        self.leases = Leases(connection)
        self.button_sets = ButtonSets(connection)
        self.ledger = Ledger(connection)
        self.open_calls = OpenCalls(connection)
        self.key_values = KeyValues(connection)
        self.signals: set[Signal] = set()

    async def signal(self, signal: Signal, *, everywhere: bool = False) -> None:
        self.signals.add(signal)
        if everywhere:
            await notify_replicas(self._connection, signal)


class SqlStore:
    def __init__(self, database: Database) -> None:
        self._database = database
        self.signals = Signals(database)
        self._records = lru_cache(maxsize=16)(SqlRecords)  # one for each connection of the pools

    @asynccontextmanager
    async def reading(self) -> AsyncIterator[SqlRecords]:
        async with self._database.reading() as connection:
            yield self._records(connection)

    @asynccontextmanager
    async def writing(
        self, lease: Lease | None = None, *, durable: bool = True, also_in: Collection[int] = ()
    ) -> AsyncIterator[SqlRecords]:
        signals: set[Signal] = set()

        def announce() -> None:
            for signal in signals:
                self.signals.announce(signal)

        async with self._database.writing(durable=durable, on_commit=announce) as connection:
            records = self._records(connection)
            records.signals = signals
            if lease and also_in:
                await records.origins.lock([lease.conversation_id, *also_in])
            if lease:
                await records.leases.fence(lease)
            yield records

    @asynccontextmanager
    async def renewing(self) -> AsyncIterator[SqlRecords]:
        async with self._database.renewing() as connection:
            yield self._records(connection)

    def subscribe(self, signal: Signal) -> asyncio.Event:
        return self.signals.subscribe(signal)

    async def purge_journal(self) -> None:
        await self._database.empty_journal()

    async def remove_traces(self, subject: Subject, events: Collection[str]) -> None:
        await erasure.remove_traces(self._database, subject, events)

    async def purge_erased(self) -> bool:
        """Leave no erased bytes in SQLite's files. False if that cannot be done beside a running bot."""
        await purge_deleted(self._database)
        return await self._database.empty_journal()

    async def trouble(self) -> str | None:
        """Why nothing can be stored just now, or None if it can."""
        try:
            async with asyncio.timeout(_PROBE_SECONDS), self.writing() as db:
                await db.key_values.put("probe", str(round(time.time())))
        except (StorageError, TimeoutError) as error:
            return f"database: {str(error) or 'it does not answer'}"
        recently_failed = time.monotonic() - self._database.write_failed_at < _UNREADY_AFTER_FAILURE_SECONDS
        return "database: a write has just failed" if recently_failed else None

    async def count_idle(self, before: float, by_channel: Mapping[str, float] | None = None) -> int:
        return await cleanup.count_idle(self._database, before, by_channel or {})

    async def clean_idle(self, before: float, by_channel: Mapping[str, float] | None = None) -> int:
        cleaned = await cleanup.clean_idle(self._database, before, by_channel or {})
        await purge_deleted(self._database)  # also of what deleted messages have left in the index
        await self.purge_journal()
        return cleaned
