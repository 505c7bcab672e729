import pytest

from bot.domain.errors import Cause, ModelError
from tests.support.endpoint import Reply
from tests.support.endpoint_messages import block_events
from tests.support.endpoint_wire import delta
from tests.support.waiting import until

MUCH = "x" * 1000


def item(**fields):
    return {"type": "response.output_item.done", "item": fields}


ENDLESS = [
    ("chat", [delta(content=MUCH)], "of text"),
    ("chat", [delta(content=" " * 1000)], "of text"),
    ("chat", [delta(content=f"<think>{MUCH}")], "of text"),
    ("chat", [delta(reasoning=MUCH)], "of reasoning"),
    ("chat", [delta(reasoning_content=MUCH)], "of reasoning"),
    ("chat", [delta(content=[{"type": "thinking", "thinking": [{"text": MUCH}]}])], "of reasoning"),
    ("chat", [delta(reasoning_details=[{"type": "reasoning.text", "text": MUCH}])], "reasoning blocks"),
    ("chat", [delta(thinking_blocks=[{"data": MUCH}])], "reasoning blocks"),
    ("chat", [delta(tool_calls=[{"function": {"name": "f", "arguments": "{" + MUCH}}])], "of tool calls"),
    ("chat", [delta(tool_calls=[{"function": {"name": "f", "arguments": "{}"}}])], "1,000 tool calls"),
    ("chat", b"data: x", "without a whole event"),
    ("chat", f"data: {MUCH}\n".encode(), "without a whole event"),
    ("responses", [f": {MUCH}"], "without a whole event"),
    ("responses", [{"type": "response.output_text.delta", "delta": MUCH}], "of text"),
    ("responses", [{"type": "response.reasoning_text.delta", "delta": MUCH}], "of reasoning"),
    ("responses", [{"type": "response.function_call_arguments.delta", "delta": MUCH}], "of tool calls"),
    ("responses", [item(type="reasoning", encrypted_content=MUCH)], "reasoning blocks"),
    ("responses", [item(type="function_call", name="f")], "1,000 tool calls"),
    ("messages", [*block_events(0, {"type": "text"}, {"type": "text_delta", "text": MUCH})], "of text"),
    ("messages", [*block_events(0, {"type": "thinking"}, {"thinking": MUCH})], "of reasoning"),
    ("messages", [*block_events(0, {"type": "thinking"}, {"signature": MUCH})], "of blocks"),
    ("messages", [*block_events(0, {"type": "redacted_thinking", "data": MUCH})], "of blocks"),
    ("messages", [*block_events(0, {"type": "tool_use"}, {"partial_json": MUCH * 9})], "of tool calls"),
    ("messages", [*block_events(0, {"type": "tool_use"})], "1,000 tool calls"),
]


@pytest.mark.parametrize(("api", "endless", "limit"), ENDLESS, ids=range(len(ENDLESS)))
async def test_an_endless_stream_is_closed_and_not_tried_again(ask, endpoint, api, endless, limit):
    endpoint.script(Reply(endless=endless))
    with pytest.raises(ModelError) as raised:
        await ask(api=api, on_text=len)
    assert raised.value.cause is Cause.RUNAWAY
    assert limit in raised.value.detail
    [request] = endpoint.requests
    await until(lambda: request.closed)


@pytest.mark.parametrize("limit", ["STREAM_EVENTS", "STREAM_BYTES"])
async def test_events_that_say_nothing_have_a_limit_too(ask, endpoint, monkeypatch, limit):
    monkeypatch.setattr(f"adapters.llm.events.{limit}", 5000)
    endpoint.script(Reply(endless=[delta()]))
    with pytest.raises(ModelError) as raised:
        await ask()
    assert "over 5,000" in raised.value.detail


async def test_the_text_handed_over_grows_no_faster_than_the_answer(ask, endpoint):
    lengths = []
    endpoint.script(Reply(events=[*[delta(content="x" * 100)] * 10_000, delta("stop")]))
    assert len((await ask(on_text=lambda text: lengths.append(len(text)))).text) == 1_000_000
    assert sum(lengths) < 300 * 1_000_000
