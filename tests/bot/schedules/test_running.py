"""Schedules at work. Nothing waits for their times: the tests move those into the past."""

import time

from storage.maintenance.cleanup import clean_idle
from tests.support.bot import sqlite_only
from tests.support.leftovers import holders_of
from tests.support.schedules import fall_due
from tests.support.slack.records import BOB


async def test_missed_runs_become_one_and_a_deletion_takes_all(start, chat, endpoint, opened):
    bot, thread = await start(), await opened()
    message = await chat.say(thread, "!schedule 0 9 1 1 *: Feed the marmot", by="bob")
    await chat.sees(thread, "Scheduled as number 1", "-01-01 09:00 (UTC)")
    await bot.settled()
    assert await clean_idle(bot.database, time.time() + 1, {}) == 0
    assert "timers" not in await holders_of(bot, "marmot")

    await fall_due(bot, days_ago=2000)
    assert [request.last for request in endpoint.requests[1:]] == ["Bob: Feed the marmot"]
    assert await bot.sql("SELECT calls FROM totals WHERE person_id = :bob", bob=BOB) == [(1,)]
    assert (await bot.sql("SELECT due_at FROM timers"))[0][0] > time.time()
    announced, answer = chat.shown(thread)[-2:]
    assert ("Scheduled by Bob: Feed the marmot" in announced.text, " · ctx " in answer.text) == (True, True)

    await chat.delete(message)
    assert await holders_of(bot, "marmot") == []
    assert await bot.sql("SELECT name FROM timers") == []
    assert await bot.sql("SELECT outcome FROM audit_log ORDER BY id") == [("added",), ("run",), ("removed",)]


@sqlite_only
async def test_a_digest_an_edit_and_a_closed_account(start, chat, endpoint, opened):
    bot, thread = await start(), await opened()
    await chat.say(None, "The build is green")
    message = await chat.say(thread, "!schedule in 2 days: Hm", by="bob")
    await chat.edit(message, "!schedule every 2 days at 9am: !catchup", by="bob")
    await bot.settled()
    await fall_due(bot)
    assert len(endpoint.requests) == 2
    assert "The build is green" in endpoint.requests[-1].text

    chat.slack.users[BOB].deleted = True
    await fall_due(bot)
    await chat.sees(thread, "Bob no longer has access")
    assert (len(endpoint.requests), await bot.sql("SELECT id FROM schedules")) == (2, [])


@sqlite_only
async def test_what_is_refused(start, chat, opened, monkeypatch):
    monkeypatch.setattr("bot.commands.schedules.MOST_PER_PERSON", 1)
    await start()
    thread = await opened()
    for typed, reply, by in [
        ("!schedule soon: Hello", "every weekday 9:00", "ann"),
        ("!schedule tomorrow 9:00", "Give a time, a colon", "ann"),
        ("!schedule in 2 days: !new", "no other command", "ann"),
        ("!schedule in 2 days: Hello", "to run once", "ann"),
        ("!schedule in 3 days: Hello", "which is the limit", "ann"),
        ("!unschedule 1", "Only Ann", "bob"),
        ("!unschedule 2", "There is no schedule 2", "ann"),
    ]:
        await chat.ask(thread, typed, reply, by=by)
