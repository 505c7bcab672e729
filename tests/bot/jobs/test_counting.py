import asyncio

import pytest

from bot.domain.llm import Usage
from bot.domain.settings import Prices
from bot.domain.usage import cost_of
from tests.support.bot import filler, sqlite_only
from tests.support.endpoint import Call, Reply
from tests.support.waiting import until

LARGE = {"id": "large", "context_window": 128_000}
CALLS = "SELECT input, output, estimated FROM calls ORDER BY id"


def using(tokens, text="Yes.", **more):
    return Reply(text, usage={"prompt_tokens": tokens - 1, "completion_tokens": 1}, **more)


def budget(tokens):
    return {"budgets": [{"per": "overall", "period": "day", "tokens": tokens}]}


@pytest.mark.parametrize(
    ("usage", "prices", "cost"),
    [
        (Usage(100, 10, 50, 30), Prices(input=4, output=20, cached=1, cache_write=5), 80 + 200 + 50 + 150),
        (Usage(100, 10, 50, 30), Prices(input=4, output=20), 400 + 200),
        (Usage(100, 10, cost=0.5), Prices(input=4, output=20), 500_000),
        (Usage(100, 10, cost=0), Prices(input=4, output=20), 0),
        (Usage(100, 10, cost=0.5), None, 500_000),
        (Usage(100, 10), None, 0),
    ],
)
def test_a_call_is_priced_by_its_parts_unless_the_provider_states_the_cost(usage, prices, cost):
    assert cost_of(usage, prices) * 1e6 == pytest.approx(cost)


@sqlite_only
async def test_each_served_try_is_recorded_and_no_refused_one(start, chat, endpoint):
    bot = await start({"Large": LARGE, "Hasty": LARGE | {"timeout_seconds": 0.5}})
    endpoint.script(Reply(status=503, headers={"Retry-After": "0"}), Reply(reasoning=filler(400), cut=True))
    thread = await chat.start(filler(2000))
    await chat.sees(thread, "Noted.", "↑~")
    size = pytest.approx(endpoint.requests[0].tokens, rel=0.05)
    assert await bot.sql(CALLS) == [(size, pytest.approx(400, rel=0.05), True), (size, 2, False)]

    async def silent(_):
        await asyncio.Event().wait()

    endpoint.script(Reply(status=401))
    endpoint.respond = silent
    await chat.ask(thread, "Refused", "API key")
    await chat.say(thread, "Stopped before any header")
    await until(lambda: len(endpoint.requests) == 5)
    await chat.ask(thread, "!stop", "Stopped.")
    await chat.ask(thread, "!retry hasty", "Hasty")
    await bot.settled()
    assert (await bot.sql(CALLS))[2:] == [(size, 0, True)] * 2
    assert await bot.sql("SELECT key FROM open_calls") == []


async def test_a_call_whose_lease_is_lost_is_recorded_once(start, chat, endpoint):
    bot = await start()
    endpoint.script(Reply([filler(100), "never"], hold=asyncio.Event()))
    thread = await chat.start(filler(1000))
    await chat.sees(thread, "and the")
    await bot.sql("UPDATE leases SET epoch = epoch + 1, expires_at = 0")
    await chat.sees(thread, "Noted.")
    await until(lambda: endpoint.requests[0].closed)
    await bot.settled()
    assert [(tokens > 1000, estimated) for tokens, _, estimated in await bot.sql(CALLS)] == [(1, 1), (1, 0)]


async def test_a_call_under_way_at_a_crash_is_recorded_with_its_output(launch, chat, endpoint):
    bot = await launch(limits={"lease_seconds": 10})  # output is noted at each renewal
    endpoint.script(Reply([filler(500), "never"], hold=asyncio.Event()))
    thread = await chat.start(filler(1000))
    await bot.stores("SELECT key FROM open_calls WHERE output > 0")
    await bot.kill()
    await bot.start()
    await chat.sees(thread, "Noted.", "↑~")
    size = pytest.approx(endpoint.requests[0].tokens, rel=0.05)
    assert await bot.sql(CALLS) == [(size, pytest.approx(500, rel=0.05), True), (size, 2, False)]


async def test_questions_at_once_pass_a_budget_by_one_answer(start, chat, endpoint):
    bot = await start({"Large": LARGE | {"max_output_tokens": 1000}}, limits=budget(3500))
    hold = asyncio.Event()

    async def respond(_):
        return using(1000, ["Ye", "s."], hold=hold)

    endpoint.respond = respond
    threads = await asyncio.gather(*(chat.start("Hi") for _ in range(12)))
    await bot.stores("SELECT count(*) FROM entries HAVING count(*) = 12")
    hold.set()
    await bot.settled()
    assert await bot.sql("SELECT count(*) FROM calls") == [(len(endpoint.requests),)] == [(4,)]
    firsts = [chat.shown(thread)[0] for thread in threads]
    assert sum("is spent" in shown.text and len(shown.buttons) == 1 for shown in firsts) == 8
    assert not any(
        "80%" in shown.text for thread in threads for shown in chat.shown(thread) if "4,000" in shown.text
    )


async def test_a_question_waits_for_a_reservation_until_it_ends_or_lapses(start, chat, endpoint):
    bot = await start(limits=budget(5000))
    endpoint.script(Reply(["Ye", "s."], hold=(hold := asyncio.Event())))
    await chat.sees(await chat.start("First"), "Ye")
    stopped, patient = await chat.start("Second"), await chat.start("Third")
    await bot.stores("SELECT count(*) FROM entries HAVING count(*) = 3")
    await chat.ask(stopped, "!stop", "Stopped.")
    assert len(endpoint.requests) == 1
    await bot.sql("UPDATE open_calls SET epoch = 0")  # as if its replica had died
    await chat.sees(patient, "Noted.")
    hold.set()
    await bot.settled()
    assert len(await bot.sql(CALLS)) == 2


@sqlite_only
async def test_only_the_turn_that_passes_a_budget_finishes_and_without_tools(start, chat, endpoint):
    bot = await start({"Large": LARGE | {"tools": True}}, limits=budget(2500))

    async def respond(request):
        if request.body.get("tool_choice") == "none":
            return using(1000, "Done.")
        return using(1000, "", calls=[Call("recall", {"query": "code"})])

    endpoint.respond = respond
    threads = await asyncio.gather(*(chat.start("Look") for _ in range(6)))
    await bot.settled()
    assert [request.body.get("tool_choice") == "none" for request in endpoint.requests] == [0, 0, 0, 1]
    assert sum("Done." in shown.text for thread in threads for shown in chat.shown(thread)) == 1


@sqlite_only
async def test_money_is_shown_and_embeddings_cost_without_distorting_the_line(start, chat, endpoint, talk):
    models = {
        "Large": LARGE | {"prices": {"input": 100, "output": 0, "cached": 0}},
        "Dear": LARGE | {"prices": {"input": 1000, "output": 0}},
    }
    bot = await start(models, recall={"embedding_model": "embedder", "embedding_price": 1000})
    usage = {"prompt_tokens": 2000, "completion_tokens": 5, "prompt_tokens_details": {"cached_tokens": 1000}}
    endpoint.script(*[Reply("Yes.", usage=usage)] * 4)
    thread = await chat.start(filler(1000, "The password is swordfish."))
    assert (await chat.sees(thread, "ctx")).text.endswith("% · $0.10")
    await chat.ask(thread, "!model", "next turn ~$0.10", "next turn ~$1.1")
    await talk(thread, "More")
    await chat.ask(thread, "!compact")
    await bot.settled()
    answer = await chat.ask(thread, "What is the password?", "↑8.0k ↓20 · 50.0% cached")

    sent = sum(len(text) for request in endpoint.embedding_requests for text in request.body["input"]) / 4
    ((calls, tokens),) = await bot.sql("SELECT sum(calls), sum(input) FROM totals WHERE model = 'embedder'")
    assert (calls, tokens) == (len(endpoint.embedding_requests), pytest.approx(sent, rel=0.01))
    assert answer.text.endswith(f" · ~${0.4 + tokens / 1000:.2f}")


@sqlite_only
async def test_the_next_turn_is_cheap_only_while_the_cache_lives(start, chat, endpoint):
    endpoint.caches["large"] = "anthropic"
    prices = {"input": 100, "output": 0, "cached": 10, "cache_write": 200}
    bot = await start({"Large": LARGE | {"cache": "anthropic", "prices": prices}})
    thread = await chat.start(filler(10_000))
    await chat.sees(thread, "ctx")
    await chat.ask(thread, "!model", "next turn ~$0.1")
    await bot.sql("UPDATE entries SET at = at - 301")
    await chat.ask(thread, "!model", "next turn ~$2.0")
