"""Jobs that cannot be read, or that keep losing their lease."""

import asyncio
import json
import time
from contextlib import asynccontextmanager

import pytest

from bot.domain.errors import StorageError
from bot.domain.events import MessageChange
from bot.domain.tasks import ATTEMPTS, Lane
from bot.inbox.edits import Editor
from bot.inbox.worker import Worker
from storage.queries.leases import Leases
from storage.store import SqlStore
from tests.support.bot import sqlite_only
from tests.support.endpoint import Reply
from tests.support.waiting import until

UNKNOWN_COMMAND = {"kind": "command", "name": "teleport", "argument": "", "sender": {"id": "?", "name": ""}}
DAMAGE = [
    'task = \'{"kind": "hologram"}\'',
    "task = 'null'",
    f"task = '{json.dumps(UNKNOWN_COMMAND)}'",
    'progress = \'{"concluded": "perhaps"}\'',
    "progress = '[1]'",
    "posted = '{\"main\": 7}'",
    "lane = 'express'",
]
ONLY_IN_SQLITE = ["task = '{\"kind\": '", "task = CAST(x'ff7b' AS TEXT)", "progress = '{'", "posted = 'oops'"]


@pytest.fixture(autouse=True)
def no_pauses(monkeypatch):
    monkeypatch.setattr("bot.inbox.worker._PAUSE_SECONDS", 0)


@asynccontextmanager
async def answering(chat, endpoint, thread):
    """Keeps the thread busy, so that what is said in the block waits in the queue."""
    hold, before = asyncio.Event(), len(endpoint.requests)
    endpoint.script(Reply(["Bu", "sy."], hold=hold))
    await chat.say(thread, "Keep busy")
    await until(lambda: len(endpoint.requests) > before)
    yield
    hold.set()


async def damage_last_job(bot, damage):
    await bot.sql(f"UPDATE inbox SET {damage} WHERE id = (SELECT max(id) FROM inbox)".replace(":", r"\:"))


async def test_a_damaged_job_is_set_aside_and_can_be_retried(start, chat, endpoint, opened, talk):
    bot = await start()
    for number, damage in enumerate(DAMAGE + ONLY_IN_SQLITE * bot.database.is_sqlite):
        thread = await opened()
        async with answering(chat, endpoint, thread):
            await chat.say(thread, f"Damaged {number}")
            await damage_last_job(bot, damage)
            await chat.say(thread, "Next")
        await bot.settled()
        assert endpoint.requests[-1].texts[-2:] == ["Busy.", "Ann: Next"], damage

        await chat.press(await chat.sees(thread, "set it aside"), "Retry")
        await chat.sees(thread, " · ctx ", after=4)
        assert endpoint.requests[-1].last == f"Ann: Damaged {number}", damage


async def test_edits_and_stop_get_past_a_damaged_job(start, chat, endpoint, opened, talk):
    bot = await start()
    thread, broken = await opened(), "{" if bot.database.is_sqlite else '{"concluded": "perhaps"}'
    async with answering(chat, endpoint, thread):
        message = await chat.say(thread, "Tpyo")
        await damage_last_job(bot, f"task = '{broken}', progress = '{broken}'")
        await chat.edit(message, "Typo")
        await chat.ask(thread, "!stop")
        await chat.sees(thread, "Stopped.")
    await chat.sees(thread, "set it aside")
    assert (await talk(thread, "!retry")).last.endswith("Ann: Typo")


async def test_retry_does_not_bring_back_a_deleted_message(start, chat, endpoint, opened):
    bot = await start()
    thread = await opened()
    async with answering(chat, endpoint, thread):
        message = await chat.say(thread, "Secret")
        await damage_last_job(bot, DAMAGE[0])
    notice = await chat.sees(thread, "set it aside")
    await chat.delete(message)
    await chat.press(notice, "Retry")
    await chat.sees(thread, "cannot find that message")


@sqlite_only
@pytest.mark.parametrize(("command", "reply"), [("!pin Be brief", "Pinned"), ("!new", "New conversation")])
async def test_a_command_that_was_set_aside_can_be_retried(start, chat, endpoint, opened, command, reply):
    bot = await start()
    thread = await opened()
    async with answering(chat, endpoint, thread):
        await chat.say(thread, command)
        await damage_last_job(bot, f"attempts = {ATTEMPTS}")
    await chat.press(await chat.sees(thread, "set it aside"), "Retry")
    await chat.sees(thread, reply)


@sqlite_only
async def test_a_deletion_that_was_set_aside_can_be_retried(start, chat, opened, talk, monkeypatch):
    """One that an earlier release has left in the queue: today a deletion is no job."""
    bot = await start()
    thread = await opened()
    message = await chat.say(thread, "Secret")
    await bot.settled()
    with monkeypatch.context() as broken:
        broken.delattr(Editor, "apply")
        deletion = MessageChange("change:1", "slack", chat.channel, message, "", None)
        async with SqlStore(bot.database).writing() as db:
            conversation_id = await db.conversations.holding("slack", chat.channel, message)
            await db.inbox.add(conversation_id, "a deletion", Lane.TURN, deletion, at=time.time())
        notice = await chat.sees(thread, "set it aside")
    await chat.press(notice, "Retry")
    await chat.slack.settled()
    await bot.settled()
    assert "Secret" not in (await talk(thread, "Next")).text


async def test_a_job_that_stalls_its_worker_is_set_aside_alone(
    start, chat, endpoint, opened, talk, monkeypatch
):
    async def stalling(worker, usual=Worker._perform):
        if getattr(worker.claim.task, "text", "") == "Stall":
            time.sleep(1.1)  # noqa: ASYNC251
            worker.cancellation.check_lease()
        await usual(worker)

    monkeypatch.setattr(Worker, "_perform", stalling)
    await start(limits={"lease_seconds": 1})
    thread, bystander = await opened(), await opened()
    async with answering(chat, endpoint, bystander):
        await chat.ask(thread, "Stall", "set it aside")
    await chat.sees(bystander, "Busy.", " · ctx ")
    assert "Stall" not in (await talk(thread, "Next")).text


async def test_a_job_whose_lease_is_taken_again_and_again_is_set_aside(start, chat, endpoint, opened):
    bot = await start(limits={"lease_seconds": 3600})  # a try is forgiven if a renewal was under way
    thread = await opened()
    endpoint.script(*(Reply(["Ne", "ver"], hold=asyncio.Event()) for _ in range(ATTEMPTS)))
    await chat.say(thread, "Go")
    for attempt in range(1, ATTEMPTS + 1):
        await until(lambda attempt=attempt: len(endpoint.requests) > attempt)
        await bot.sql("UPDATE leases SET epoch = epoch + 1, expires_at = 0 WHERE lane = :l", l=Lane.TURN)
    await chat.sees(thread, "set it aside")


async def test_leases_that_lapse_while_the_database_is_away_do_not_count(
    start, chat, endpoint, opened, monkeypatch
):
    async def away(*_):
        raise StorageError("away")

    bot = await start(limits={"lease_seconds": 1})
    thread, holds = await opened(), [asyncio.Event() for _ in range(ATTEMPTS)]
    endpoint.script(*(Reply(["Lo", "st"], hold=hold) for hold in holds), "Survived.")
    await chat.say(thread, "Go")
    for attempt, hold in enumerate(holds, 1):
        await until(lambda attempt=attempt: len(endpoint.requests) > attempt)
        with monkeypatch.context() as outage:
            outage.setattr(Leases, "renew", away)
            await asyncio.sleep(1.1)
            await bot.sql("UPDATE leases SET epoch = epoch + 1")
        hold.set()
    await chat.sees(thread, "Survived.")


async def test_a_damaged_conversation_row_stops_nobody(start, opened, talk):
    bot = await start()
    thread = await opened()
    for damage in ['{"what": 1}', "7", *["{"] * bot.database.is_sqlite]:
        await bot.settled()
        await bot.sql(
            f"UPDATE conversations SET anchor = '{damage}', omissions = '{damage}', edited = '{damage}'"
        )
        assert "Hello" in (await talk(thread, "Still there?")).text
