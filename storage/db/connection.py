"""A connection as the queries see it, alike on SQLite and PostgreSQL, and a pool of them."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Callable, Iterable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from functools import partial
from typing import Any, TypeVar

import sqlalchemy
from sqlalchemy import Dialect, Executable, exc

from bot.domain.errors import StorageError
from storage.db.prepared import Compiled, Prepared

T = TypeVar("T")
Values = Mapping[str, Any]
Row = Any  # a named tuple


class Result(list[Row]):
    """The rows that a statement has returned or, if it returns none, the number that it has changed."""

    def __init__(self, rows: Iterable[Row] = (), rowcount: int = -1) -> None:
        super().__init__(rows)
        self.rowcount = rowcount

    def all(self) -> list[Row]:
        return self

    def first(self) -> Row | None:
        return self[0] if self else None

    def one(self) -> Row:
        (row,) = self
        return row

    def one_or_none(self) -> Row | None:
        return self.one() if self else None

    def scalar_one(self) -> Any:
        return self.one()[0]


class Connection(ABC):
    dialect: Dialect

    async def execute(
        self, statement: Executable | Prepared, parameters: Values | Sequence[Values] | None = None
    ) -> Result:
        """Run the statement. With a list of parameters, it runs once for each."""
        if not isinstance(statement, Prepared):
            return await self.run_sync(partial(_fetched, statement, parameters))
        each = parameters if isinstance(parameters, Sequence) else [parameters or {}]
        compiled = statement.compiled(self.dialect, each[0])
        return await self._run(compiled, [compiled.arguments(values) for values in each])

    async def scalar(self, statement: Executable | Prepared, parameters: Values | None = None) -> Any:
        rows = await self.execute(statement, parameters)
        return rows[0][0] if rows else None

    async def scalars(self, statement: Executable | Prepared, parameters: Values | None = None) -> Result:
        return Result(row[0] for row in await self.execute(statement, parameters))

    @abstractmethod
    async def run_sync(self, work: Callable[[sqlalchemy.Connection], T]) -> T: ...

    @abstractmethod
    async def _run(self, statement: Compiled, arguments: Sequence[Sequence[Any]]) -> Result: ...

    @abstractmethod
    def transaction(self) -> AbstractAsyncContextManager[None]: ...

    @property
    @abstractmethod
    def is_open(self) -> bool: ...

    @abstractmethod
    async def open(self) -> None:
        """Connect, for the first time or after the connection was lost."""

    @abstractmethod
    async def close(self) -> None: ...

    def when_idle(self, callback: Callable[[], None]) -> None:
        """Call back once the next borrower can have it."""
        callback()

    def is_outage(self, error: Exception) -> bool:
        """Whether trying again may help, as it will not after a mistake of ours."""
        mistakes = (exc.IntegrityError, exc.ProgrammingError, exc.DataError)
        return isinstance(error, exc.DBAPIError | OSError) and not isinstance(error, mistakes)


def _fetched(
    statement: Executable, parameters: Values | Sequence[Values] | None, connection: sqlalchemy.Connection
) -> Result:
    result = connection.execute(statement, parameters)
    return Result(result.all()) if result.returns_rows else Result(rowcount=result.rowcount)


class Pool:
    """Lends up to `size` connections, to those who wait for one in the order in which they came."""

    def __init__(self, new: Callable[[], Connection], size: int) -> None:
        self._new = new
        self._free = asyncio.Semaphore(size)
        self._idle: list[Connection] = []

    @asynccontextmanager
    async def connect(self) -> AsyncIterator[Connection]:
        """Lend a connection. An outage, then or while it is used, is raised as StorageError."""
        await asyncio.sleep(0)  # or a loop of transactions that never wait would hold up everything else
        await self._free.acquire()
        connection, was_open = self._idle.pop() if self._idle else self._new(), False
        try:
            if not connection.is_open:
                await connection.open()
            was_open = True
            yield connection
        except Exception as error:
            if was_open and not connection.is_outage(error):
                raise
            if not connection.is_open:  # the others are most likely cut off too, and may not know it
                await self.dispose()
            raise StorageError(str(getattr(error, "orig", error)) or type(error).__name__) from error
        finally:
            connection.when_idle(partial(self._take_back, connection))

    async def dispose(self) -> None:
        """Close the connections that are not lent. New ones are opened if the pool is used again."""
        while self._idle:
            await self._idle.pop().close()

    def _take_back(self, connection: Connection) -> None:
        self._idle.append(connection)
        self._free.release()
