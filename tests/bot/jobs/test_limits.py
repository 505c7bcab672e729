import asyncio
from datetime import date

import pytest

from bot.domain.settings import Budget
from bot.jobs.budgets import period_of
from bot.wording.prompts import NO_TEXT
from tests.support.bot import filler, is_summary, sqlite_only
from tests.support.endpoint import Reply
from tests.support.waiting import until

PRICED = {"Small": {"id": "small", "context_window": 8192, "prices": {"input": 1000, "output": 1000}}}


@pytest.mark.parametrize(
    ("period", "today", "first", "following"),
    [
        ("day", "2026-12-31", "2026-12-31", "2027-01-01"),
        ("month", "2026-12-31", "2026-12-01", "2027-01-01"),
        ("month", "2028-02-29", "2028-02-01", "2028-03-01"),
        ("month", "2027-01-31", "2027-01-01", "2027-02-01"),
    ],
)
def test_a_budget_resets_with_the_calendar(period, today, first, following):
    budget = Budget(per="person", period=period, tokens=1)
    assert [str(day) for day in period_of(budget, date.fromisoformat(today))] == [first, following]


@pytest.mark.parametrize(
    ("budget", "name", "binds_bob"),
    [
        ({"per": "person", "period": "day", "tokens": 1000}, "Your daily budget", False),
        ({"per": "channel", "period": "month", "money": 1}, "This channel's monthly budget", True),
        ({"per": "overall", "period": "day", "tokens": 1000}, "The overall daily budget", True),
    ],
)
async def test_a_budget_warns_once_and_then_stops_what_spends(
    start, chat, endpoint, opened, talk, budget, name, binds_bob
):
    bot = await start(PRICED, limits={"budgets": [budget]})
    endpoint.script(
        *(Reply("Yes.", usage={"prompt_tokens": n, "completion_tokens": 1}) for n in (500, 320, 90, 90))
    )
    thread = await opened()
    for _ in range(3):
        await talk(thread, "More")

    for text in ("One more", "!retry", "!compact"):
        await chat.ask(thread, text, f"{name} is spent", "resets on 20")
    await chat.ask(thread, "!usage", "Small", "calls: 4", "$1.00", name)
    await chat.ask(thread, "!pin Still works", "Pinned")
    await bot.settled()
    assert len(endpoint.requests) == 4
    assert sum("has passed 80%" in shown.text for shown in chat.shown(thread)) == 1
    await chat.sees(await chat.start("Hi", by="bob"), "is spent" if binds_bob else "Answer")

    await bot.sql("UPDATE totals SET day = '2020-01-01'")
    assert "One more" in (await talk(thread, "!retry")).last


@sqlite_only
async def test_a_bare_mention_that_a_budget_refused_can_be_retried(start, chat, endpoint, opened, talk):
    bot = await start(limits={"budgets": [{"per": "person", "period": "day", "tokens": 1}]})
    thread = await opened()
    await chat.ask(thread, "", "is spent", mention=True)
    await bot.sql("UPDATE totals SET day = '2020-01-01'")
    await chat.ask(thread, "!retry")
    await bot.settled()
    assert endpoint.requests[-1].texts[1:] == ["Ann: Hello", "Answer 1.", f"Ann: {NO_TEXT}"]


async def test_a_budget_does_not_stop_the_compaction_of_an_admitted_turn(start, chat, endpoint, opened, talk):
    await start(PRICED, limits={"budgets": [{"per": "person", "period": "day", "tokens": 3000}]})
    thread = await opened(filler(2500))
    await talk(thread, filler(2500))
    assert [is_summary(request) for request in endpoint.requests] == [False, True, False]


async def test_the_rate_limit_counts_answers_for_each_person(start, chat, opened, talk):
    await start(limits={"requests_per_minute": 2})
    thread = await opened()
    await chat.ask(thread, "!context", "tokens")
    await talk(thread, "Second")
    await chat.ask(thread, "Third", "limit of 2 answers a minute")
    await opened(by="bob")


async def test_a_full_queue_refuses_at_once_and_one_person_cannot_take_every_turn(
    start, chat, endpoint, opened
):
    bot = await start(limits={"concurrent_turns": 4, "queue_per_conversation": 2, "queue_per_person": 6})
    hold = asyncio.Event()

    async def respond(request):
        return Reply(["Ye", "s."], hold=hold if "Ann" in request.last else None)

    endpoint.respond = respond
    threads = [await chat.start("Busy") for _ in range(5)]
    await chat.say(threads[0], "Waiting")
    await chat.ask(threads[0], "Too many", "This conversation has reached the limit of 2")
    await chat.ask(threads[4], "Too many", "You have reached the limit of 6")
    await until(lambda: len(endpoint.requests) == 2)

    await opened(by="bob")
    assert len(endpoint.requests) == 3
    hold.set()
    await bot.settled()
    assert len(endpoint.requests) == 7
