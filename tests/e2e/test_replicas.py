import asyncio
from contextlib import AsyncExitStack

import pytest

from benchmarks.chaos import Plan, run_chaos
from bot.domain.llm import ToolSpec
from bot.tools.builtin import BUILTIN_TOOLS
from bot.tools.tool import Tool, object_schema
from storage.queries.leases import Leases
from tests.support.bot import MODELS, patient, write_config
from tests.support.endpoint import Call, Reply
from tests.support.schedules import fall_due
from tests.support.waiting import until

slack_on_postgresql = pytest.mark.parametrize(
    ("chat", "database_url"), [("slack", "postgresql")], indirect=True
)


@pytest.fixture
async def pair(tmp_path, chat, endpoint, postgres_url):
    """Started together, on an empty database. No lease runs out, however long a replica is kept waiting."""
    config = write_config(
        tmp_path, chat.config, endpoint, database_url=postgres_url, limits={"lease_seconds": 600}
    )
    async with AsyncExitStack() as stack:
        replicas = [patient(config, name=name) for name in ("one", "two")]
        for replica in replicas:
            stack.push_async_exit(replica)
        await asyncio.gather(*(replica.start() for replica in replicas))
        await chat.welcome()
        yield replicas


@pytest.mark.parametrize("chat", ["slack"], indirect=True)
async def test_stop_and_model_reach_the_replica_that_is_answering_and_a_schedule_runs_once(
    pair, chat, endpoint
):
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

    questions = [f"Round {number}" for number in range(4)]
    for question in questions:
        await chat.ask(thread, f"!schedule every Monday 9:00: {question}", "Scheduled as")
    for runs in (1, 2):  # both replicas poll for what is due
        await fall_due(pair[0], days_ago=runs)
        asked = [request.last.splitlines()[-1] for request in endpoint.requests]
        assert sorted(last[-7:] for last in asked if "Round" in last) == sorted(questions * runs)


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


@slack_on_postgresql
async def test_an_approval_on_one_replica_wakes_the_turn_on_another(start, chat, endpoint, monkeypatch):
    async def ship() -> str:
        return "Shipped."

    async def claim_elsewhere(leases, owner, *terms, usual=Leases.claim):
        return ([], False) if owner == waiting else await usual(leases, owner, *terms)

    tool = Tool(ToolSpec("ship", "Ship it.", object_schema({})), ship, needs_approval=True)
    monkeypatch.setitem(BUILTIN_TOOLS, "ship", tool)
    monkeypatch.setattr("bot.tools.approval._LOST_SIGNAL_SECONDS", 600)  # so only the signal ends the wait
    settings = {"models": {"Large": MODELS["Large"] | {"tools": True}}, "limits": {"lease_seconds": 600}}
    bot = await start(**settings)
    endpoint.script(Reply(calls=[Call("ship", {})]), "Done.")
    thread = await chat.start("Go")
    question = await bot.knows(await chat.sees(thread, "Run ship?"))

    ((waiting,),) = await bot.sql("SELECT owner FROM leases WHERE lane = 'turn'")
    monkeypatch.setattr(Leases, "claim", claim_elsewhere)
    await start(**settings)
    await chat.press(question, "Approve")
    await chat.sees(thread, "Done.")
    assert "Shipped." in endpoint.requests[-1].last


@slack_on_postgresql
async def test_leases_and_roles_are_renewed_while_work_holds_every_connection(start, chat, endpoint):
    bot, finished = await start(limits={"lease_seconds": 4}), asyncio.Event()
    endpoint.script(Reply(["Wor", "king"], hold=finished))
    await chat.start("Go")
    await until(lambda: endpoint.requests)

    async def work():
        async with bot.service._database.reading():
            await finished.wait()

    async with asyncio.TaskGroup() as group:
        for _ in range(20):
            group.create_task(work())
        for table in ("leases", "roles"):
            ((ends,),) = await bot.sql(f"SELECT max(expires_at) FROM {table}")
            # By more than the one renewal that may have been under way.
            await bot.stores(f"SELECT 1 FROM {table} WHERE expires_at > :later", later=ends + 1.5)
        finished.set()


@pytest.mark.timeout(400)  # it starts four processes, and waits out three leases
async def test_every_message_is_answered_once_and_in_order_through_chaos(tmp_path):
    """With this seed, people do each thing several times, so no chance of timing leaves one out."""
    outcome = await run_chaos(Plan(seed=90, threads=4, messages=48, replicas=2, rounds=1, lease=4), tmp_path)
    assert outcome.faults == []
    assert outcome.checkpoints > 0
    assert outcome.calls["refused"] > 0
    assert set(outcome.done) == {"messages", "edits", "deletions", "switches", "presses"}
    assert set(outcome.blows) == {"kill", "freeze", "database restart", "terminate"}
