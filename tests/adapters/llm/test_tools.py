import pytest

from bot.domain.errors import Cause, ModelError
from bot.domain.llm import ChatMessage, ToolCall, ToolSpec
from tests.support.endpoint import Call, Reply
from tests.support.endpoint_wire import delta

TOOLS = (ToolSpec("look", "Looks.", {"type": "object"}),)
QUESTION = ChatMessage("user", "Go")
BY_ANOTHER_MODEL = (
    QUESTION,
    ChatMessage("assistant", "Earlier"),
    QUESTION,
    ChatMessage("assistant", "", calls=(ToolCall("c1", "look", "{}"),)),
    ChatMessage("tool", "Seen", call_id="c1"),
)


async def test_parallel_calls_go_round_even_with_broken_arguments(ask, api, endpoint):
    endpoint.script(Reply("Looking", calls=[Call("look", {"at": "a"}, "c1"), Call("look", '{"at": ', "c2")]))
    first = await ask(api=api, offered_tools=TOOLS)
    assert first.calls == (ToolCall("c1", "look", '{"at": "a"}'), ToolCall("c2", "look", '{"at": '))
    results = [ChatMessage("tool", "Seen", call_id=call.id) for call in first.calls]
    written = ChatMessage("assistant", first.text, calls=first.calls)
    await ask(QUESTION, written, *results, api=api, offered_tools=TOOLS, may_call=False)
    second = endpoint.requests[1]
    none = {"type": "none"} if api == "messages" else "none"
    assert (second.tools, second.body["tool_choice"]) == (["look"], none)
    assert [call["function"]["arguments"] for call in second.messages[1]["tool_calls"]] == [
        '{"at": "a"}',
        "{}",
    ]


def piece(arguments="", name=None, **fields):
    return delta(tool_calls=[{**fields, "function": {"name": name, "arguments": arguments}}])


A, B = '{"a": 1}', '{"b": 2}'
STREAMS = {
    "interleaved": [
        piece(A[:3], "look", index=0, id="1"),
        piece(B[:3], "look", index=1, id="2"),
        piece(A[3:], index=0),
        piece(B[3:], index=1),
    ],
    "one index for all": [piece(A, "look", index=0, id="1"), piece(B, "look", index=0, id="2")],
    "no index and no id": [piece(A, "look"), piece(B, "look")],
    "one id for all": [piece(A, "look", index=0, id="1"), piece(B, "look", index=1, id="1")],
    "the name in each piece": [
        piece(A[:3], "look", index=0),
        piece(A[3:], "look", index=0),
        piece(B, "look", index=1),
    ],
    "arguments as objects": [piece({"a": 1}, "look", index=0), piece({"b": 2}, "look", index=1)],
}


@pytest.mark.parametrize("events", STREAMS.values(), ids=STREAMS)
async def test_ways_of_streaming_two_calls(ask, endpoint, events):
    endpoint.script(Reply(events=[*events, delta("stop")]))
    calls = (await ask(offered_tools=TOOLS)).calls
    assert [(call.name, call.arguments) for call in calls] == [("look", A), ("look", B)]
    assert len({call.id for call in calls} - {""}) == 2


async def test_encrypted_reasoning_goes_back_before_its_call(ask, endpoint):
    endpoint.script(Reply(calls=[Call("look", id="c1")], reasoning="sealed"))
    first = await ask(api="responses", offered_tools=TOOLS)
    written = ChatMessage("assistant", "", calls=first.calls, provider_state=first.provider_state)
    await ask(
        QUESTION, written, ChatMessage("tool", "Seen", call_id="c1"), api="responses", offered_tools=TOOLS
    )
    assert endpoint.requests[1].body["input"][1:] == [
        {"type": "reasoning", "summary": [], "encrypted_content": "sealed"},
        {"type": "function_call", "call_id": "c1", "name": "look", "arguments": "{}"},
        {"type": "function_call_output", "call_id": "c1", "output": "Seen"},
    ]


async def test_reasoning_is_not_kept_outside_a_tool_loop(ask, api, endpoint):
    endpoint.script(Reply("Hi", reasoning="Hm"))
    assert (await ask(api=api, offered_tools=TOOLS)).provider_state is None


async def test_a_demand_for_reasoning_is_learned_once_and_for_that_model_alone(ask, endpoint):
    endpoint.needs_reasoning.add("large")
    for model in ("large", "large", "small"):
        await ask(*BY_ANOTHER_MODEL, offered_tools=TOOLS, id=model, level="high")
    assert [bool(request.refused) for request in endpoint.requests] == [True, False, False, False]
    assert "reasoning_content" not in str(endpoint.requests[-1].body)


async def test_a_demand_for_signatures_is_met_and_cannot_loop(ask, endpoint):
    refusal = Reply(
        status=400, error=[{"error": {"message": "Function call is missing a thought_signature."}}]
    )
    endpoint.script(*[refusal] * 3)
    with pytest.raises(ModelError) as caught:
        await ask(*BY_ANOTHER_MODEL, offered_tools=TOOLS)
    [_, second] = endpoint.requests
    assert second.messages[3]["tool_calls"][0]["extra_content"]["google"]["thought_signature"]
    assert caught.value.cause is Cause.REJECTED


async def test_a_model_that_does_not_reason_is_asked_for_its_reasoning_only_once(ask, endpoint):
    endpoint.script(Reply(status=400, error="Encrypted content is not supported with this model."))
    for _ in range(2):
        assert (await ask(api="responses", offered_tools=TOOLS)).text == "Noted."
    assert ["include" in request.body for request in endpoint.requests] == [True, False, False]


async def test_words_before_a_call_go_back_with_their_phase(ask, endpoint):
    output = [
        {"type": "message", "phase": "commentary", "content": [{"type": "output_text", "text": "Looking"}]},
        {"type": "function_call", "call_id": "c1", "name": "look", "arguments": "{}"},
    ]
    endpoint.script(Reply(events=[{"type": "response.completed", "response": {"output": output}}]))
    first = await ask(api="responses", offered_tools=TOOLS)
    written = ChatMessage("assistant", first.text, calls=first.calls, provider_state=first.provider_state)
    await ask(
        QUESTION, written, ChatMessage("tool", "Seen", call_id="c1"), api="responses", offered_tools=TOOLS
    )
    assert endpoint.requests[1].messages[1].items() >= {"content": "Looking", "phase": "commentary"}.items()
