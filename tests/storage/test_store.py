import asyncio
import time
from types import SimpleNamespace

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import func, select, text

from bot.domain.conversation import Checkpoint, Entry, Kind
from bot.domain.errors import LeaseLost, LongthreadError
from bot.domain.events import Message, Person, Place, Unreadable
from bot.domain.settings import Settings
from bot.domain.tasks import Lane, Notice
from bot.inbox.receiver import EventReceiver
from storage.db import tables
from storage.db.database import Database
from storage.maintenance.checks import check
from storage.maintenance.migrate import NewerSchema, migrate, opened
from storage.search import SqlArchive
from storage.store import SqlStore
from tests.support.contexts import model
from tests.support.waiting import until

ANN = Person("ann", "Ann")


@pytest.fixture
async def database(database_url):
    async with opened(database_url) as database:
        yield database


@pytest.fixture
def store(database):
    return SqlStore(database)


async def enqueue(store, thread, *lanes, age=0):
    async with store.writing() as db:
        conversation = await db.conversations.open(Place("slack", "C1", thread))
        for number, lane in enumerate(lanes):
            await db.inbox.add(
                conversation.id, f"{thread}{number}", lane, Notice("", ANN), at=time.time() - age
            )
    return conversation


async def claim(store, owner="me", seconds=60):
    async with store.writing() as db:
        claims, _ = await db.leases.claim(owner, "slack", seconds, 10, [])
    return claims


async def finish(store, job):
    async with store.writing(job.lease) as db:
        await db.inbox.finish(job.id)
        await db.leases.release(job)


async def test_the_migrations_make_the_schema_that_the_code_uses(database):
    def differences(connection):
        def is_ours(name, *_):  # FTS5 and GIN are beyond SQLAlchemy's tables
            return "terms" not in (name or "") or name == "terms"

        return compare_metadata(
            MigrationContext.configure(connection, opts={"include_name": is_ours}), tables.metadata
        )

    async with database.reading() as connection:
        assert await connection.run_sync(differences) == []


async def test_processes_that_start_together_migrate_once(database_url):
    databases = [Database(database_url) for _ in range(3)]
    await asyncio.gather(*map(migrate, databases))
    async with databases[0].writing() as connection:
        assert (
            await connection.execute(text("UPDATE alembic_version SET version_num = '9999'"))
        ).rowcount == 1
    with pytest.raises(NewerSchema, match="later release"):
        await migrate(databases[0])
    for database in databases:
        await database.close()


async def test_a_lane_runs_in_order_and_a_turn_waits_for_earlier_quick_jobs(store):
    await enqueue(store, "a", Lane.QUICK, Lane.TURN, Lane.TURN, Lane.DRAFT)
    await enqueue(store, "a", Lane.QUICK)  # a repeat
    rounds = []
    while jobs := await claim(store):
        assert await claim(store, "rival") == []
        rounds.append([job.key for job in jobs])
        for job in jobs:
            await finish(store, job)
    assert rounds == [["a0", "a3"], ["a1"], ["a2"]]


async def test_rivals_never_claim_the_same_job(store):
    for thread in range(40):
        await enqueue(store, f"t{thread}-", Lane.TURN)
    rivals = await asyncio.gather(*(claim(store, f"rival {number}") for number in range(8)))
    while rest := await claim(store):  # a rival that read the queue too early has come away with nothing
        rivals.append(rest)
    keys = [job.key for jobs in rivals for job in jobs]
    assert len(keys) == len(set(keys)) == 40


async def test_a_worker_whose_lease_was_taken_over_can_write_nothing(store):
    await enqueue(store, "a", Lane.TURN)
    (old,) = await claim(store, "frozen", seconds=-1)
    (new,) = await claim(store)
    assert (new.attempt, new.resumed) == (2, True)

    with pytest.raises(LeaseLost):
        await finish(store, old)
    async with store.writing() as db:
        assert await db.leases.renew("frozen", [old.lease], 60) == set()
        await db.leases.release(old)
    await finish(store, new)


@pytest.mark.parametrize(("age", "attempt"), [(0, 2), (7200, 11)])
async def test_a_takeover_from_a_living_worker_counts_only_against_an_old_job(store, age, attempt):
    await enqueue(store, "t", Lane.TURN, age=age)
    (slow,) = await claim(store, seconds=0)
    for _ in range(10):
        (taker,) = await claim(store, seconds=0)
        async with store.writing() as db:
            await db.leases.release(slow, forgive=True)
        slow = taker

    assert slow.attempt == attempt


async def test_a_claim_passes_over_a_lease_whose_holder_is_in_a_transaction(postgres_url):
    async with opened(postgres_url) as database:
        store = SqlStore(database)
        await enqueue(store, "frozen", Lane.TURN)
        (frozen,) = await claim(store, seconds=0)
        other = await enqueue(store, "other", Lane.TURN)

        async with store.writing(frozen.lease) as db:
            assert [job.conversation.id for job in await claim(store, "rival")] == [other.id]
            await db.inbox.finish(frozen.id)


async def test_a_notice_about_an_unreadable_message_is_no_reason_to_listen(store):
    receiver, place = EventReceiver(Settings(models=[model()]), store), Place("matrix", "!room", "$root")
    await receiver.receive(Unreadable("$1", place, ANN, "I could not decrypt that."))
    heard = [
        await receiver.receive(Message(f"${n}", place, ANN, "Hi", 1, mentioned=n == 3)) for n in (2, 3, 4)
    ]
    assert heard == [False, True, True]


async def test_a_connection_that_the_server_has_closed_is_replaced(postgres_url):
    async with (
        opened(f"{postgres_url}?sslmode=disable&connect_timeout=5") as database,
        opened(postgres_url) as rival,
    ):
        async with database.reading() as connection:
            driver = (await connection.get_raw_connection()).driver_connection
        async with rival.reading() as connection:
            await connection.execute(select(func.pg_terminate_backend(driver.get_server_pid())))
        await until(driver.is_closed)
        await enqueue(SqlStore(database), "a", Lane.TURN)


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


async def test_cleanup_leaves_no_row_and_spares_a_conversation_with_work_waiting(store, database):
    idle, _ = await enqueue(store, "idle", Lane.TURN), await enqueue(store, "busy", Lane.TURN)
    await finish(store, (await claim(store))[0])
    async with store.writing() as db:
        await db.entries.append(idle.id, [Entry(Kind.USER, f"Message {n}", 5, 0) for n in range(1200)])
        idle = await db.conversations.get(idle.id)
    await SqlArchive(database).index(idle)

    assert await store.count_idle(time.time()) == await store.clean_idle(time.time()) == 1

    async with database.reading() as connection:
        for table in tables.metadata.tables.values():
            if "conversation_id" in table.c:
                assert not await connection.scalar(
                    select(func.count()).where(table.c.conversation_id == idle.id)
                )
    assert await store.count_idle(time.time()) == 0


async def test_what_an_interrupted_cleanup_left_is_hidden_and_goes_even_if_the_thread_lives_on(
    store, database, monkeypatch
):
    async def interrupt(_):
        raise InterruptedError

    async def write(conversation, text, count):
        async with store.writing() as db:
            stored = await db.entries.append(conversation.id, [Entry(Kind.USER, text, 5, 0)] * count)
            await db.checkpoints.add(conversation, Checkpoint(stored[-1].seq, text, 5, 0))
            conversation = await db.conversations.get(conversation.id)
        await SqlArchive(database).index(conversation)

    thread = await enqueue(store, "t", Lane.TURN)
    await finish(store, (await claim(store))[0])
    await write(thread, "Old", 1200)
    with monkeypatch.context() as patch:
        patch.setattr("storage.maintenance.cleanup.asyncio", SimpleNamespace(sleep=interrupt))
        with pytest.raises(InterruptedError):
            await store.clean_idle(time.time())
    await write(await enqueue(store, "t", Lane.TURN), "New", 1)

    async with store.reading() as db:
        assert [entry.text for entry in await db.entries.page(thread.id, 0, 10)] == ["New"]
        assert [each.summary for each in await db.checkpoints.page(thread.id, 0, 2000)] == ["New"]
        assert [each.opening for each in await db.conversations.threads_of("slack", "C1", "ann", 1)] == [
            "New"
        ]

    assert await store.clean_idle(0) == 0
    async with database.reading() as connection:
        for column in (tables.entries.c.text, tables.checkpoints.c.summary):
            assert list(await connection.scalars(select(column))) == ["New"]
