"""Answers stand where each platform expects them, and no gap in a sync loses a question."""

import asyncio

import pytest

from tests.support.bot import sqlite_only
from tests.support.chat import DIRECT
from tests.support.endpoint import Reply
from tests.support.slack.records import ANN, CHANNEL, direct_channel
from tests.support.tuwunel import paging_as_tuwunel
from tests.support.waiting import until


class TestSlack:
    @pytest.fixture
    def chat(self, slack_chat):
        return slack_chat

    async def test_nothing_meant_for_a_deleted_thread_stays_in_the_channel(
        self, launch, chat, slack, endpoint
    ):
        bot = await launch()
        endpoint.script(Reply(["A secret", " answer"], hold=(hold := asyncio.Event())))
        slack.api.fail("chat.startStream", "unknown_method")
        announce = slack.announce

        def delete_once_asked(posted):  # the bot hears of the deletion too late, or never
            announce(posted)
            if posted.user == ANN:
                slack.delete(CHANNEL, posted.ts, unheard=True)

        slack.announce = delete_once_asked
        await chat.start("Tell me")
        await until(lambda: slack.api.called("chat.postMessage"))
        hold.set()
        await bot.settled()
        assert slack.said_by_bot(CHANNEL, "") == []
        assert len(slack.api.called("chat.postMessage")) == 1

    async def test_in_agent_mode_each_direct_message_starts_a_thread(self, launch, chat, slack, endpoint):
        chat.config += "agent = true\n"
        bot = await launch()
        dm = direct_channel(ANN)
        endpoint.script(Reply(["Herons", " wade."], hold=(hold := asyncio.Event())))
        herons = await chat.say(DIRECT, "About herons")
        await until(lambda: slack.statuses == {(dm, herons): "processing"})
        hold.set()
        await chat.sees(herons, "Herons wade.")
        await chat.sees(geese := await chat.say(DIRECT, "About geese"), "Noted.")
        assert "herons" not in endpoint.requests[-1].text
        await chat.ask(herons, "Why?", "Noted.")
        assert endpoint.requests[-1].text.count("About herons") == 1
        assert chat.shown(DIRECT) == []

        chooser = await slack.slash(dm, ANN, "/context")
        await slack.click(chooser, chooser.buttons[1], ANN)
        await chat.sees(geese, "/ 128,000 tokens")
        chooser = await slack.slash(dm, ANN, "/model small")
        await slack.click(chooser, chooser.buttons[-1], ANN)
        await chat.sees(DIRECT, "Small")
        await chat.sees(await chat.say(DIRECT, "About ducks"), "Noted.", "Small")
        assert slack.api.refusals == []

        await bot.settled()
        await bot.stop()
        missed = slack.post(dm, "", ANN, "About swans", unheard=True)
        await bot.start()
        await chat.sees(missed.ts, "Noted.")
        await bot.settled()
        assert len(endpoint.requests) == 5


class TestMatrix:
    @pytest.fixture
    async def chat(self, encrypted_matrix_chat, homeserver):
        async with paging_as_tuwunel(homeserver.url) as url:
            encrypted_matrix_chat.config = encrypted_matrix_chat.config.replace(homeserver.url, url)
            yield encrypted_matrix_chat

    async def test_the_reply_fallback_names_the_threads_latest_message(self, launch, chat):
        def fallback(shown):
            event = next(event for event in chat.events if event["event_id"] == shown.id)
            return event["content"]["m.relates_to"]["m.in_reply_to"]["event_id"]

        bot = await launch()
        thread = await chat.start("One")
        assert fallback(await chat.sees(thread, "Noted.")) == thread
        second = await chat.say(thread, "Two")
        assert fallback(await chat.sees(thread, "Noted.", after=1)) == second
        picker = await chat.ask(thread, "!model", "Small")
        await bot.settled()

        await bot.stop()  # after which only the homeserver knows
        await bot.start()
        await chat.press(picker, next(label for label in picker.buttons if "Small" in label))
        assert fallback(await chat.sees(thread, "Small", after=3)) == picker.id

    @sqlite_only
    async def test_a_gap_keeps_its_newest_message(self, start, chat, endpoint, monkeypatch):
        monkeypatch.setattr("adapters.matrix.sync.TIMELINE_EVENTS", 2)
        bot = await start()
        thread = await chat.start("Zero")
        await chat.sees(thread, "Noted.")
        await bot.settled()
        await bot.stop()
        for text in ("One", "Two", "Three"):
            await chat.say(thread, text)
        await bot.start()
        await chat.sees(thread, "Noted.", after=3)
        assert [request.last.split()[-1] for request in endpoint.requests] == ["Zero", "One", "Two", "Three"]

        await bot.settled()
        await bot.stop()  # and so does a room that it finds itself in
        room = await chat.create_room(is_direct=True, invite=[chat.bot])
        await chat.as_bot("POST", "join", room, body={})
        await chat.joined(room)
        await chat.send(room, {"msgtype": "m.text", "body": "Four"})
        await bot.start()
        await until(lambda: endpoint.requests[-1].last.endswith("Four"))
