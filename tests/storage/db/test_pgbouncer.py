"""Through a real PgBouncer, in each of its modes."""

import asyncio
from unittest.mock import patch

import pytest
from sqlalchemy import make_url, text

from storage.maintenance import pooling
from storage.maintenance.checks import check
from storage.maintenance.migrate import opened
from storage.store import SqlStore
from tests.support.pgbouncer import PgBouncer


@pytest.fixture(scope="module")
def pgbouncer(postgres):
    url = postgres.create_database()
    pools = {mode: f"pool_mode={mode}" for mode in ("session", "transaction", "statement")}
    pools |= {f"one_{mode}": f"pool_mode={mode} pool_size=1" for mode in ("session", "transaction")}
    with PgBouncer(postgres, url, **pools) as running:
        yield running
    postgres.drop_database(url)


async def test_in_session_mode_replicas_migrate_keep_their_settings_and_hear_each_other(pgbouncer):
    url = pgbouncer.url("session")
    assert [finding.remedy for finding in await check(url)] == [""]
    async with opened(url) as one, opened(url) as other:
        async with one.reading() as connection:
            assert await connection.scalar(text("SHOW jit")) == "off"
            assert await connection.scalar(text("SHOW idle_in_transaction_session_timeout")) == "10s"
        signals = SqlStore(one).signals
        work, listening = signals.subscribe("work"), asyncio.create_task(signals.listen())
        try:
            await work.wait()  # set once it listens
            work.clear()
            async with SqlStore(other).writing() as db:
                await db.signal("work", everywhere=True)
            await work.wait()
        finally:
            listening.cancel()
            await asyncio.wait([listening])
    assert [finding.text for finding in await check(url)] == ["PostgreSQL opens, and is up to date"]


@pytest.mark.parametrize("pool", ["transaction", "one_transaction", "statement"])
async def test_doctor_finds_the_other_modes(pgbouncer, pool, monkeypatch):
    monkeypatch.setattr(pooling, "SHARED_WAIT_SECONDS", 0.3)
    [finding] = await check(pgbouncer.url(pool))
    assert finding.is_fault
    assert f"is in {pool.removeprefix('one_')} mode" in finding.text
    assert "pool_mode = session" in finding.remedy


async def test_doctor_finds_a_pool_that_is_too_small(pgbouncer, monkeypatch):
    monkeypatch.setattr(pooling, "WAIT_SECONDS", 0.3)
    assert "no two connections free" in (await check(pgbouncer.url("one_session")))[0].text


@pytest.mark.parametrize(
    ("pool", "limit"), [("one_transaction", "SHARED_WAIT_SECONDS"), ("one_session", "WAIT_SECONDS")]
)
async def test_doctor_stops_waiting_without_a_cancel_request(pgbouncer, pool, limit, monkeypatch):
    """Such a request takes a third connection. PgBouncer 1.18 can crash if that one is dropped."""
    monkeypatch.setattr(pooling, limit, 0.3)
    loop = asyncio.get_running_loop()
    with patch.object(loop, "create_connection", wraps=loop.create_connection) as connect:
        assert await pooling.check_pooling(make_url(pgbouncer.url(pool)))
    assert connect.call_count == 2
