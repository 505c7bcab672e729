"""Connections and transactions, alike on SQLite and PostgreSQL."""

import math
import time
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sqlalchemy import (
    ARRAY,
    JSON,
    URL,
    ColumnElement,
    Double,
    FunctionElement,
    Insert,
    Table,
    bindparam,
    func,
    select,
)
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler

from bot.domain.errors import StorageError
from storage.db.connection import Connection as Connection
from storage.db.connection import Pool
from storage.db.journal import Journal
from storage.db.prepared import Prepared
from storage.db.sqlite import SqliteConnection, sqlite_pool
from storage.db.urls import parse_url

if TYPE_CHECKING:
    from sqlalchemy.dialects import postgresql, sqlite

_CLOCKS = {
    "sqlite": "((julianday('now') - 2440587.5) * 86400.0)",
    "postgresql": "CAST(extract(epoch FROM clock_timestamp()) AS double precision)",
}


def sqlite_url(data_dir: Path) -> str:
    return URL.create("sqlite", database=str(data_dir / "longthread.db")).render_as_string()


class Database:
    def __init__(self, url: str) -> None:
        self.url = parse_url(url)
        self.is_sqlite = self.url.get_backend_name() == "sqlite"
        self.file = Path(self.url.database or "")  # SQLite's
        self.write_failed_at = -math.inf  # on the monotonic clock
        self._journal: Journal | None = None
        if self.is_sqlite:
            # SQLite has one writer at a time. Queueing for one connection is fairer than its busy loop.
            self._writer = self._renewer = sqlite_pool(self.file, size=1)
            self._reader = sqlite_pool(self.file, size=3)
            self._journal = Journal(self.file, self._writer, self.empty_journal)
        else:
            # Not at the top: it brings in SQLAlchemy's ORM, which costs 6 MB.
            from storage.db.postgresql import postgresql_pool

            self._writer = self._reader = postgresql_pool(self.url, size=8)
            self._renewer = postgresql_pool(self.url, size=2)

    def reading(self) -> AbstractAsyncContextManager[Connection]:
        """A connection on which each statement sees the latest commit."""
        return self._reader.connect()

    def writing(
        self, *, durable: bool = True, on_commit: Callable[[], None] = lambda: None
    ) -> AbstractAsyncContextManager[Connection]:
        """One transaction. Keep it short, and never open a second inside it.

        A `durable` one ends only once it is on the disk, as all do on PostgreSQL. `on_commit` is called as
        soon as others can see it.
        """
        return self._transaction(self._writer, durable, on_commit)

    def renewing(self) -> AbstractAsyncContextManager[Connection]:
        """A transaction that renews leases. On PostgreSQL, it does not queue behind other work."""
        return self._transaction(self._renewer, False, lambda: None)

    @asynccontextmanager
    async def _transaction(
        self, pool: Pool, durable: bool, on_commit: Callable[[], None]
    ) -> AsyncIterator[Connection]:
        try:
            async with pool.connect() as connection, connection.transaction():
                yield connection
            on_commit()
            if durable and self._journal:
                await self._journal.sync()
        except StorageError:
            self.write_failed_at = time.monotonic()
            raise

    async def empty_journal(self) -> bool:
        """Remove the copies of erased text that SQLite's log holds. False if a reader keeps them there."""
        if not self.is_sqlite:
            return True
        async with self.reading() as connection:
            assert isinstance(connection, SqliteConnection)
            return await connection.empty_journal()

    async def close(self) -> None:
        for pool in (self._writer, self._reader, self._renewer):
            await pool.dispose()


class _Clock(FunctionElement[float]):
    type = Double()
    inherit_cache = True


@compiles(_Clock)
def _compile_clock(_: _Clock, compiler: SQLCompiler, **__: object) -> str:
    return _CLOCKS[compiler.dialect.name]


NOW = _Clock()  # the database's clock, which all replicas share


class _OneOf(FunctionElement[bool]):
    inherit_cache = True


@compiles(_OneOf)
def _compile_one_of(element: _OneOf, compiler: SQLCompiler, **how: Any) -> str:
    column, values = (compiler.process(clause, **how) for clause in element.clauses)
    if compiler.dialect.name == "sqlite":
        return f"({column} IN (SELECT value FROM json_each({values})))"
    return f"({column} = ANY({values}))"


def one_of(column: ColumnElement[Any], parameter: str) -> ColumnElement[bool]:
    """Like `in_`, but the list is a single parameter: the SQL is the same at any length."""
    return _OneOf(column, bindparam(parameter, type_=JSON().with_variant(ARRAY(column.type), "postgresql")))


_LOCK = Prepared(select(func.pg_advisory_xact_lock(func.hashtext(bindparam("name")))))


async def lock_name(connection: Connection, name: str) -> None:
    """Keep other transactions from locking this name, until this one ends."""
    if connection.dialect.name == "postgresql":  # SQLite has one writer at a time anyway
        await connection.execute(_LOCK, {"name": name})


def upsert_for(dialect: str, table: Table) -> "sqlite.Insert | postgresql.Insert":
    """An INSERT that knows ON CONFLICT."""
    statement: sqlite.Insert | postgresql.Insert = import_module(f"sqlalchemy.dialects.{dialect}").insert(
        table
    )
    return statement


def upsert(connection: Connection, table: Table) -> "sqlite.Insert | postgresql.Insert":
    return upsert_for(connection.dialect.name, table)


@cache
def insert_new(dialect: str, table: Table) -> Insert:
    """An INSERT that skips rows that are there already."""
    return upsert_for(dialect, table).on_conflict_do_nothing()
