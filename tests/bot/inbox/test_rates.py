"""No way of asking escapes `requests_per_minute`, and no flood makes the bot post without bound."""

import asyncio
import time

import pytest

from bot.domain.events import Message, Person, Place
from bot.domain.settings import Settings
from bot.inbox.receiver import EventReceiver
from storage.store import SqlStore
from tests.support.contexts import model
from tests.support.endpoint import Reply
from tests.support.slack.records import ANN
from tests.support.waiting import poll, until


def count(chat, thread, text):
    return sum(text in shown.text for shown in chat.shown(thread))


async def test_questions_that_looked_overheard_are_counted(start, chat, endpoint, opened):
    bot = await start(limits={"requests_per_minute": 2})
    thread, hold = await opened(by="bob"), asyncio.Event()
    endpoint.script(Reply(["Bu", "sy."], hold=hold))
    await chat.say(thread, "Keep busy", by="bob")
    for number in range(5):
        await chat.say(thread, "!new")
        await chat.say(thread, f"Question {number}")
    hold.set()
    await bot.settled()
    assert [request.last for request in endpoint.requests[2:]] == ["Ann: Question 0", "Ann: Question 1"]
    assert count(chat, thread, "limit of 2 answers a minute") == 3


async def test_a_retry_button_is_counted(start, chat, endpoint):
    await start(limits={"requests_per_minute": 2})
    endpoint.script(*[Reply(status=401, error="Wrong key")] * 3)
    thread = await chat.start("Go")
    for seen in range(2):
        await chat.press(await chat.sees(thread, "key", after=seen), "Retry")
    await chat.sees(thread, "limit of 2 answers a minute")
    assert len(endpoint.requests) == 2


async def ask_at(bot, chat, ages):
    """Questions in threads of their own, which say that they were sent so many seconds ago."""
    settings = Settings(models=[model()], limits={"requests_per_minute": 2})
    receiver, threads = EventReceiver(settings, SqlStore(bot.database)), []
    for number, age in enumerate(ages):
        threads.append(await chat.say(None, "Not for the bot"))
        place = Place("slack", chat.channel, threads[-1])
        message = Message(f"dated {number}", place, Person(ANN, "Ann"), "Hi", time.time() - age, True)
        await receiver.receive(message)
    return threads


@pytest.mark.parametrize("ages", [(0, 2, 4, 6), (-100, -200, -300, -400)], ids=["backward", "future"])
async def test_a_messages_own_time_gains_it_nothing(start, chat, endpoint, ages):
    bot = await start(limits={"requests_per_minute": 2})
    threads = await ask_at(bot, chat, ages)
    await bot.settled()
    assert [count(chat, thread, "limit of 2") for thread in threads] == [0, 0, 1, 1]


async def test_old_questions_are_not_refused_but_wait_for_the_rate(start, chat, endpoint):
    bot = await start(limits={"requests_per_minute": 2})
    threads = await ask_at(bot, chat, (4000, 3000, 2000, 1000))
    waiting = "SELECT id FROM inbox WHERE received_at > :now"
    await poll(lambda: bot.sql(waiting, now=time.time()), lambda jobs: len(jobs) >= 2)
    await until(lambda: sum(count(chat, thread, "Noted.") for thread in threads) == 2)
    assert len(endpoint.requests) == 2
    assert sum(count(chat, thread, "limit") for thread in threads) == 0


@pytest.mark.parametrize("flood", ["!clear", "!stop", "Question"])
async def test_a_flood_gets_a_few_replies_and_stop_still_works(start, chat, endpoint, opened, flood):
    bot = await start(limits={"requests_per_minute": 2})
    thread = await opened()
    endpoint.script(Reply(["Wor", "king"], hold=asyncio.Event()))
    running = await chat.start("Go")
    for _ in range(30):
        await chat.say(thread, flood)
    await chat.sees(thread, "limit of 20 commands and refusals")
    await chat.say(running, "!stop")
    await chat.sees(running, "Stopped.")
    await bot.settled()
    assert len(chat.shown(thread)) == 1 + 20 + 1
    await chat.ask(thread, "!clear", "screen", by="bob")


async def test_without_a_rate_commands_have_no_limit(start, chat, opened):
    bot = await start()
    thread = await opened()
    for _ in range(25):
        await chat.say(thread, "!clear")
    await bot.settled()
    assert count(chat, thread, "screen") == 25
