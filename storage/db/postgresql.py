"""PostgreSQL, through asyncpg."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from functools import partial
from typing import Any, TypeVar

import asyncpg
import sqlalchemy
from sqlalchemy import URL, NullPool
from sqlalchemy.ext.asyncio import AsyncConnection, AsyncEngine, create_async_engine

from storage.db.connection import Connection, Pool, Result
from storage.db.prepared import Compiled
from storage.db.urls import Address

T = TypeVar("T")

_SETTINGS = {
    "idle_in_transaction_session_timeout": "10s",  # a frozen replica must not keep its row locks for long
    "jit": "off",  # the planner overrates a search's cost, and compiling one takes far longer than running it
}
_DRIVER_ERRORS = (asyncpg.PostgresError, asyncpg.InterfaceError, asyncpg.InternalClientError)
_OUR_MISTAKES = (asyncpg.IntegrityConstraintViolationError, asyncpg.SyntaxOrAccessError, asyncpg.DataError)


class PostgresqlConnection(Connection):
    def __init__(self, engine: AsyncEngine) -> None:
        self.dialect = engine.dialect
        self._engine = engine
        self._wrapper: AsyncConnection | None = None
        self.driver: Any = None

    @property
    def is_open(self) -> bool:
        return self.driver is not None and not self.driver.is_closed()

    async def open(self) -> None:
        await self.close()
        self._wrapper = await self._engine.connect()
        self.driver = (await self._wrapper.get_raw_connection()).driver_connection

    async def close(self) -> None:
        wrapper, self._wrapper = self._wrapper, None
        if self.driver:
            self.driver.terminate()  # which waits for no answer from a server that may be gone
        if wrapper:
            await wrapper.invalidate()

    async def run_sync(self, work: Callable[[sqlalchemy.Connection], T]) -> T:
        assert self._wrapper
        return await self._wrapper.run_sync(work)

    @asynccontextmanager
    async def transaction(self) -> AsyncIterator[None]:
        await self._ask(self.driver.execute("BEGIN"))
        try:
            yield
        except BaseException:
            with suppress(Exception):
                await self._end("ROLLBACK")
            raise
        await self._end("COMMIT")

    async def listen(
        self, channel: str, on_notice: Callable[[str], None], on_start: Callable[[], None]
    ) -> None:
        """Pass the channel's notifications on, until the connection is lost."""
        closed = asyncio.Event()
        self.driver.add_termination_listener(lambda _: closed.set())
        try:
            await self.driver.add_listener(channel, lambda *notice: on_notice(notice[-1]))
            on_start()
            await closed.wait()
        finally:
            await self.close()  # or its next borrower would still be listening

    def is_outage(self, error: Exception) -> bool:
        if isinstance(error, _DRIVER_ERRORS):
            return not isinstance(error, _OUR_MISTAKES)
        return super().is_outage(error)

    async def _run(self, statement: Compiled, arguments: Sequence[Sequence[Any]]) -> Result:
        if len(arguments) > 1:
            await self._ask(self.driver.executemany(statement.sql, arguments))
            return Result()
        if statement.returns_rows:
            rows = await self._ask(self.driver.fetch(statement.sql, *arguments[0]))
            return Result(map(statement.row, rows))
        status = await self._ask(self.driver.execute(statement.sql, *arguments[0]))
        return Result(rowcount=int(status.rpartition(" ")[2]))  # as in "UPDATE 1"

    async def _end(self, command: str) -> None:
        try:
            await self.driver.execute(command)
        except BaseException:
            self.driver.terminate()  # it may still be in the transaction
            raise

    async def _ask(self, request: Awaitable[Any]) -> Any:
        try:
            return await request
        except (asyncio.CancelledError, TimeoutError):
            self.driver.terminate()  # or the next statement would wait for this one's answer
            raise


def postgresql_pool(url: URL, size: int) -> Pool:
    engine = create_async_engine(
        "postgresql+asyncpg://",
        async_creator=partial(_connect_with_settings, url),
        poolclass=NullPool,
        isolation_level="AUTOCOMMIT",  # `transaction` sends BEGIN itself
        hide_parameters=True,
    )
    return Pool(partial(PostgresqlConnection, engine), size)


async def connect(address: Address) -> Any:
    """One of asyncpg's connections, as the server or its pool hands it out."""
    # asyncpg reads the URL itself, since it knows sslmode and its kin, which SQLAlchemy would pass on unread.
    return await asyncpg.connect(address.dsn, ssl=address.tls, timeout=address.seconds, command_timeout=60)


async def _connect_with_settings(url: URL) -> Any:
    """They are set by statements, since PgBouncer refuses them as startup parameters."""
    address = Address.of(url)
    statements = [f"SET {name} = '{value}'" for name, value in _SETTINGS.items()]
    if schema := address.schema:
        statements.append('SET search_path = "{}"'.format(schema.replace('"', '""')))
    connection = await connect(address)
    try:
        await connection.execute("; ".join(statements))
    except BaseException:
        connection.terminate()
        raise
    return connection
