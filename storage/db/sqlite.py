"""SQLite's engines: one connection that writes, and a few that read."""

import asyncio
import sqlite3
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import aiosqlite
from sqlalchemy import URL
from sqlalchemy.ext.asyncio import AsyncConnection, AsyncEngine, create_async_engine

_PRAGMAS = ("journal_mode=WAL", "foreign_keys=ON", "secure_delete=ON")
_BUSY_SECONDS = 30
_JOURNAL_TRIES = 20
_ROWS_AT_ONCE = 64


def sqlite_engine(url: URL, connections: int) -> AsyncEngine:
    async def connect() -> aiosqlite.Connection:
        return await _Connection(partial(_open, Path(url.database or "")), _ROWS_AT_ONCE)

    return create_async_engine(
        url.set(drivername="sqlite+aiosqlite"),
        async_creator=connect,
        pool_size=connections,
        max_overflow=0,
        pool_timeout=120,
        pool_use_lifo=True,
        hide_parameters=True,
    )


async def begin(connection: AsyncConnection, *, durable: bool) -> None:
    """Begin with the write lock: a transaction that has already read cannot wait for it."""
    await connection.exec_driver_sql(f"PRAGMA synchronous={'FULL' if durable else 'NORMAL'}")
    await connection.exec_driver_sql("BEGIN IMMEDIATE")


async def empty_journal(connection: AsyncConnection) -> None:
    """Truncate the write-ahead log.

    Gives up after a while, since a backup may read for minutes, and waiting would block every write.
    """
    await connection.exec_driver_sql("PRAGMA busy_timeout=0")
    try:
        for _ in range(_JOURNAL_TRIES):
            if not (await connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")).scalar():
                return
            await asyncio.sleep(0.05)
    finally:
        await connection.exec_driver_sql(f"PRAGMA busy_timeout={_BUSY_SECONDS * 1000}")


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


class _Connection(aiosqlite.Connection):
    """A connection that uses its thread only for what can be slow: queries, the write lock, commits.

    aiosqlite goes there four times for each statement. Each trip takes a round of the event loop, so under
    load, the one write lock was held mostly for waiting. Write transactions are short, and now run through.
    """

    _in_thread = False  # stays set if a trip is cancelled, since the thread may still be at work

    async def _execute(self, fn: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        if not self._in_thread and self._is_quick(fn, *args):
            return fn(*args, **kwargs)
        self._in_thread = True
        result = await super()._execute(fn, *args, **kwargs)  # type: ignore[no-untyped-call]
        self._in_thread = False
        return result

    def _is_quick(self, fn: Callable[..., Any], sql: object = "", *_: object) -> bool:
        writing = self._conn.in_transaction
        if fn.__name__ in ("commit", "rollback"):
            return not writing
        is_bookkeeping = fn.__name__ == "cursor" or (fn.__name__ == "close" and fn != self._conn.close)
        return writing or is_bookkeeping or str(sql).startswith("PRAGMA synchronous")
