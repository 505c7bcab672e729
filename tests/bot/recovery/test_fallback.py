"""Another model answers while the thread's own is down, or when !retry names it."""

import asyncio

import pytest

from longthread.demo.processes import free_port
from tests.support.bot import MODELS, filler, is_summary, sqlite_only
from tests.support.endpoint import Reply

AT_ONCE = {"Retry-After": "0"}
DOWN = Reply(status=503, headers=AT_ONCE)


def with_fallback(**keys):
    return MODELS | {"Large": MODELS["Large"] | {"fallback": "small"} | keys}


def asked(endpoint):
    models = [request.model for request in endpoint.requests]
    endpoint.requests.clear()
    return models


@pytest.mark.parametrize("fault", [DOWN, Reply(status=429, headers=AT_ONCE)])
async def test_the_fallback_answers_until_the_model_is_back(start, chat, endpoint, opened, talk, fault):
    await start(with_fallback())
    thread = await opened()
    endpoint.down["large"] = fault

    await chat.ask(thread, "One", "Large is not available, so Small answered.", "Small · ↑")
    assert asked(endpoint) == ["large"] * 4 + ["small"]
    assert "Hello" in (await talk(thread, "Two")).text
    assert asked(endpoint) == ["large", "small"]

    endpoint.down.clear()
    assert "not available" not in (await chat.ask(thread, "Three", "Large · ↑")).text


@sqlite_only
async def test_a_model_that_hangs_is_not_waited_for_again(start, chat, endpoint, opened, talk):
    await start(with_fallback(timeout_seconds=0.5))
    endpoint.down["large"] = Reply(hold=asyncio.Event())
    await opened()
    asked(endpoint)
    await opened(by="bob")
    assert asked(endpoint) == ["small"]


@sqlite_only
async def test_a_chain_is_followed_and_its_last_failure_is_shown(start, chat, endpoint, talk):
    gone = {"id": "gone", "context_window": 8192, "base_url": f"http://127.0.0.1:{free_port()}/v1"}
    await start({"Gone": gone | {"fallback": "Large"}} | with_fallback())
    endpoint.down = {"large": DOWN, "small": DOWN}
    card = await chat.sees(await chat.start("Hi"), "server of Small reported", "Gone is not available")
    assert card.buttons == ("Retry",)


@sqlite_only
@pytest.mark.parametrize(("models", "fault"), [(MODELS, DOWN), (with_fallback(), Reply(status=401))])
async def test_nothing_else_goes_to_another_model(start, chat, endpoint, models, fault):
    await start(models)
    endpoint.down["large"] = fault
    assert (await chat.sees(await chat.start("Hi"), "Large")).buttons == ("Retry",)
    assert set(asked(endpoint)) == {"large"}


@sqlite_only
async def test_a_smaller_fallback_writes_its_own_summary(start, chat, endpoint, opened, talk):
    await start(with_fallback())
    thread = await opened(filler(9000))
    endpoint.down["large"] = DOWN
    request = await talk(thread, "Well?")
    assert (request.model, "They talked." in request.text) == ("small", True)
    assert {each.model for each in endpoint.requests if is_summary(each)} == {"small"}
    endpoint.down.clear()
    assert (await talk(thread, "Back?")).model == "large"


@sqlite_only
async def test_a_question_too_large_for_the_fallback_is_kept(start, chat, endpoint, opened, talk):
    await start(with_fallback())
    thread = await opened()
    endpoint.down["large"] = DOWN
    card = await chat.ask(thread, filler(5000, "Huge"), "too large for Small", "Large is not available")
    endpoint.down.clear()
    await chat.press(card, "Retry")
    await chat.sees(thread, "Large · ↑", after=2)
    assert "Huge" in endpoint.requests[-1].last


@sqlite_only
async def test_compact_works_while_the_model_is_down(start, chat, endpoint, opened, talk):
    await start(with_fallback())
    thread = await opened(filler(600))
    await talk(thread, "Fine")
    endpoint.down["large"] = DOWN
    await chat.ask(thread, "!compact", "Conversation checkpoint")
    assert endpoint.requests[-1].model == "small"


async def test_retry_with_a_name_uses_that_model_once(start, chat, endpoint, opened, talk):
    await start()
    thread = await opened()
    await chat.ask(thread, "!retry gigantic", "gigantic", "Large, Small")
    request = await talk(thread, "!retry  SMALL")
    assert (request.model, request.texts[1:]) == ("small", ["Ann: Hello"])
    request = await talk(thread, "Next")
    assert (request.model, request.texts[1:]) == ("large", ["Ann: Hello", "Answer 2.", "Ann: Next"])
