"""Moving an installation from SQLite to PostgreSQL."""

from contextlib import ExitStack

from sqlalchemy import Table, func, insert, select, text

from bot.domain.errors import Refusal
from storage.db import tables
from storage.db.database import Connection, Database
from storage.maintenance.migrate import opened
from storage.replicas.platform_lease import lock_file, try_lock

# Leases and roles belong to running processes, and the search index is made again when it is needed.
COPIED = (
    *(tables.conversations, tables.entries, tables.checkpoints, tables.inbox),
    *(tables.button_sets, tables.calls, tables.open_calls, tables.totals, tables.key_values),
    *(tables.origins, tables.edits, tables.tombstones, tables.timers, tables.team_notes, tables.schedules),
    tables.audit_log,
)
_ROWS_AT_ONCE = 200


async def copy_to_postgresql(source_url: str, target_url: str) -> dict[str, int]:
    """Copy the database, all or nothing. Returns each table's number of rows."""
    if not (file := Database(source_url).file).exists():
        raise Refusal(f"There is no SQLite database at {file}.")
    async with opened(source_url) as source, opened(target_url) as target:
        with ExitStack() as locks:
            for path in source.file.parent.glob(lock_file(source, "*").name):
                if not try_lock(locks.enter_context(path.open())):
                    raise Refusal("Longthread is running on the SQLite database. Stop it first.")
            async with source.writing() as reading, target.writing() as writing:
                if await _count(writing, tables.conversations):
                    raise Refusal(
                        "The PostgreSQL database already holds conversations, so nothing was copied."
                    )
                await writing.execute(tables.key_values.delete())  # left by a start before the copy
                counts = {table.name: await _copy(table, reading, writing) for table in COPIED}
                await writing.execute(tables.conversations.update().values(channel_upto=0))  # no index came
                return counts


async def _copy(table: Table, reading: Connection, writing: Connection) -> int:
    # Fetched in parts, since a table may not fit in memory.
    unread = await reading.run_sync(lambda source: source.execute(select(table)))
    for rows in unread.mappings().partitions(_ROWS_AT_ONCE):
        await writing.execute(insert(table), [dict(row) for row in rows])
    if "id" in table.c:
        sequence = func.pg_get_serial_sequence(table.name, "id")
        await writing.execute(select(func.setval(sequence, func.max(table.c.id))))
    await writing.execute(text(f"ANALYZE {table.name}"))
    had, has = await _count(reading, table), await _count(writing, table)
    if had != has:
        raise Refusal(f"{table.name} has {had:,} rows in SQLite, but {has:,} arrived. Nothing was copied.")
    return has


async def _count(connection: Connection, table: Table) -> int:
    return await connection.scalar(select(func.count()).select_from(table)) or 0
