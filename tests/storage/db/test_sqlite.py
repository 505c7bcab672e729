"""We override a private method of aiosqlite. These fail if a new version no longer goes through it."""

import threading

import pytest

from storage.db.database import Database, sqlite_url


@pytest.fixture
async def database(tmp_path):
    database = Database(sqlite_url(tmp_path))
    yield database
    await database.close()


async def trace(connection):
    """Fills with each statement from now on, and the place where it ran."""
    statements, loop = [], threading.current_thread()
    driver = (await connection.get_raw_connection()).driver_connection
    await driver.set_trace_callback(
        lambda sql: statements.append((sql, "loop" if threading.current_thread() is loop else "thread"))
    )
    return statements


async def test_a_write_leaves_the_event_loop_only_for_the_lock_and_the_commit(database):
    async with database.writing() as connection:
        statements = await trace(connection)
    statements.clear()
    async with database.writing() as connection:
        await connection.exec_driver_sql("CREATE TABLE notes (text)")
    assert statements == [
        ("PRAGMA synchronous=FULL", "loop"),
        ("BEGIN IMMEDIATE", "thread"),
        ("CREATE TABLE notes (text)", "loop"),
        ("COMMIT", "thread"),
    ]


async def test_a_query_does_not_run_on_the_event_loop(database):
    async with database.reading() as connection:
        statements = await trace(connection)
        await connection.exec_driver_sql("SELECT 1")
    assert statements == [("SELECT 1", "thread")]
