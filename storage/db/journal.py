"""Waiting for the disk after a commit to SQLite, together with the other commits of that moment.

SQLite would wait within each commit, and hold the one write lock meanwhile.
"""

import asyncio
import os
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from sqlalchemy import text

from bot.domain.errors import StorageError
from storage.db.connection import Pool

CHECKPOINT_BYTES = 4 * 2**20  # as by SQLite's own default
_sync_data = getattr(os, "fdatasync", os.fsync)  # macOS has only the second


class Journal:
    """The write-ahead log. A commit survives a crash of the process at once, and a power cut once synced."""

    def __init__(self, database: Path, writer: Pool, empty: Callable[[], Awaitable[bool]]) -> None:
        self._database = database
        self._writer = writer
        self._empty = empty
        self._file = ""
        self._thread = ThreadPoolExecutor(1, "sqlite-sync")  # the shared ones may all be busy for long
        self._syncing = asyncio.Lock()
        self._asked = self._synced = 0  # calls of `sync`
        self._has_gap = False

    async def sync(self) -> None:
        """Return when all that was committed before is on the disk."""
        self._asked = own = self._asked + 1
        async with self._syncing:
            if self._synced >= own:
                return
            covered = self._asked
            try:
                size = await asyncio.get_running_loop().run_in_executor(self._thread, self._sync_file)
            except OSError as error:
                self._has_gap = True
                raise StorageError(str(error)) from error
            # Linux does not write again what it once failed to, and SQLite reads a log only up to a gap.
            if self._has_gap and not await self._empty():
                raise StorageError("a write to the disk has failed, and a reader holds up the repair")
            self._synced, self._has_gap = covered, False
        if size > CHECKPOINT_BYTES:
            await self._checkpoint()

    async def _checkpoint(self) -> None:
        """Move the log into the database. Writes wait meanwhile, or the log might never start afresh."""
        with suppress(StorageError):  # the commit is safe, and the next one tries again
            async with self._writer.connect() as connection:
                await connection.execute(text("PRAGMA wal_checkpoint(PASSIVE)"))

    def _sync_file(self) -> int:
        """Returns the log's size. SQLite holds no lock on this file, so closing it releases none."""
        self._file = self._file or f"{self._database.resolve()}-wal"
        descriptor = os.open(self._file, os.O_WRONLY)
        try:
            _sync_data(descriptor)
            return os.fstat(descriptor).st_size
        finally:
            os.close(descriptor)
