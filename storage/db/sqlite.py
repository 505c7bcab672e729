"""SQLite from async code: one connection that writes, and a few that read, each with a thread of its own.

Only what can be slow goes to the thread: a query that is neither prepared nor in a transaction, and waiting
for another process's lock. An async driver goes there several times for each statement. Each trip takes a
round of the event loop, so under load the one write lock would be held mostly for waiting.
"""

import asyncio
import sqlite3
from collections.abc import AsyncIterator, Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import sqlalchemy
from sqlalchemy import Engine, NullPool, create_engine, text

from storage.db.connection import Connection, Pool, Result
from storage.db.journal import CHECKPOINT_BYTES
from storage.db.prepared import Compiled

T = TypeVar("T")

_PRAGMAS = (
    *("journal_mode=WAL", "foreign_keys=ON", "secure_delete=ON"),
    # Commits run on the event loop, so all waiting for the disk is left to `Journal`.
    *("synchronous=NORMAL", "wal_autocheckpoint=0", f"journal_size_limit={CHECKPOINT_BYTES}"),
)
_BUSY_SECONDS = 30
_JOURNAL_TRIES = 20
_OUR_MISTAKES = (sqlite3.IntegrityError, sqlite3.ProgrammingError, sqlite3.DataError)


class SqliteConnection(Connection):
    def __init__(self, engine: Engine) -> None:
        self.dialect = engine.dialect
        self._engine = engine
        self._thread = ThreadPoolExecutor(1, "sqlite")
        self._work: asyncio.Future[Any] | None = None
        self._busy_seconds = _BUSY_SECONDS
        self._is_open = False

    @property
    def is_open(self) -> bool:
        return self._is_open

    async def open(self) -> None:
        def connect() -> None:
            self._sync = self._engine.connect()
            self.driver: sqlite3.Connection = self._sync.connection.driver_connection  # type: ignore[assignment]
            self._is_open = True

        await self._in_thread(connect)

    async def run_sync(self, work: Callable[[sqlalchemy.Connection], T]) -> T:
        """Write transactions are short, and run through on the event loop."""
        if self._is_idle and self.driver.in_transaction:
            return work(self._sync)
        return await self._in_thread(partial(work, self._sync))

    @asynccontextmanager
    async def transaction(self) -> AsyncIterator[None]:
        """Begin with the write lock: a transaction that has already read cannot wait for it."""
        try:
            self._begin(0)
        except sqlite3.OperationalError:  # another process has the lock
            await self._in_thread(partial(self._begin, _BUSY_SECONDS))
        yield  # after an error, `when_idle` rolls back
        self.driver.commit()

    async def empty_journal(self) -> bool:
        """Truncate the write-ahead log.

        Gives up (False) after a while, since a backup may read for minutes, and waiting blocks writes.
        """

        def is_blocked(connection: sqlalchemy.Connection) -> bool:
            self._wait_for_locks(0)
            try:
                return bool(connection.scalar(text("PRAGMA wal_checkpoint(TRUNCATE)")))
            finally:
                self._wait_for_locks(_BUSY_SECONDS)

        for _ in range(_JOURNAL_TRIES):
            if not await self.run_sync(is_blocked):
                return True
            await asyncio.sleep(0.05)
        return False

    def when_idle(self, callback: Callable[[], None]) -> None:
        if self._work and not self._is_idle:  # after a cancellation
            self._work.add_done_callback(lambda _: self.when_idle(callback))
            return
        try:
            if self._is_open:
                self.driver.rollback()
        except sqlite3.Error:
            self._is_open, self._busy_seconds = False, _BUSY_SECONDS
        callback()

    def is_outage(self, error: Exception) -> bool:
        if isinstance(error, sqlite3.DatabaseError):
            return not isinstance(error, _OUR_MISTAKES)
        return super().is_outage(error)

    async def close(self) -> None:
        if self._is_open:
            await self._in_thread(self._sync.close)
        self._thread.shutdown()

    async def _run(self, statement: Compiled, arguments: Sequence[Sequence[Any]]) -> Result:
        if len(arguments) > 1:
            return Result(rowcount=self.driver.executemany(statement.sql, arguments).rowcount)
        cursor = self.driver.execute(statement.sql, arguments[0])
        return Result(map(statement.row, cursor.fetchall()), cursor.rowcount)

    def _begin(self, seconds: int) -> None:
        self._wait_for_locks(seconds)
        self.driver.execute("BEGIN IMMEDIATE")

    def _wait_for_locks(self, seconds: int) -> None:
        if seconds != self._busy_seconds:
            self.driver.execute(f"PRAGMA busy_timeout={seconds * 1000}")
            self._busy_seconds = seconds

    @property
    def _is_idle(self) -> bool:
        return self._work is None or self._work.done()

    async def _in_thread(self, work: Callable[[], T]) -> T:
        self._work = future = asyncio.get_running_loop().run_in_executor(self._thread, work)
        return await asyncio.shield(future)


def sqlite_pool(file: Path, size: int) -> Pool:
    engine = create_engine(
        "sqlite://", creator=partial(_open, file), poolclass=NullPool, hide_parameters=True
    )
    return Pool(partial(SqliteConnection, engine), size)


def _open(file: Path) -> sqlite3.Connection:
    try:
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        reason = "a file has that name" if isinstance(error, FileExistsError) else error.strerror
        raise OSError(f"The database's folder {file.parent} cannot be made: {reason}.") from error
    connection = sqlite3.connect(file, _BUSY_SECONDS, isolation_level=None, check_same_thread=False)
    for pragma in _PRAGMAS:
        connection.execute(f"PRAGMA {pragma}")
    return connection
