"""!fork: what it copies, and what may come between its steps."""

import pytest

from bot.domain.errors import StorageError
from bot.domain.events import Place
from storage.queries.forks import Forks
from tests.support.bot import filler, is_summary, sqlite_only
from tests.support.chat import DIRECT
from tests.support.leftovers import holders_of
from tests.support.slack.records import CHANNEL


@pytest.fixture
def forked(chat):
    async def fork(thread, focus=""):
        await chat.ask(thread, f"!fork {focus}", "Forked.")
        top = chat.shown(DIRECT if thread == DIRECT else None)
        return [shown for shown in top if "forked a conversation" in shown.text][-1].id

    return fork


async def test_a_compacted_fork_outlives_its_parent(start, chat, talk, opened, forked, monkeypatch):
    monkeypatch.setattr("storage.queries.forks._ENTRIES_AT_ONCE", 2)
    bot = await start()
    parent = await opened("Hidden by a fresh start")
    await chat.ask(parent, "!new")
    key = await chat.say(parent, filler(300, "The spare key is under the marguerite"))
    await talk(parent, "Go on")
    await bot.settled()
    await chat.ask(parent, "!compact", "checkpoint")
    fork = await forked(parent)
    await bot.settled()

    await bot.sql("UPDATE conversations SET active_at = 1 WHERE thread = :parent", parent=parent)
    assert await bot.service._store.clean_idle(2) == 1
    request = await talk(fork, "Where is the spare key?")
    assert "They talked." in request.text
    assert "marguerite" in request.last
    assert not await holders_of(bot, "Hidden by")
    assert f"thread_ts={parent}" in (await chat.ask(fork, "!recall marguerite", "Found")).raw
    async with bot.service._store.reading() as db:  # or Slack's catch-up would take it for deleted
        assert key not in await db.origins.message_ids(Place("slack", CHANNEL, fork))

    await chat.ask(fork, "!restore")
    assert "They talked." not in (await talk(fork, "Once more")).text
    await chat.delete(key)
    assert not await holders_of(bot, "under the marguerite")


@sqlite_only
async def test_a_focus_is_the_forks_alone_and_goes_with_its_message(start, chat, talk, opened, endpoint):
    bot = await start()
    parent = await opened("Short")
    typed = await chat.say(parent, "!fork pelicans")
    await chat.sees(parent, "Forked.")
    fork = chat.shown(None)[-1].id
    assert is_summary(endpoint.requests[-1])
    assert "They talked." in (await talk(fork, "Go on")).text
    assert "They talked." not in (await talk(parent, "Go on")).text
    await bot.settled()
    await chat.delete(typed)
    assert not await holders_of(bot, "pelicans")
    assert "Short" in (await talk(fork, "Again")).text

    answer = chat.shown(parent)[0]
    await chat.delete(answer.id)
    assert not await holders_of(bot, "Answer 1.")


@sqlite_only
async def test_refusals_and_a_dm(start, chat, talk, opened, forked, endpoint):
    await start()
    await chat.sees(await chat.say(None, "!fork"), "nothing to fork")
    await talk(DIRECT, "Said in private")
    await chat.ask(DIRECT, "!fork " + "x" * 501, "501")
    assert "Said in private" in (await talk(await forked(DIRECT), "Go on")).text

    async def say_nothing(_):
        return ""

    parent = await opened()
    endpoint.respond = say_nothing
    await chat.ask(parent, "!fork birds", "No fork was made")
    assert chat.shown(None) == []


@sqlite_only
@pytest.mark.parametrize("is_taken", [False, True])
async def test_a_failure_after_the_post(start, chat, talk, opened, forked, monkeypatch, is_taken):
    place, failures = Forks.place, [StorageError("away")]

    async def place_late(self, fork, thread):
        if failures:
            raise failures.pop()
        return await place(self, fork, parent if is_taken and len(chat.shown(None)) == 1 else thread)

    monkeypatch.setattr(Forks, "place", place_late)
    await start()
    parent = await opened("Said once")
    fork = await forked(parent)
    assert len(chat.shown(None)) == 1 + is_taken
    assert (await talk(fork, "Go on")).text.count("Said once") == 1


@sqlite_only
async def test_a_spent_budget_refuses_only_a_focus(start, chat, opened, forked):
    bot = await start(limits={"budgets": [{"per": "person", "period": "day", "tokens": 100_000}]})
    parent = await opened()
    await bot.settled()
    await bot.sql("UPDATE totals SET input = 200000")
    await chat.ask(parent, "!fork birds", "is spent")
    await forked(parent)
