"""What runs on the event loop, and what a cancellation leaves behind."""

import asyncio
import os
import sqlite3
import threading
from contextlib import closing
from types import SimpleNamespace

import pytest
from sqlalchemy import text

from bot.domain.errors import StorageError
from storage.db import journal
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


def log_size(database):
    return database.file.with_suffix(".db-wal").stat().st_size


async def add(database, **how):
    async with database.writing(**how) as connection:
        await connection.execute(text(ADD))


async def rows(database):
    async with database.reading() as connection:
        return (await connection.execute(text(ALL))).all()


@pytest.fixture
def disk(monkeypatch):
    """Each sync of the log waits for `may_go_on`, and then notes the log's size as it began."""
    disk = SimpleNamespace(begun=0, synced=[], may_go_on=threading.Event())

    def sync(descriptor):
        size, disk.begun = os.fstat(descriptor).st_size, disk.begun + 1
        assert disk.may_go_on.wait(30)
        disk.synced.append(size)

    monkeypatch.setattr(journal, "_sync_data", sync)
    return disk


async def test_a_write_runs_on_the_event_loop(database):
    async with database.writing() as connection:
        statements = trace(connection)
    statements.clear()
    await add(database)
    assert statements == [("BEGIN IMMEDIATE", "loop"), (ADD, "loop"), ("COMMIT", "loop")]


async def test_durable_writes_wait_for_a_sync_that_began_after_them_and_share_it(database, disk):
    first = asyncio.create_task(add(database))
    await until(lambda: disk.begun)
    later = [asyncio.create_task(add(database)) for _ in range(5)]
    await add(database, durable=False)
    await add(database, durable=False)
    assert len(await rows(database)) == 8
    assert not any(task.done() for task in (first, *later))

    disk.may_go_on.set()
    await asyncio.gather(first, *later)
    assert disk.synced[1:] == [log_size(database)]


async def test_a_write_that_does_not_reach_the_disk_fails(database, monkeypatch):
    monkeypatch.setattr(journal, "_sync_data", lambda _: os.fsync(2**20))
    with pytest.raises(StorageError, match="Bad file descriptor"):
        await add(database)


async def test_after_a_failed_sync_no_write_rests_on_the_same_log(database, monkeypatch):
    with monkeypatch.context() as failing:
        failing.setattr(journal, "_sync_data", lambda _: os.fsync(2**20))
        with pytest.raises(StorageError):
            await add(database)
    await add(database)
    assert log_size(database) == 0
    await add(database)
    assert log_size(database) > 0


async def test_the_log_does_not_keep_growing(database):
    for _ in range(12):
        async with database.writing() as connection:
            await connection.execute(text("INSERT INTO notes VALUES (zeroblob(1000000))"))
    assert log_size(database) < 6_000_000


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
