"""Which process serves a platform. On SQLite that is always one; on PostgreSQL, all of them or one."""

import asyncio
import fcntl
import logging
from collections.abc import Callable, Coroutine
from contextlib import suppress
from pathlib import Path
from typing import IO

from bot.domain.errors import StorageError
from storage.db.database import Database
from storage.queries.leases import Leases
from storage.replicas.roles import Roles

logger = logging.getLogger(__name__)

Work = Callable[[], Coroutine[None, None, None]]
_BEATS = 5  # in the length of a lease


def try_lock(file: IO[str]) -> bool:
    """Try to lock a file. The system frees the lock the moment that its process dies."""
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def lock_file(database: Database, platform: str) -> Path:
    return database.file.with_name(f"{database.file.name}.{platform}.lock")


class PlatformLease:
    def __init__(self, database: Database, platform: str, owner: str, seconds: float) -> None:
        self.owner = owner
        self.is_held = False
        self.is_standby = False
        self._database = database
        self._platform = platform
        self._seconds = seconds
        self._roles = Roles(database, owner)
        self._replicas = 1

    def share(self) -> float:
        """This process's part of the platform's rate limits."""
        return 1 / self._replicas

    async def serve(self, work: Work, *, exclusive: bool) -> None:
        """Run `work` whenever this process may. It is cancelled if another takes over."""
        if self._database.is_sqlite:
            await self._serve_alone(work)
        elif exclusive:
            while True:
                await self._serve_in_role(work, self._platform, self._keep)
        else:
            await self._serve_in_role(work, f"{self._platform} {self.owner}", self._count_replicas)

    async def _serve_alone(self, work: Work) -> None:
        with lock_file(self._database, self._platform).open("a") as file:
            while not try_lock(file):
                await self._stand_by()
            self.is_held, self.is_standby = True, False
            with suppress(StorageError):  # then a dead process's leases just run out
                async with self._database.writing() as connection:
                    await Leases(connection).expire_all(self._platform)
            await work()

    async def _serve_in_role(
        self, work: Work, role: str, keep: Callable[[str], Coroutine[None, None, None]]
    ) -> None:
        while not await self._hold(role):
            await self._stand_by()
        self.is_held, self.is_standby = True, False
        working, keeping = asyncio.create_task(work()), asyncio.create_task(keep(role))
        try:
            await asyncio.wait([working, keeping], return_when=asyncio.FIRST_COMPLETED)
        finally:
            working.cancel()
            await asyncio.wait([working])  # the role is kept while the work winds down
            keeping.cancel()
            with suppress(StorageError, TimeoutError):
                async with asyncio.timeout(1):
                    await self._roles.resign(role)
        if not working.cancelled():
            working.result()

    async def _keep(self, role: str) -> None:
        """Returns when the role may have passed to another process."""
        loop, safe_for = asyncio.get_running_loop(), self._seconds * (_BEATS - 1) / _BEATS
        with suppress(TimeoutError):
            async with asyncio.timeout(safe_for) as safety:
                while True:
                    asked = loop.time()
                    if (held := await self._hold(role)) is False:
                        break
                    if held:
                        safety.reschedule(asked + safe_for)
                    await asyncio.sleep(self._seconds / _BEATS)
        self.is_held = False
        logger.warning("no longer serving %s", self._platform)

    async def _count_replicas(self, role: str) -> None:
        while True:
            with suppress(StorageError):
                await self._roles.hold(role, self._seconds)
                self._replicas = max(1, await self._roles.holders(f"{self._platform} "))
            await asyncio.sleep(self._seconds / _BEATS)

    async def _hold(self, role: str) -> bool | None:
        """None if the database does not say."""
        with suppress(StorageError, TimeoutError):
            async with asyncio.timeout(self._seconds / 2):
                return await self._roles.hold(role, self._seconds)
        return None

    async def _stand_by(self) -> None:
        if not self.is_standby:
            logger.info("another process serves %s, so this one stands by", self._platform)
        self.is_standby = True
        await asyncio.sleep(min(1, self._seconds / _BEATS))
