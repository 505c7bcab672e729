"""What runs on the event loop, and what a cancellation leaves behind."""

import asyncio
import sqlite3
import threading
from contextlib import closing

import pytest
from sqlalchemy import text

from storage.db.database import Database, sqlite_url
from tests.support.waiting import until

ADD, ALL = "INSERT INTO notes VALUES (1)", "SELECT * FROM notes"


@pytest.fixture
async def database(tmp_path):
    database = Database(sqlite_url(tmp_path))
    async with database.writing() as connection:
        await connection.execute(text("CREATE TABLE notes (text)"))
    yield database
    await database.close()


def trace(connection):
    """Fills with each statement from now on, and the place where it ran."""
    statements, loop = [], threading.current_thread()
    connection.driver.set_trace_callback(
        lambda sql: statements.append((sql, "loop" if threading.current_thread() is loop else "thread"))
    )
    return statements


async def add(database, **how):
    async with database.writing(**how) as connection:
        await connection.execute(text(ADD))


async def rows(database):
    async with database.reading() as connection:
        return (await connection.execute(text(ALL))).all()


@pytest.mark.parametrize(("durable", "commit"), [(True, "thread"), (False, "loop")])
async def test_a_write_leaves_the_event_loop_only_to_wait_for_the_disk(database, durable, commit):
    async with database.writing(durable=durable) as connection:
        assert await connection.scalar(text("PRAGMA synchronous")) == (2 if durable else 1)
        statements = trace(connection)
    statements.clear()
    await add(database, durable=durable)
    assert statements == [("BEGIN IMMEDIATE", "loop"), (ADD, "loop"), ("COMMIT", commit)]


async def test_a_query_does_not_run_on_the_event_loop(database):
    async with database.reading() as connection:
        statements = trace(connection)
        await connection.execute(text(ALL))
    assert statements == [(ALL, "thread")]


@pytest.mark.parametrize("cancelled", [False, True])
async def test_a_write_waits_for_the_lock_of_another_process_in_its_thread(database, cancelled):
    async with database.writing() as connection:
        statements = trace(connection)
    with closing(sqlite3.connect(database.file, isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        first, second = (asyncio.create_task(add(database)) for _ in range(2))
        await until(lambda: ("BEGIN IMMEDIATE", "thread") in statements)
        if cancelled:
            first.cancel()
        await asyncio.wait([first], timeout=None if cancelled else 0)
        other.execute("COMMIT")
    await second
    assert len(await rows(database)) == 2 - cancelled


async def test_an_error_rolls_back(database):
    async def fail():
        async with database.writing() as connection:
            await connection.execute(text(ADD))
            raise KeyError

    with pytest.raises(KeyError):
        await fail()
    await add(database)
    assert len(await rows(database)) == 1
