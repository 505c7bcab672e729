"""Migrating a database."""

import asyncio

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import text

from bot.domain.errors import LongthreadError
from storage.db import tables
from storage.db.database import Database
from storage.maintenance.checks import check
from storage.maintenance.migrate import NewerSchema, migrate, opened


async def test_the_migrations_make_the_schema_that_the_code_uses(database):
    def differences(connection):
        def is_ours(name, *_):  # FTS5 and GIN are beyond SQLAlchemy's tables
            return "terms" not in (name or "") or name == "terms"

        return compare_metadata(
            MigrationContext.configure(connection, opts={"include_name": is_ours}), tables.metadata
        )

    async with database.reading() as connection:
        assert await connection.run_sync(differences) == []


async def test_processes_that_start_together_migrate_once(empty_database_url):
    databases = [Database(empty_database_url) for _ in range(3)]
    await asyncio.gather(*map(migrate, databases))
    async with databases[0].writing() as connection:
        assert (
            await connection.execute(text("UPDATE alembic_version SET version_num = '9999'"))
        ).rowcount == 1
    with pytest.raises(NewerSchema, match="later release"):
        await migrate(databases[0])
    for database in databases:
        await database.close()


async def test_a_role_that_may_not_create_tables_is_named(postgres_url):
    admin, role = Database(postgres_url), postgres_url.rpartition("/")[2]
    async with admin.writing() as connection:
        await connection.execute(text(f"CREATE ROLE {role} LOGIN"))
        await connection.execute(text("REVOKE CREATE ON SCHEMA public FROM PUBLIC"))
    await admin.close()
    url = postgres_url.replace("postgres@", f"{role}@")
    assert "GRANT" in (await check(url))[0].remedy
    with pytest.raises(LongthreadError, match="permission denied"):
        async with opened(url):
            pass
