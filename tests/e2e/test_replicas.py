import asyncio
from contextlib import AsyncExitStack

import pytest

from benchmarks.chaos import Plan, run_chaos
from tests.support.bot import Process, write_config
from tests.support.endpoint import Reply
from tests.support.waiting import until


@pytest.fixture
async def pair(tmp_path, chat, endpoint, postgres_url):
    """Started together, on an empty database. No lease runs out, however long a replica is kept waiting."""
    config = write_config(
        tmp_path, chat.config, endpoint, database_url=postgres_url, limits={"lease_seconds": 600}
    )
    async with AsyncExitStack() as stack:
        replicas = [Process(config, name=name) for name in ("one", "two")]
        for replica in replicas:
            stack.push_async_exit(replica)
        await asyncio.gather(*(replica.start() for replica in replicas))
        await chat.welcome()
        yield replicas


@pytest.mark.parametrize("chat", ["slack"], indirect=True)
async def test_stop_and_model_reach_the_replica_that_is_answering(pair, chat, endpoint):
    for _ in range(5):  # each event goes to either replica
        endpoint.script(Reply(["Wor", "king"], hold=asyncio.Event()))
        asked = len(endpoint.requests)
        thread = await chat.start("Go")
        await until(lambda asked=asked: len(endpoint.requests) > asked)
        await chat.ask(thread, "!model small", "Switched")
        await chat.say(thread, "!stop")
        await chat.sees(thread, "Stopped.")
        await until(lambda: endpoint.requests[-1].closed)
        await chat.ask(thread, "Again", "Small ·")


@pytest.mark.parametrize("chat", ["matrix"], indirect=True)
async def test_the_matrix_standby_takes_over(pair, chat, endpoint):
    thread = await chat.start("One")
    await chat.sees(thread, "Noted.")
    standby, owner = sorted(pair, key=lambda replica: "connected to matrix" in replica.log)
    await standby.settled()
    assert "connected to matrix" not in standby.log

    await owner.kill()
    await standby.sql("UPDATE roles SET expires_at = expires_at - 600")
    await chat.ask(thread, "Two", "Noted.")
    assert len(endpoint.requests) == len(chat.shown(thread)) == 2


async def test_every_message_is_answered_once_and_in_order_through_chaos(tmp_path):
    outcome = await run_chaos(Plan(seed=1, threads=20, messages=200, replicas=2, rounds=1), tmp_path)
    assert outcome.faults == []
    assert outcome.checkpoints > 0
    assert set(outcome.blows) == {"kill", "freeze", "database restart", "terminate"}
