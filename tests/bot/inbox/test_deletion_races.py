"""A deletion that meets a reply on its way to the chat."""

import asyncio

from adapters.slack.api import SlackApi
from tests.support.bot import sqlite_only
from tests.support.chat import DIRECT
from tests.support.endpoint import BAD_SETTING, Reply
from tests.support.hidden_rules import HiddenRules
from tests.support.leftovers import holders_of


def hold_posts(monkeypatch):
    """Slack shows each post at once, but its id reaches the bot only when the event is set."""
    usual, released = SlackApi.send, asyncio.Event()

    async def send(api, method, *arguments):
        response = await usual(api, method, *arguments)
        if method == "chat.postMessage":
            await released.wait()
        return response

    monkeypatch.setattr(SlackApi, "send", send)
    return released


@sqlite_only
async def test_a_preview_whose_id_is_not_stored_yet_is_not_left(start, chat, endpoint, monkeypatch):
    """In a DM, since that has no streams. A stream is noted before it starts."""
    bot = await start()
    endpoint.script(Reply(["Half ", "an answer."], hold=asyncio.Event()))
    released = hold_posts(monkeypatch)
    question = await chat.say(DIRECT, "swordfish")
    await chat.sees(DIRECT, "Half")

    await chat.delete(question)
    released.set()

    await bot.settled()
    assert [shown.text for shown in chat.shown(DIRECT)] == ["Stopped."]


@sqlite_only
async def test_an_error_loses_only_the_providers_words(start, chat, endpoint, opened, monkeypatch):
    bot = await start()
    thread = await opened()
    earlier = await chat.say(thread, "swordfish")
    await bot.settled()
    endpoint.script(Reply(status=400, error=f"{BAD_SETTING.error} swordfish"))
    released = hold_posts(monkeypatch)
    await chat.say(thread, "Later")
    await chat.sees(thread, "swordfish")

    await chat.delete(earlier)
    assert await holders_of(bot, "swordfish") == []
    released.set()

    await bot.settled()
    (error,) = chat.shown(thread)[2:]
    assert error.text == "The provider of Large rejected the request."
    await chat.press(error, "Retry")
    await chat.sees(thread, " · ctx ", after=3)


@sqlite_only
async def test_so_does_the_card_on_what_was_left_out(start, chat, endpoint, opened, talk, monkeypatch):
    bot = await start()
    thread = await opened()
    earlier = await chat.say(thread, "swordfish")
    await talk(thread, "Fine")
    await chat.say(thread, "zebra", by="bob")
    await bot.settled()
    endpoint.rules["large"] = HiddenRules("zebra", error=(400, "Flagged near swordfish"))
    before, released = len(chat.shown(thread)), hold_posts(monkeypatch)
    await chat.say(thread, "Later", mention=True)
    await chat.sees(thread, " · ctx ", after=before)  # the card comes next

    await chat.delete(earlier)
    released.set()

    await bot.settled()
    shown = "\n".join(card.text for card in chat.shown(thread))
    assert "refused the conversation with" in shown
    assert "swordfish" not in shown
    assert "deleted meanwhile" not in shown
