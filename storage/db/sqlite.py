"""SQLite from async code: one connection that writes, and a few that read, each with a thread of its own.

Only what can be slow goes to the thread: a query outside a transaction, waiting for another process's lock,
and waiting for the disk. An async driver goes there several times for each statement. Each trip takes a round
of the event loop, so under load the one write lock would be held mostly for waiting.
"""

import asyncio
import sqlite3
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import sqlalchemy
from sqlalchemy import Engine, Executable, NullPool, ScalarResult, create_engine, text

T = TypeVar("T")
Parameters = Mapping[str, Any] | Sequence[Mapping[str, Any]] | None

_PRAGMAS = ("journal_mode=WAL", "foreign_keys=ON", "secure_delete=ON")
# By whether a commit waits for the disk. A checkpoint does too, so it is left to those that do.
_DURABILITY = {
    True: "PRAGMA synchronous=FULL; PRAGMA wal_autocheckpoint=1000",
    False: "PRAGMA synchronous=NORMAL; PRAGMA wal_autocheckpoint=0",
}
_BUSY_SECONDS = 30
_JOURNAL_TRIES = 20


class SqliteConnection:
    """What our queries use of SQLAlchemy's AsyncConnection, on the standard library's driver."""

    def __init__(self, engine: Engine) -> None:
        self.dialect = engine.dialect
        self._engine = engine
        self._thread = ThreadPoolExecutor(1, "sqlite")
        self._work: asyncio.Future[Any] | None = None
        self._durable: bool | None = None
        self._busy_seconds = _BUSY_SECONDS
        self.is_open = False

    async def open(self) -> None:
        def connect() -> None:
            self._sync = self._engine.connect()
            self.driver: sqlite3.Connection = self._sync.connection.driver_connection  # type: ignore[assignment]
            self.is_open = True

        await self._in_thread(connect)

    async def execute(self, statement: Executable, parameters: Parameters = None) -> Any:
        def fetched(connection: sqlalchemy.Connection) -> Any:
            result = connection.execute(statement, parameters)
            return result.freeze()() if result.returns_rows else result

        return await self.run_sync(fetched)

    async def scalar(self, statement: Executable, parameters: Mapping[str, Any] | None = None) -> Any:
        return await self.run_sync(lambda connection: connection.scalar(statement, parameters))

    async def scalars(self, statement: Executable, parameters: Parameters = None) -> ScalarResult[Any]:
        scalars: ScalarResult[Any] = (await self.execute(statement, parameters)).scalars()
        return scalars

    async def run_sync(self, work: Callable[[sqlalchemy.Connection], T]) -> T:
        """Write transactions are short, and run through on the event loop."""
        if self._is_idle and self.driver.in_transaction:
            return work(self._sync)
        return await self._in_thread(partial(work, self._sync))

    @asynccontextmanager
    async def transaction(self, *, durable: bool) -> AsyncIterator[None]:
        """Begin with the write lock: a transaction that has already read cannot wait for it."""
        if durable != self._durable:
            self.driver.executescript(_DURABILITY[durable])
            self._durable = durable
        try:
            self._begin(0)
        except sqlite3.OperationalError:  # another process has the lock
            await self._in_thread(partial(self._begin, _BUSY_SECONDS))
        yield  # after an error, the pool rolls back
        if durable:
            await self._in_thread(self.driver.commit)
        else:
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
        """After a cancellation, the thread may still be at work."""
        if self._work and not self._is_idle:
            self._work.add_done_callback(lambda _: callback())
        else:
            callback()

    async def close(self) -> None:
        await self._in_thread(self._sync.close)
        self._thread.shutdown()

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


class SqlitePool:
    """Lends up to `size` connections, to those who wait for one in the order in which they came."""

    def __init__(self, file: Path, size: int) -> None:
        self._engine = create_engine(
            "sqlite://", creator=partial(_open, file), poolclass=NullPool, hide_parameters=True
        )
        self._free = asyncio.Semaphore(size)
        self._idle: list[SqliteConnection] = []

    @asynccontextmanager
    async def connect(self) -> AsyncIterator[SqliteConnection]:
        await asyncio.sleep(0)  # or a loop of transactions that never wait would hold up everything else
        await self._free.acquire()
        connection = self._idle.pop() if self._idle else SqliteConnection(self._engine)
        try:
            if not connection.is_open:
                await connection.open()
            yield connection
        finally:
            connection.when_idle(partial(self._take_back, connection))

    async def dispose(self) -> None:
        """Close the connections that are not lent. New ones are opened if the pool is used again."""
        while self._idle:
            await self._idle.pop().close()

    def _take_back(self, connection: SqliteConnection) -> None:
        with suppress(sqlite3.Error):  # one that cannot roll back is dropped
            if connection.is_open:
                connection.driver.rollback()
                self._idle.append(connection)
        self._free.release()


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
