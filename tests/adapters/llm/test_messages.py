"""What is particular to Anthropic's API. What all three share is tested with the `api` fixture."""

from functools import partial

import pytest

from adapters.llm.checks import check_model
from bot.domain.errors import Cause, ModelError, Overflow
from bot.domain.llm import ChatMessage, Image, ToolCall, ToolSpec, Usage
from bot.domain.settings import Model
from tests.support.endpoint import Reply
from tests.support.endpoint_messages import block_events, error_body, event, signature

TOOLS = (ToolSpec("look", "Looks.", {"anyOf": [{"required": ["at"]}]}),)
QUESTION = ChatMessage("user", "Go")
BUDGET = {"thinking": {"type": "enabled", "budget_tokens": 1024}}


@pytest.fixture
def claude(ask):
    return partial(ask, api="messages", offered_tools=TOOLS)


def step(call_id, provider_state=None):
    called = ChatMessage(
        "assistant", "", calls=(ToolCall(call_id, "look", "{}"),), provider_state=provider_state
    )
    return called, ChatMessage("tool", "", call_id=call_id)


async def test_the_key_an_image_and_the_required_cap(claude, endpoint):
    endpoint.key = "sesame"
    await claude(ChatMessage("user", "", images=(Image("image/png", b"PNG"),)), api_key="sesame")
    await claude(api_key="sesame", id="small", context_window="8k")
    first, second = endpoint.requests
    assert "authorization" not in map(str.lower, first.headers)
    assert [block["source"]["data"] for block in first.body["messages"][0]["content"]] == ["UE5H"]
    assert (first.body["max_tokens"], second.body["max_tokens"]) == (16_000, 2000)


@pytest.mark.parametrize(
    ("settings", "thinking", "effort"),
    [
        ({}, None, None),
        ({"level": "minimal"}, {"type": "adaptive"}, {"effort": "low"}),
        ({"level": "high", "extra_body": BUDGET}, {"type": "adaptive"}, {"effort": "high"}),
        ({"level": "high", "efforts": {"high": BUDGET}}, BUDGET["thinking"], None),
    ],
)
async def test_effort(claude, endpoint, settings, thinking, effort):
    await claude(**settings)
    [request] = endpoint.requests
    assert (request.body.get("thinking"), request.body.get("output_config")) == (thinking, effort)


async def test_thinking_goes_back_unchanged_and_in_its_place(claude, endpoint):
    signed = signature("Hm, 嗯", [{"content": "Go"}])
    blocks = [
        ({"type": "redacted_thinking", "data": "sealed"},),
        ({"type": "text", "text": ""}, {"type": "text_delta", "text": "Looking"}),
        ({"type": "thinking"}, {"thinking": "Hm, "}, {"thinking": "嗯"}, {"signature": signed}),
        ({"type": "tool_use", "id": "c1", "name": "look", "input": {}}, {"partial_json": '{"at": 1}'}),
    ]
    events = [each for index, block in enumerate(blocks) for each in block_events(index, *block)]
    endpoint.script(Reply(events=[*events, event("message_delta", delta={"stop_reason": "tool_use"})]))
    first = await claude(QUESTION, extra_body=BUDGET)
    said = ChatMessage("assistant", first.text, calls=first.calls, provider_state=first.provider_state)
    await claude(QUESTION, said, ChatMessage("tool", "Seen", call_id="c1"), extra_body=BUDGET)
    assert (first.reasoned, endpoint.requests[1].body["thinking"]) == (True, BUDGET["thinking"])
    assert endpoint.requests[1].body["messages"][1]["content"] == [
        {"type": "redacted_thinking", "data": "sealed"},
        {"type": "text", "text": "Looking"},
        {"type": "thinking", "thinking": "Hm, 嗯", "signature": signed},
        {"type": "tool_use", "id": "c1", "name": "look", "input": {"at": 1}},
    ]


async def test_a_tool_loop_that_began_elsewhere_goes_on(claude):
    steps = (*step("functions.look:0"), *step("functions.look:0"))
    assert (await claude(QUESTION, *steps, extra_body=BUDGET)).text == "Noted."


async def test_state_that_was_stored_under_another_api_is_not_sent(ask, api, endpoint):
    states = {
        "chat": {"message": {"reasoning_content": "foreign"}, "calls": {}},
        "responses": {"reasoning": [], "message": {"phase": "foreign"}},
        "messages": {"blocks": [{"type": "redacted_thinking", "data": "foreign"}]},
    }
    for state in (state for owner, state in states.items() if owner != api):
        said = ChatMessage("assistant", "Hm", provider_state=state)
        await ask(QUESTION, said, QUESTION, api=api)
        assert "foreign" not in str(endpoint.requests[-1].body)


async def test_the_input_includes_what_was_read_from_the_cache_and_written_to_it(claude, endpoint):
    usage = {"input_tokens": 5, "cache_read_input_tokens": 900, "cache_creation_input_tokens": 95}
    whole = {"type": "message", "content": [{"type": "text", "text": "Hi"}], "stop_reason": "end_turn"}
    endpoint.script(Reply(error=whole | {"usage": usage | {"output_tokens": 7}}))
    assert (await claude()).usage == Usage(1000, 7, 900, 95)


@pytest.mark.parametrize("reason", ["max_tokens", "model_context_window_exceeded", "pause_turn", "refusal"])
async def test_an_unfinished_answer_is_marked(claude, endpoint, reason):
    endpoint.script(Reply("Part", finish=reason))
    completion = await claude()
    assert (completion.text, completion.cut_off) == ("Part", True)


def in_stream(status):
    return Reply(events=[event("error", error=error_body(status, "No.")["error"])])


@pytest.mark.parametrize(
    ("reply", "kind", "cause"),
    [
        (Reply(status=529, error=error_body(529, "Overloaded")), "TransientError", Cause.SERVER),
        (
            Reply(status=413, error=error_body(413, "Request exceeds the maximum size")),
            "Rejected",
            Cause.REJECTED,
        ),
        (
            Reply(status=400, error=error_body(400, "Your credit balance is too low")),
            "NoCredit",
            Cause.REJECTED,
        ),
        (Reply(finish="refusal"), "Rejected", Cause.REJECTED),
        (in_stream(529), "TransientError", Cause.SERVER),
        (in_stream(429), "TransientError", Cause.BUSY),
        (in_stream(401), "ModelError", Cause.KEY),
    ],
)
async def test_errors(claude, endpoint, reply, kind, cause):
    endpoint.down["large"] = reply
    with pytest.raises(ModelError) as raised:
        await claude()
    assert (type(raised.value).__name__, raised.value.cause) == (kind, cause)


@pytest.mark.parametrize("words", [7000, 9000])
async def test_an_overflow_tells_the_sizes_with_or_without_the_cap(claude, endpoint, words):
    with pytest.raises(Overflow) as raised:
        await claude(ChatMessage("user", "abc " * words), id="small", context_window=8192)
    assert (raised.value.tokens, raised.value.window) == (endpoint.requests[0].tokens, 8192)


async def test_the_doctor(endpoint):
    endpoint.key, endpoint.windows["claude-a"] = "sesame", 128_000
    endpoint.pages = {"/v1/models": {"data": [{"id": "claude-a", "max_input_tokens": 4096}]}}

    async def last_finding(**keys):
        usual = {"id": "claude-a", "base_url": endpoint.url, "context_window": 8192, "api_key": "sesame"}
        finding = (await check_model(Model(**usual | {"api": "messages", "cache": "anthropic"} | keys)))[-1]
        return finding.remedy or finding.text

    assert "Set context_window = 4096" in await last_finding()
    assert "such as claude-a" in await last_finding(id="claude-b")
    assert "Add /v1" in await last_finding(base_url=endpoint.url.removesuffix("/v1"))
    assert "Remove /messages" in await last_finding(base_url=f"{endpoint.url}/messages")
    assert 'Set cache = "anthropic"' in await last_finding(cache="prefix")
    assert "set cache to the kind" in await last_finding(cache="openai")
