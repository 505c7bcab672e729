"""Channel memory in a turn: what a request gets, and what it never does."""

import time

import pytest

from bot.domain.errors import Refusal
from bot.elsewhere.reader import ChannelReader
from tests.support.bot import filler, sqlite_only
from tests.support.endpoint import Call, Reply
from tests.support.leftovers import holders_of

TOOLS = {"Small": {"id": "small", "context_window": 8_192, "tools": True}}
HEADING = "[Excerpts from other conversations"


@pytest.fixture
def recalled(opened, endpoint):
    """What a new thread's first request quotes."""

    async def ask(question):
        await opened(question)
        return endpoint.requests[-1].last.partition(HEADING)[2]

    return ask


async def test_only_what_stands_in_a_conversation_is_found(start, chat, talk, opened, recalled):
    bot = await start(memory="channel", lead_in=0)
    thread = await opened("The venue is the annex")
    edited, deleted = (
        await chat.say(thread, "The caterer is Luigi"),
        await chat.say(thread, "The band is Oasis"),
    )
    await chat.ask(thread, "!pin The budget is frozen")
    await bot.settled()
    found = await recalled("Venue, caterer, band and budget?")
    assert all(part in found for part in ("annex", "Luigi", "Oasis", "frozen", f"thread_ts={thread}"))

    await chat.edit(edited, "The caterer is Mario")
    await chat.delete(deleted)
    await chat.ask(thread, "!unpin 1")
    await bot.settled()
    found = await recalled("Venue, caterer, band and budget?")
    assert "Mario" in found
    assert not any(part in found for part in ("Luigi", "Oasis", "frozen", "(deleted)"))

    await chat.ask(thread, "!new")
    await talk(thread, "The venue is the roof")
    found = await recalled("Which venue and caterer?")
    assert "roof" in found
    assert not any(part in found for part in ("annex", "Mario"))

    await bot.settled()
    await bot.service._store.clean_idle(time.time() + 60)
    assert await bot.sql("SELECT count(*) FROM search_channel_passages") == [(0,)]
    assert await recalled("Which venue?") == ""


@sqlite_only
async def test_the_threads_own_hits_come_first_and_a_fork_repeats_nothing(start, chat, talk, opened):
    await start(TOOLS, memory="channel", lead_in=0)
    await opened("The lighthouse is red")
    parent = await opened(filler(300, "The lighthouse is tall"))
    await talk(parent, "Go on")
    await chat.ask(parent, "!compact", "checkpoint")
    await chat.ask(parent, "!fork", "Forked.")
    request = await talk(chat.shown(None)[-1].id, "Describe the lighthouse")
    assert request.last.count("is tall") == request.last.count("is red") == 1
    assert request.last.index("is tall") < request.last.index(HEADING) < request.last.index("is red")


async def test_a_fork_and_its_parent_do_not_find_each_other(start, chat, talk, opened):
    await start(memory="channel", lead_in=0)
    parent = await opened("We need a boat")
    await chat.ask(parent, "!fork", "Forked.")
    fork = chat.shown(None)[-1].id
    await talk(parent, "The boat is crimson")
    assert "crimson" not in (await talk(fork, "The boat is teal")).text
    assert "teal" not in (await talk(parent, "Which boat?")).text
    await chat.ask(fork, "!new")
    assert "We need" not in (await talk(fork, "Which boat?")).text
    await chat.ask(fork, "!restore")
    assert (await talk(fork, "Which boat?")).text.count("We need") == 1
    elsewhere = (await talk(await opened(), "Which boat?")).text
    assert ("crimson" in elsewhere, "teal" in elsewhere) == (True, True)


@sqlite_only
async def test_what_the_tool_has_quoted_goes_with_its_message(start, chat, opened, endpoint):
    async def respond(request):
        has_result = request.body["messages"][-1]["role"] == "tool"
        return "Found." if has_result else Reply(calls=[Call("recall", {"query": "vault"})])

    bot = await start(TOOLS, memory="channel", lead_in=0)
    secret = await opened("The vault opens with tango-93")
    endpoint.respond = respond
    await opened("Look it up")
    assert "tango-93" in endpoint.requests[-1].body["messages"][-1]["content"]
    await bot.settled()
    assert await bot.sql("SELECT id FROM conversations WHERE copied_from IS NOT NULL") == [(2,)]  # to recheck
    await chat.delete(secret)
    assert await holders_of(bot, "tango-93") == []


@sqlite_only
async def test_only_what_may_be_read(start, chat, talk, opened, recalled, monkeypatch):
    async def since_joining(*_):
        return joined, ""

    async def unknown(*_):
        raise Refusal("No answer.")

    await start(memory="channel", lead_in=0)
    thread = await opened("The password was early")
    joined = time.time()
    await talk(thread, "The password is late")
    monkeypatch.setattr(ChannelReader, "_usable", since_joining)
    found = await recalled("Which password?")
    assert "late" in found.partition("\n")[2]
    assert "early" not in found

    monkeypatch.setattr(ChannelReader, "_usable", unknown)
    shown = await chat.sees(await chat.start("Which password?"), " · ctx ")
    assert "other conversations were left out" in shown.text


@sqlite_only
async def test_a_backlog_is_named_and_then_indexed(start, chat, opened, recalled, monkeypatch):
    bot = await start(memory="channel", lead_in=0)
    await opened("The mascot is an otter")
    monkeypatch.setattr("bot.elsewhere.memory._INDEXING_SECONDS", -1)
    monkeypatch.setattr("storage.search.channel_indexing._CHARACTERS", 1)
    await chat.sees(await chat.start("Hello"), "still indexing")
    await bot.settled()
    assert await bot.sql("SELECT id FROM conversations WHERE last_seq > channel_upto AND id = 1") == []
    assert "otter" in await recalled("Which mascot?")


@sqlite_only
async def test_an_excerpt_that_the_provider_refuses_costs_the_thread_nothing(start, chat, opened, endpoint):
    async def respond(request):
        return Reply(status=400, error="Content Exists Risk") if "taboo" in request.text else "Fine."

    bot = await start(memory="channel", lead_in=0)
    await opened("The parade is taboo")
    endpoint.respond = respond
    thread = await opened("When is the parade?")
    await bot.settled()
    assert len(chat.shown(thread)) == 1
    assert "When is the parade?" in endpoint.requests[-1].last


@sqlite_only
async def test_a_question_that_is_often_asked_still_gets_the_correction(start, talk, opened, recalled):
    await start(memory="channel", lead_in=0)
    thread = await opened("The design review is in room 4")
    for text in ("Lunch at noon", "Bring laptops", "it is taken, see you in the annex"):
        await talk(thread, text)
    for _ in range(4):
        assert "the annex" in await recalled("Where is the design review?")


@sqlite_only
async def test_a_correction_is_quoted_after_all_that_it_corrects(start, talk, opened, recalled, endpoint):
    async def respond(request):
        return "The review needs chairs in room 4" if "Fine" in request.last else "Noted"

    endpoint.respond = respond
    await start(memory="channel", lead_in=0)
    thread = await opened("The design review is in room 4")
    for text in (
        "Lunch at noon",
        "Bring laptops",
        "Yes",
        "Fine",
        "Good",
    ):
        await talk(thread, text)
    await talk(thread, "it is taken, see you in the annex")
    found = await recalled("Where is the design review?")
    assert found.index("is in room 4") < found.index("chairs in room 4") < found.index("the annex")


@sqlite_only
async def test_a_fact_comes_with_its_correction_and_stays_for_a_follow_up(start, chat, talk, opened):
    await start(memory="channel", lead_in=0)
    thread = await opened("The design review is in room 4")
    for text in ("Lunch at noon", "Bring laptops", "it is taken, see you in the annex"):
        await talk(thread, text)
    request = await talk(await opened("Where is the design review?"), "And who hosts it?")
    assert "room 4" in request.last
    assert "the annex" in request.last
