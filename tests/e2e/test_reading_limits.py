"""What ends a reading beyond the thread: age, scopes, !stop, budgets and the platform's rate limit."""

import asyncio
import re

import pytest

from adapters.slack.manifest import OPTIONAL_SCOPES
from tests.support.bot import SMALL, filler
from tests.support.endpoint import Reply
from tests.support.proxy import altering
from tests.support.slack.records import BOB
from tests.support.waiting import until

ANSWERED = " · ctx "
OLD, AGE = "Two hours ago", 7_200
BUDGET = {"budgets": [{"per": "person", "period": "day", "tokens": 3_000}]}


async def meet_age_and_rate(chat, endpoint, throttle):
    """The channel has the old message already."""
    await chat.say(None, "Just now", by="bob")
    for text, expected in (("Why?", ["Just now"]), ("!catchup 3h", [OLD, "Just now"])):
        await chat.sees(await chat.start(text), ANSWERED)
        assert re.findall("Bob: (.*)", endpoint.requests[-1].text) == expected

    await throttle()
    await chat.sees(await chat.start("And now?"), ANSWERED, "limits how often")
    assert "limits how often" in endpoint.requests[-1].text
    thread = await chat.start("!catchup")
    await chat.sees(thread, "makes me wait")
    await chat.say(thread, "!stop")
    await chat.sees(thread, "Stopped.")


class TestSlack:
    @pytest.fixture
    def chat(self, slack_chat):
        return slack_chat

    async def test_age_scopes_and_one_call_a_minute(self, launch, chat, slack, endpoint):
        async def throttle():
            slack.api.history_pause = 60
            await chat.sees(await chat.start("This minute's call"), ANSWERED)

        slack.scopes -= OPTIONAL_SCOPES.keys()
        slack.post(chat.channel, "", BOB, OLD, unheard=True, ago=AGE)
        await launch()
        there = await chat.another()
        await chat.sees(await chat.start(there.link(await there.say(None, "There"))), "lacks a scope")
        assert "lacks a scope" in endpoint.requests[-1].text
        await meet_age_and_rate(chat, endpoint, throttle)

        alerts = [await chat.say(None, "An alert") for _ in range(2)]
        await chat.ask(alerts[0], "This minute's call", ANSWERED, mention=True)
        await chat.ask(alerts[1], "What is that?", "did not give it to me", mention=True)
        await chat.sees(alerts[1], ANSWERED)
        assert "A message is left out" in endpoint.requests[-1].text


class TestMatrix:
    @pytest.fixture
    async def chat(self, matrix_chat, homeserver):
        def alter(request, body):
            if request.path.endswith("/state") and self.faults:
                return self.faults.pop()
            if not request.path.endswith("/messages"):
                return None
            if self.is_throttled:
                body.update(errcode="M_LIMIT_EXCEEDED", retry_after_ms=60_000)
                return 429
            for event in body["chunk"]:
                event["origin_server_ts"] -= 1000 * AGE * (event["content"].get("body") == OLD)
            return None

        self.is_throttled, self.faults = False, []
        async with altering(homeserver.url, alter) as url:
            matrix_chat.config = matrix_chat.config.replace(homeserver.url, url)
            yield matrix_chat

    async def test_a_short_outage_age_and_a_rate_limit(self, launch, chat, endpoint):
        async def throttle():
            self.is_throttled = True

        await launch()
        await chat.say(None, "A lead-in")
        await chat.sees(thread := await chat.start("Why?"), ANSWERED)
        self.faults = [502]
        await chat.ask(thread, "And now?", ANSWERED)
        assert (self.faults, "A lead-in" in endpoint.requests[-1].text) == ([], True)

        await chat.say(None, OLD, by="bob")
        await meet_age_and_rate(chat, endpoint, throttle)


async def test_a_budget_or_stop_ends_a_catch_up_between_pieces(launch, chat, endpoint):
    bot = await launch(SMALL, limits=BUDGET)
    for number in range(10):
        await chat.say(None, filler(2_000, f"Part {number}."))
    thread = await chat.start("!catchup", by="bob")
    await chat.sees(thread, "is spent")
    assert len(endpoint.requests) == 1

    endpoint.script(Reply(["They ", "talked."], hold=asyncio.Event()))
    await chat.say(thread, "!retry")
    await until(lambda: len(endpoint.requests) == 2)
    await chat.say(thread, "!stop")
    await chat.sees(thread, "Stopped.")
    await bot.settled()
    assert len(endpoint.requests) == 2
