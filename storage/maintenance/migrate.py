"""Bringing a database up to the current schema."""

import asyncio
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from sqlalchemy import Connection, exc, func, inspect, select, text

from bot.domain.errors import LongthreadError
from storage.db.database import Database

MIGRATIONS = Path(__file__).parents[1] / "migrations"
_ADVISORY_LOCK = int.from_bytes(b"longthrd")


class NewerSchema(LongthreadError):
    """The database was written by a later release."""


def known_revisions() -> list[str]:
    """This release's revisions, oldest first. A migration's file name starts with its revision."""
    return sorted(path.name.partition("_")[0] for path in (MIGRATIONS / "versions").glob("[0-9]*.py"))


def stored_revision(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    revision: str | None = connection.scalar(text("SELECT version_num FROM alembic_version"))
    if revision and revision not in known_revisions():
        raise NewerSchema(f"The database has schema {revision}, from a later release. Upgrade Longthread.")
    return revision


async def migrate(database: Database) -> None:
    """Bring the database up to the current schema.

    Processes that start together take turns, and all but the first find nothing to do.
    """
    async with database.writing() as connection:
        if not database.is_sqlite:
            await connection.execute(text("SET LOCAL idle_in_transaction_session_timeout = 0"))
            await connection.execute(select(func.pg_advisory_xact_lock(_ADVISORY_LOCK)))
        try:
            await connection.run_sync(_upgrade)
        except exc.ProgrammingError as error:  # most often, a role that may not create tables
            raise LongthreadError(f"The database could not be migrated: {error.orig}") from error


async def migrate_in_subprocess(database: Database, url: str) -> None:
    """Migrate in a child process, so that the service neither keeps Alembic in memory nor stalls."""
    async with database.reading() as connection:
        if await connection.run_sync(stored_revision) == known_revisions()[-1]:
            return
    child = await asyncio.create_subprocess_exec(
        sys.executable, "-P", "-m", __name__, stdin=asyncio.subprocess.PIPE, stderr=asyncio.subprocess.DEVNULL
    )
    await child.communicate(url.encode())  # it may hold a password, so it is no argument
    if child.returncode:
        await migrate(database)  # to meet the same error here


@asynccontextmanager
async def opened(url: str) -> AsyncIterator[Database]:
    database = Database(url)
    try:
        await migrate(database)
        yield database
    finally:
        await database.close()


def _upgrade(connection: Connection) -> None:
    if stored_revision(connection) == known_revisions()[-1]:
        return  # the usual case, which is spared Alembic's import
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    command.upgrade(config, "head")


async def _migrate_given() -> None:
    async with opened(sys.stdin.read()):
        pass


if __name__ == "__main__":
    asyncio.run(_migrate_given())
