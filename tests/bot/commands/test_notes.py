"""The notes of a channel. tests/e2e/test_team.py has their plain use, on each platform."""

import asyncio
import time

import pytest

from bot.deletion.erasure import erase_subject
from bot.domain.erasure import Subject
from bot.domain.events import Place
from storage.maintenance.cleanup import clean_idle
from tests.support.bot import MODELS, filler, is_summary, sqlite_only
from tests.support.endpoint import Call, Reply
from tests.support.hidden_rules import HiddenRules
from tests.support.leftovers import holders_of
from tests.support.slack.records import BOB, CHANNEL
from tests.support.waiting import until

ABLE = {name: keys | {"tools": True} for name, keys in MODELS.items()}


async def test_a_note_outlives_cleanup_and_follows_its_message(start, chat, endpoint, talk, opened):
    bot, thread = await start(), await opened()
    message = await chat.start("!remember The door code is marmot")
    await chat.sees(message, "Kept as note 1")
    await bot.settled()
    assert await clean_idle(bot.database, time.time() + 1, {}) == 2

    await chat.edit(message, "!remember The door code is beaver")
    await bot.settled()
    assert await holders_of(bot, "marmot") == []
    assert "The door code is beaver" in (await talk(thread, filler(300))).text
    answered = await talk(thread, "More")
    endpoint.script("They know of the beaver.")
    await chat.ask(thread, "!compact", "Conversation checkpoint")
    assert is_summary(summary := endpoint.requests[-1])
    assert summary.body["messages"][:2] == answered.body["messages"][:2]  # so the provider's cache serves it
    async with bot.service._store.reading() as db:  # or Slack's catch-up would take it for deleted
        assert message not in await db.origins.message_ids(Place("slack", CHANNEL, thread))

    endpoint.script(Reply(["Half ", "said."], hold=(hold := asyncio.Event())))
    await chat.ask(thread, "What is the code?", "Half")
    await chat.delete(message)
    await bot.settled()  # the answer starts again
    hold.set()
    assert "What is the code?" in endpoint.requests[-1].last
    assert "beaver" not in endpoint.requests[-1].text
    assert await holders_of(bot, "beaver") == []


@sqlite_only
async def test_notes_share_the_room_of_pins_and_a_small_model_gets_what_fits(start, chat, talk, opened):
    await start()
    large, small = await opened(), await opened()
    await chat.ask(small, "!model Small", "Switched")
    await chat.ask(small, f"!remember {filler(300, 'Short')}", "Kept as note 1")
    await chat.ask(small, f"!pin {filler(300)}", "pins have room for")
    await chat.ask(small, f"!remember {filler(300)}", "notes and pins have room for")
    await chat.ask(large, f"!remember {filler(8000, 'Lengthy')}", "Kept as note 2")

    request = await talk(small, "Hello")
    assert ("Short" in request.text, "Lengthy" in request.text) == (True, False)
    assert "no room for, and does not get: 1" in chat.shown(small)[-1].text
    assert "Lengthy" in (await talk(large, "Hello")).text


@sqlite_only
async def test_a_model_proposes_and_a_person_decides(start, chat, endpoint, talk, opened):
    bot, thread = await start(ABLE), await opened()
    for text, answer in (("Tabs", "!no"), ("Spaces", "!yes")):
        endpoint.script(Reply(calls=[Call("remember", {"text": text})]), "Done.")
        question = await chat.say(thread, "Note that")
        await chat.sees(thread, "Keep this note", text)
        assert await bot.sql("SELECT id FROM team_notes") == []
        await chat.say(thread, answer)
        await bot.settled()
    assert "Tabs" not in (await chat.ask(thread, "!memory", "1. Ann", "Spaces")).text
    await chat.delete(question)
    await chat.ask(thread, "!memory", "There are no notes")


@sqlite_only
async def test_a_note_that_the_provider_refuses_is_left_out(start, chat, endpoint, talk, opened):
    await start()
    thread = await opened()
    await chat.ask(thread, "!remember Forbidden fruit", "Kept as note 1")
    endpoint.rules["large"] = HiddenRules(word="Forbidden")
    assert "Forbidden" not in (await talk(thread, "Go on")).text
    await chat.sees(thread, "A note by Ann")


@pytest.mark.parametrize("how", ["forget", "edit", "erase"])
async def test_summaries_go_with_a_note_that_they_saw(start, chat, endpoint, talk, opened, how):
    """Also a fork's copy, and one that !restore would bring back."""
    bot, thread = await start(), await opened(filler(300))
    message = await chat.start("!remember The door code is marmot", by="bob")
    await chat.sees(message, "Kept as note 1")
    await talk(thread, "More")
    endpoint.script("They know of the marmot.")
    await chat.ask(thread, "!compact", "Conversation checkpoint")
    await chat.ask(thread, "!fork", "Forked.")
    fork = chat.shown(None)[-1].id
    await chat.ask(thread, "!new")

    if how == "forget":
        await chat.ask(fork, "!forget 1", "Forgotten")
    elif how == "edit":
        await chat.edit(message, "!remember There is no door", by="bob")
    else:
        await bot.sql("DELETE FROM inbox")  # as after a cleanup
        await erase_subject(bot.service._store, Subject("person", BOB))
    await bot.settled()
    assert await bot.sql("SELECT id FROM checkpoints") == []
    await chat.ask(thread, "!restore")
    for each in (thread, fork):
        text = (await talk(each, "Go on")).text
        assert ("marmot" in text, "More" in text) == (False, True)


@sqlite_only
async def test_a_summary_is_written_again_if_a_note_goes_meanwhile(start, chat, endpoint, talk, opened):
    bot, thread = await start(), await opened(filler(300))
    await chat.sees(other := await chat.start("!remember The door code is marmot"), "Kept as note 1")
    await talk(thread, "More")
    endpoint.script(Reply(["They know ", "of the marmot."], hold=(hold := asyncio.Event())))
    await chat.say(thread, "!compact")
    await until(lambda: is_summary(endpoint.requests[-1]))
    await chat.ask(other, "!forget 1", "Forgotten")
    hold.set()
    await chat.sees(thread, "Conversation checkpoint")
    assert await bot.sql("SELECT summary FROM checkpoints") == [("They talked.",)]
