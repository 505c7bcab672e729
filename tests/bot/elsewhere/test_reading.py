"""Reading beyond the thread where something is in the way: time, rates, scopes, budgets and the config."""

import asyncio
import re

import pytest

from adapters.slack.manifest import OPTIONAL_SCOPES
from tests.support.bot import SMALL, filler, is_summary, sqlite_only
from tests.support.chat import DIRECT
from tests.support.endpoint import Reply
from tests.support.slack.records import ANN, BOB, CHANNEL
from tests.support.waiting import until

pytestmark = sqlite_only


HOUR = 3_600


@pytest.fixture
def post(slack):
    def post(text, hours_ago=0, thread=""):
        return slack.post(CHANNEL, thread, BOB, text, unheard=True, ago=int(hours_ago * HOUR)).ts

    return post


async def test_only_the_time_asked_for_is_read(start, chat, endpoint, opened, post):
    await start()
    old = post("An old root", 72)
    post("An old reply", 70, old)
    post("Two days ago", 47)
    post("This morning", 5)
    post("A new reply", 2, old)
    post("Just now")
    for text, expected in [
        ("Why?", ["Just now"]),
        ("!catchup 3h", ["An old root", "A new reply", "Just now"]),
        ("!CATCHUP", ["An old root", "A new reply", "This morning", "Just now"]),
        ("!catchup 2 days", ["An old root", "A new reply", "Two days ago", "This morning", "Just now"]),
    ]:
        await opened(text)
        assert re.findall("Bob: (.*)", endpoint.requests[-1].text) == expected
        assert "!catchup" not in endpoint.requests[-1].text.lower()
    await chat.sees(await chat.start("!catchup soon"), "cannot tell since when", "since Monday")
    await chat.ask(DIRECT, "!catchup", "in the channel that you want")


async def test_a_link_to_an_answer_brings_it_once_without_its_usage_line(start, chat, endpoint, opened):
    await start()
    endpoint.script(filler(2000, "An answer."))
    (answer,) = chat.shown(await opened())
    await opened(chat.link(answer.id))
    assert endpoint.requests[-1].text.count("An answer.") == 1
    assert " · ctx " not in endpoint.requests[-1].text


async def test_the_config_turns_it_off(start, chat, endpoint, opened, post):
    await start({"Large": {"id": "large", "context_window": 128_000, "tools": True}}, beyond_thread=False)
    await chat.sees(await opened(chat.link(post("Unread"))), "beyond_thread")
    assert "Unread" not in endpoint.requests[-1].text
    assert "read_channel" not in endpoint.requests[-1].tools
    await chat.sees(await chat.start("!catchup"), "beyond_thread")


async def test_the_released_scopes_are_enough_within_a_channel(start, slack, chat, endpoint, opened, post):
    slack.scopes -= OPTIONAL_SCOPES.keys()
    await start(lead_in=0, language="zh")
    there = await chat.another()
    links = [chat.link(post("Here")), there.link(await there.say(None, "There"))]
    post("No lead-in")
    await chat.sees(await opened(" ".join(links)), "缺少所需的权限")
    assert re.findall("(?:Ann|Bob): ([A-Z].*)", endpoint.requests[-1].text) == ["Here"]
    await chat.sees(await opened("!catchup 3小时"), "已读取")
    assert "No lead-in" in endpoint.requests[-1].text


async def test_a_long_thread_gives_what_is_nearest_to_the_link(start, chat, endpoint, opened, post):
    await start(SMALL, lead_in=0)
    root = post("The root")
    replies = [post(filler(100, f"Reply {number}."), thread=root) for number in range(60)]
    await chat.sees(await opened(chat.link(replies[40]).partition("?")[0]), "lack of room")
    read = endpoint.requests[-1].text
    assert all(part in read for part in ("The root", "Reply 39.", "Reply 40.", "Reply 41.", "lack of room"))
    assert "Reply 5." not in read


async def test_under_one_call_a_minute_no_question_waits(start, slack, chat, endpoint, opened, post):
    await start()
    root = post("The root")
    replies = [post(f"Reply {number}.", thread=root) for number in range(40)]
    slack.api.history_pause = 60
    await chat.sees(await opened(chat.link(replies[20])), "only a part of the thread")
    assert "Reply 20." in endpoint.requests[-1].text
    await chat.sees(await opened(chat.link(replies[1])), "could not read the messages", "limits how often")

    thread = await chat.start("!catchup")
    await chat.sees(thread, "makes me wait")
    await chat.say(thread, "!stop")
    await chat.sees(thread, "Stopped.")
    methods = [method for method, _ in slack.api.calls]
    assert max(map(methods.count, ("conversations.history", "conversations.replies"))) <= 2  # one was a 429


async def test_a_catch_up_waits_for_its_pages(start, slack, endpoint, opened, post):
    await start()
    for number in range(20):
        post(f"Message {number}.")
    slack.api.history_pause = 0.3
    await opened("!catchup")
    assert len(re.findall(r"Message \d+", endpoint.requests[-1].text)) == 20


async def test_a_budget_or_stop_ends_a_catch_up_and_retry_goes_on(start, chat, endpoint, talk, post):
    bot = await start(SMALL, limits={"budgets": [{"per": "person", "period": "day", "tokens": 1000}]})
    for number in range(25):
        post(filler(1000, f"Part {number}."))
    thread = await chat.start("!catchup")
    await chat.sees(thread, "is spent")
    assert len(endpoint.requests) == 1

    await bot.stop()
    bot = await start(SMALL)
    endpoint.script(Reply(["They ", "talked."], hold=asyncio.Event()))
    await chat.say(thread, "!retry")
    await until(lambda: len(endpoint.requests) == 2)
    await chat.say(thread, "!stop")
    await chat.sees(thread, "Stopped.")

    await talk(thread, "!retry")
    del endpoint.requests[1]
    assert re.findall(r"Bob: Part (\d+)", "".join(r.text for r in endpoint.requests if is_summary(r)))[
        :20
    ] == [str(number) for number in range(20)]


async def test_a_channel_outside_the_config_is_not_looked_at(start, slack, chat, endpoint, opened):
    there = await chat.another()
    chat.config += f'channels = ["{CHANNEL}"]\n'
    await start()
    message = slack.post(there.channel, "", ANN, "Unread").ts
    await chat.sees(await opened(there.link(message)), "that I do not work in")
    assert not [call for call in slack.api.calls if there.channel in str(call[1].get("channel"))]
