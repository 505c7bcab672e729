"""A thread against each kind of cache, and against endpoints that refuse the marks."""

import pytest

from tests.support.bot import filler, is_summary, sqlite_only
from tests.support.documents import image
from tests.support.endpoint import Call, Reply
from tests.support.hidden_rules import VAGUE, HiddenRules

pytestmark = sqlite_only
LOOKUP = Call("recall", {"query": "code"})


@pytest.fixture
def cached_by(start, endpoint):
    async def begin(cache, api="chat", **settings):
        endpoint.caches["large"] = cache
        keys = {"id": "large", "context_window": 128_000, "tools": True, "multimodal": True}
        await start({"Large": keys | {"cache": cache, "api": api}}, **settings)

    return begin


@pytest.fixture
def turn(chat, endpoint):
    """Says something, and returns the requests that came of it."""

    async def say(thread, text, part=" · ctx ", **how):
        before = len(endpoint.requests)
        await chat.ask(thread, text, part, mention=True, **how)
        return endpoint.requests[before:]

    return say


@pytest.mark.parametrize(
    ("cache", "api"),
    [("openai", "chat"), ("openai", "responses"), ("anthropic", "chat"), ("anthropic", "messages")],
)
async def test_each_request_reads_what_the_one_before_wrote(cached_by, endpoint, opened, turn, cache, api):
    await cached_by(cache, api)
    thread = await opened(f"The code is 4711. {filler(1500)}")
    await turn(thread, "Fine")
    [summary] = await turn(thread, "!compact", "checkpoint")
    assert summary.cached == endpoint.requests[0].cache_write > 1500
    assert (summary.body["tools"], summary.body.get("tool_choice")) == (
        endpoint.requests[0].body["tools"],
        None,
    )

    *_, first = await turn(thread, f"Which code? {filler(1500)}", file=("a.png", "image/png", image(9, 9)))
    assert "4711" in first.last
    question = first.cached + first.cache_write
    assert 1500 < question < first.tokens  # the excerpts are not written

    endpoint.script(*[Reply(calls=[LOOKUP] * 12)] * 2)  # each step has more blocks than Anthropic looks back
    asked, *steps = await turn(thread, "And the code again?")
    assert asked.cached == question
    assert [step.cached for step in steps] == [asked.cached + asked.cache_write, steps[0].tokens]

    [after] = await turn(thread, "Thanks for the code")
    assert after.cached >= asked.cached + asked.cache_write
    assert endpoint.refusals == []


async def test_thinking_that_no_longer_matches_its_prefix_blames_no_message(
    cached_by, endpoint, opened, turn
):
    await cached_by("anthropic", "messages")
    thread = await opened(f"The code is 4711. {filler(500)}")
    await turn(thread, "Fine")
    await turn(thread, "!compact", "checkpoint")
    endpoint.script(Reply(calls=[LOOKUP], reasoning="Hm"))
    assert [request.refused for request in await turn(thread, "Which code?")] == [None, None]
    await turn(thread, "Thanks")  # the excerpts before that thinking are gone
    [request] = await turn(thread, "Bye")
    assert request.marks
    assert all(part in request.text for part in ("Which code?", "Thanks", "4711"))


@pytest.mark.parametrize(("cache", "error"), [("openai", VAGUE[1]), ("anthropic", VAGUE[5])])
async def test_refused_marks_are_left_off_from_then_on(cached_by, endpoint, opened, turn, cache, error):
    await cached_by(cache)
    endpoint.rules["large"] = HiddenRules(marks=True, error=error)
    thread = await opened("Hello")
    assert [bool(request.marks) for request in endpoint.requests] == [True, False]
    [request] = await turn(thread, "Again")
    assert (request.marks, "Hello" in request.text) == ([], True)


async def test_marks_and_a_message_that_are_refused_at_once_are_told_apart(cached_by, endpoint, opened, turn):
    await cached_by("anthropic")
    thread = await opened("Hello")
    await turn(thread, "Poison")
    endpoint.rules["large"] = HiddenRules(marks=True, word="Poison")
    assert len(await turn(thread, "Next")) <= 6
    await turn(thread, "Again")
    await turn(thread, "Once more")
    [request] = await turn(thread, "Plain")
    assert (request.marks, "Poison" in request.text) == ([], False)
    assert all(part in request.text for part in ("Hello", "Next", "Again"))


async def test_neither_chance_nor_a_refused_message_costs_the_marks(cached_by, endpoint, opened, turn):
    await cached_by("anthropic")
    thread = await opened()
    endpoint.script(Reply(status=400, error="Bad request."))
    assert [bool(request.marks) for request in await turn(thread, "Chance")] == [True, False]
    for number in range(6):
        await turn(thread, f"Old {number}")
    endpoint.rules["large"] = HiddenRules(word="Old 3")
    assert len(await turn(thread, "Next")) == 6
    [request] = await turn(thread, "Plain")
    assert (bool(request.marks), "Next" in request.text) == (True, True)


@pytest.mark.parametrize("api", ["chat", "messages"])
async def test_a_model_that_calls_a_tool_when_text_is_due_is_asked_without_tools(
    cached_by, chat, endpoint, opened, turn, api
):
    async def respond(request):  # it ignores `tool_choice`, as some servers do
        if request.tools:
            return Reply("Let me look.", calls=[LOOKUP])
        return "They talked." if is_summary(request) else "Done."

    await cached_by("anthropic", api, limits={"tool_steps": 1})
    thread = await opened(filler(500))
    endpoint.respond = respond
    answers, summaries = await turn(thread, "Look", "Done."), await turn(thread, "!compact", "checkpoint")
    assert [bool(request.tools) for request in answers + summaries] == [True, True, False, True, False]
    assert answers[-1].text.count("[Output of the tool recall") == 1  # only the first step's has run
    await turn(thread, "!summary", "They talked.")
    assert endpoint.refusals == []
