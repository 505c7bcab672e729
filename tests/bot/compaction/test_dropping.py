"""A summary that has to go is written again before the next question needs it."""

import pytest

from tests.support.bot import SMALL, filler, is_summary


@pytest.mark.parametrize("how", ["forget", "delete", "busy", "long silent"])
async def test_a_dropped_summary_is_drafted_again(start, chat, endpoint, talk, opened, monkeypatch, how):
    monkeypatch.setattr("bot.compaction.dropping._WAIT_SECONDS", 3600)
    bot = await start(SMALL)
    await chat.sees(elsewhere := await chat.start("!remember The code is marmot"), "Kept as note 1")
    thread = await opened()
    secret = await chat.say(thread, "The code is marmot")
    await bot.settled()
    for _ in range(3):
        await talk(thread, filler(1800))
    await chat.sees(thread, "Conversation checkpoint")
    await bot.settled()
    if how == "long silent":
        await bot.sql("UPDATE entries SET at = at - 8 * 86400")

    await (chat.delete(secret) if how == "delete" else chat.ask(elsewhere, "!forget 1", "Forgotten"))
    await bot.settled()
    if how == "busy":  # with a command, which asks for no draft as a turn would
        await bot.sql("UPDATE leases SET expires_at = 9e9 WHERE lane = 'turn'")
        await chat.say(thread, "!pin Be brief")
        await bot.stores("SELECT id FROM inbox WHERE task IS NOT NULL")
        await bot.sql("UPDATE timers SET due_at = 0")
        await bot.stores("SELECT name FROM timers WHERE due_at > 0")
        await bot.sql("UPDATE leases SET expires_at = 0 WHERE lane = 'turn'")
        await bot.settled()
    assert await bot.sql("UPDATE timers SET due_at = 0") == 1
    await bot.stores("SELECT 1 WHERE NOT EXISTS (SELECT name FROM timers)")
    await bot.settled()

    before = len(endpoint.requests)
    assert "They talked" in (await talk(thread, "Go on")).text
    assert is_summary(endpoint.requests[before]) is (how == "long silent")
