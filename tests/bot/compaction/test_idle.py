"""Compacting a thread that has fallen silent. Tests move the timer's time instead of waiting for it."""

import asyncio

import pytest

from bot.compaction.idle import worth_until
from bot.domain.settings import Model
from tests.bot.compaction.test_compacting import summaries, summarise_with
from tests.support.bot import filler, sqlite_only
from tests.support.endpoint import Reply
from tests.support.leftovers import holders_of
from tests.support.waiting import until

IDLE = {
    "Large": {"id": "large", "context_window": 128_000, "cache": "anthropic", "idle_compact_seconds": 240}
}


@pytest.fixture
def silent(start, opened, talk, monkeypatch):
    """Starts the bot, and leaves it with a long thread whose timer is set."""
    monkeypatch.setattr("bot.inbox.dispatcher._POLL_SECONDS", 0.05)

    async def begin(**settings):
        bot = await start(IDLE, **settings)
        thread = await opened(filler(9000, "Oldest"))
        assert await bot.sql("SELECT name FROM timers") == []
        await talk(thread, filler(9000, "Second"))
        await talk(thread, "The last turn")
        await bot.settled()
        return bot, thread

    return begin


async def fall_due(bot):
    assert await bot.sql("UPDATE timers SET due_at = 0") == 1


async def fired(bot):
    await bot.stores("SELECT 1 WHERE NOT EXISTS (SELECT 1 FROM timers)")
    await bot.settled()


async def test_the_summary_is_written_unseen_and_the_next_answer_shows_it(silent, chat, endpoint, talk):
    bot, thread = await silent()
    await bot.sql("UPDATE timers SET due_at = due_at - 100")
    ((before,),) = await bot.sql("SELECT due_at FROM timers")
    await chat.ask(thread, "!usage", "Usage")
    await bot.settled()
    assert await bot.sql("SELECT name FROM timers WHERE due_at >= :at", at=before + 100)

    shown = chat.shown(thread)
    await bot.stop()
    await fall_due(bot)
    await bot.start()
    await fired(bot)
    (summary,) = summaries(endpoint)
    assert "Second" in summary.text
    assert chat.shown(thread) == shown

    request = await talk(thread, "Back again")
    assert ("They talked." in request.text, "The last turn" in request.text) == (True, True)
    assert request.tokens < 3000
    card = await chat.sees(thread, "Conversation checkpoint", after=len(shown) + 1)
    await chat.press(await bot.knows(card), "Restore")
    await chat.sees(thread, "Restored")
    assert (await talk(thread, "And now?")).tokens > 18_000
    await bot.settled()
    assert await bot.sql("SELECT name FROM timers") == []


@sqlite_only
async def test_a_question_does_not_wait_for_it(silent, endpoint, talk):
    bot, thread = await silent()
    summarise_with(endpoint, Reply(["They ", "talked."], hold=(hold := asyncio.Event())))
    await fall_due(bot)
    await until(lambda: summaries(endpoint))
    assert (await talk(thread, "Meanwhile")).tokens > 18_000
    hold.set()
    await bot.settled()
    request = await talk(thread, "Later")
    assert ("They talked." in request.text, "Meanwhile" in request.text) == (True, True)


@sqlite_only
@pytest.mark.parametrize("is_written", [False, True])
async def test_it_brings_no_deleted_text_back(silent, chat, endpoint, talk, is_written):
    bot, thread = await silent()
    secret = await chat.say(thread, "The word is swordfish")
    await bot.settled()
    await talk(thread, "Fine")
    summarise_with(endpoint, Reply(["It is ", "swordfish."], hold=(hold := asyncio.Event())))
    await fall_due(bot)
    await until(lambda: summaries(endpoint))
    if is_written:
        hold.set()
        await bot.settled()
    await chat.delete(secret)
    hold.set()
    await bot.settled()
    assert "swordfish" not in (await talk(thread, "What was it?")).text
    assert await holders_of(bot, "swordfish") == []


@sqlite_only
@pytest.mark.parametrize("cause", ["cold", "budget", "new", "failure", "poison"])
async def test_it_is_given_up_without_a_word(silent, chat, endpoint, monkeypatch, cause):
    budgets = [{"per": "overall", "period": "day", "tokens": 40_000}] if cause == "budget" else []
    bot, thread = await silent(limits={"budgets": budgets})
    if cause == "cold":
        await bot.sql("UPDATE timers SET task = json_set(task, '$.worth_until', 1)")
    elif cause == "new":
        await chat.ask(thread, "!new", "New conversation")
    elif cause == "failure":
        summarise_with(endpoint, Reply(" "))
    elif cause == "poison":
        monkeypatch.setattr("bot.inbox.worker.ATTEMPTS", 0)
    shown = chat.shown(thread)
    await fall_due(bot)
    await fired(bot)
    assert len(summaries(endpoint)) == (cause == "failure")
    assert (chat.shown(thread), await bot.sql("SELECT id FROM checkpoints")) == (shown, [])


@pytest.mark.parametrize(
    ("keys", "until_then"),
    [
        ({"cache": "anthropic"}, 1300),
        ({"cache": "anthropic", "cache_ttl": "1h"}, 4600),
        ({"cache": "openai"}, 2800),
        ({}, 4600),
        ({"cache": "anthropic", "idle_compact_seconds": 600}, 1680),
    ],
)
def test_how_long_it_is_worth_writing(keys, until_then):
    usual = {
        "id": "m",
        "base_url": "http://localhost",
        "context_window": 128_000,
        "idle_compact_seconds": 240,
    }
    assert worth_until(Model(**usual | keys), called_at=1000, answered_at=1020) == until_then
