"""Each provider's way of reporting an overflow, usage and reasoning."""

import pytest

from bot.domain.errors import ModelError, Overflow
from bot.domain.llm import ChatMessage, ToolSpec, Usage
from tests.support.endpoint import Reply
from tests.support.endpoint_wire import delta


def error(message, **fields):
    return {"error": {"message": message, **fields}}


LIMIT = "maximum context length is 8192 tokens."
OVERFLOWS = {
    "OpenAI, Azure": (
        error(f"This model's {LIMIT} However, your messages resulted in 9000 tokens."),
        9000,
        8192,
    ),
    "OpenAI, newer": (
        error(
            "Input tokens exceed the configured limit of 8192 tokens. Your messages resulted in 9000 tokens."
        ),
        9000,
        8192,
    ),
    "OpenAI, by code": (error("Too long.", code="context_length_exceeded"), None, None),
    "DeepSeek": (
        error(
            f"This model's {LIMIT} You requested 9500 tokens (9000 in the messages, 500 in the completion)."
        ),
        9000,
        8192,
    ),
    "OpenRouter": (
        error(
            f"This endpoint's {LIMIT} You requested about 9500 tokens (9000 of text input, 500 of output)."
        ),
        9000,
        8192,
    ),
    "OpenRouter, passed on": (
        error("Provider returned error", metadata={"raw": "prompt is too long: 9000 tokens > 8192 maximum"}),
        9000,
        8192,
    ),
    "vLLM": ({"object": "error", "message": f"The {LIMIT} Your request has 9000 input tokens."}, 9000, 8192),
    "vLLM, at least": (error(f"The {LIMIT} Your prompt contains at least 8193 input tokens."), None, 8192),
    "llama.cpp": (
        error("request (9000 tokens) exceeds the available context size (8192 tokens), try increasing it"),
        9000,
        8192,
    ),
    "Ollama": ({"error": "the prompt is longer than the context length"}, None, None),
    "LM Studio": (
        {"error": "Trying to keep the first 9000 tokens, but it has a context length of only 8192 tokens"},
        9000,
        8192,
    ),
    "LM Studio, newer": ({"error": "Cannot truncate prompt with n_keep (9000) >= n_ctx (8192)"}, 9000, 8192),
    "LiteLLM": (error("litellm.ContextWindowExceededError: litellm.BadRequestError"), None, None),
    "Gemini": (
        [error("The input token count (9000) exceeds the maximum number of tokens allowed (8192).")],
        9000,
        8192,
    ),
    "Anthropic": (error("prompt is too long: 9000 tokens > 8192 maximum"), 9000, 8192),
    "Ark": (error("Total tokens exceed max message tokens", code="InvalidParameter"), None, None),
    "DashScope": (error("Range of input length should be [1, 8192]"), None, 8192),
}


@pytest.mark.parametrize(("body", "tokens", "window"), OVERFLOWS.values(), ids=OVERFLOWS)
async def test_overflow(ask, endpoint, body, tokens, window):
    in_stream = body[0] if isinstance(body, list) else body
    for reply in (Reply(status=400, error=body), Reply(events=[in_stream])):
        endpoint.script(reply)
        with pytest.raises(Overflow) as caught:
            await ask()
        assert (caught.value.tokens, caught.value.window) == (tokens, window)


COUNTS = {"prompt_tokens": 100, "completion_tokens": 7}
UPSTREAM = {"upstream_inference_cost": 2}
USAGES = {
    "OpenAI and most others": (COUNTS | {"prompt_tokens_details": {"cached_tokens": 64}}, Usage(100, 7, 64)),
    "DeepSeek": (COUNTS | {"prompt_cache_hit_tokens": 64}, Usage(100, 7, 64)),
    "Ollama": (COUNTS, Usage(100, 7, None)),
    "Anthropic, vLLM": (COUNTS | {"prompt_tokens_details": None}, Usage(100, 7, None)),
    "Gemini": (COUNTS | {"total_tokens": 150}, Usage(100, 50, None)),
    "Mistral": (COUNTS | {"num_cached_tokens": 64}, Usage(100, 7, 64)),
    "a zero beside the count": (
        COUNTS | {"num_cached_tokens": 64, "prompt_tokens_details": {"cached_tokens": 0}},
        Usage(100, 7, 64),
    ),
    "a cache write": (
        COUNTS | {"prompt_tokens_details": {"cached_tokens": 64, "cache_write_tokens": 30}},
        Usage(100, 7, 64, 30),
    ),
    "LiteLLM": (COUNTS | {"cache_creation_input_tokens": 30}, Usage(100, 7, None, 30)),
    "OpenRouter": (COUNTS | {"cost": 0.5, "cost_details": UPSTREAM}, Usage(100, 7, cost=0.5)),
    "OpenRouter, free": (COUNTS | {"cost": 0}, Usage(100, 7, cost=0)),
    "OpenRouter, own key": (
        COUNTS | {"cost": 0.5, "is_byok": True, "cost_details": UPSTREAM},
        Usage(100, 7, cost=2.5),
    ),
    "OpenRouter, only its fee": (COUNTS | {"cost": 0, "is_byok": True}, Usage(100, 7)),
    "Perplexity": (COUNTS | {"cost": {"request_cost": 0.25, "total_cost": 0.5}}, Usage(100, 7, cost=0.5)),
    "xAI": (COUNTS | {"cost_in_usd_ticks": 5_000_000_000}, Usage(100, 7, cost=0.5)),
    "a cost that is none": (COUNTS | {"cost": -1}, Usage(100, 7)),
    "zeros": ({"prompt_tokens": 0, "completion_tokens": 0}, None),
}


@pytest.mark.parametrize(("usage", "meant"), USAGES.values(), ids=USAGES)
async def test_usage(ask, endpoint, usage, meant):
    endpoint.script(Reply("Hi", usage=usage))
    assert (await ask()).usage == meant


async def test_groq_reports_usage_under_its_own_key(ask, endpoint):
    endpoint.script(Reply(events=[delta(content="Hi"), delta("stop") | {"x_groq": {"usage": COUNTS}}]))
    assert (await ask()).usage == Usage(100, 7)


async def test_an_answer_without_a_finish_reason_is_whole_only_with_its_usage_and_done(ask, endpoint):
    said, usage = delta(content="Hi"), {"choices": [], "usage": COUNTS}
    endpoint.script(Reply(events=[said, usage, "data: [DONE]"]))
    assert (await ask()).text == "Hi"
    for events in ([said, usage], [said, "data: [DONE]"]):
        endpoint.script(*[Reply(events=events)] * 3)
        with pytest.raises(ModelError, match="interrupted"):
            await ask()


async def test_comments_and_empty_chunks_are_passed_over(ask, endpoint):
    noise = [": OPENROUTER PROCESSING", {"choices": []}, {"choices": [{"index": 0}]}, {"usage": None}]
    endpoint.script(Reply(events=[*noise, delta(content="Hi"), *noise, delta("stop")]))
    assert (await ask()).text == "Hi"


CALL = {"id": "c1", "type": "function", "function": {"name": "look", "arguments": "{}"}}
SIGNED = CALL | {"extra_content": {"google": {"thought_signature": "sig"}}}
THOUGHT = {"google": {"thought": True}}
DETAIL = {"type": "reasoning.text", "index": 0}
SEALED = {"type": "reasoning.encrypted", "index": 0, "data": "sealed"}
REASONING = {
    "DeepSeek, Ark, DashScope, llama.cpp": (
        [delta(reasoning_content="Let me "), delta(reasoning_content="look", tool_calls=[CALL])],
        {"reasoning_content": "Let me look"},
    ),
    "vLLM, Ollama, LM Studio": ([delta(reasoning="Let me look"), delta(tool_calls=[CALL])], {}),
    "OpenRouter": (
        [
            delta(reasoning="Let me ", reasoning_details=[DETAIL | {"text": "Let me "}]),
            delta(reasoning="look", reasoning_details=[DETAIL | {"text": "look"}]),
            delta(reasoning_details=[DETAIL | {"signature": "sig"}, SEALED], tool_calls=[CALL]),
        ],
        {"reasoning_details": [DETAIL | {"text": "Let me look", "signature": "sig"}, SEALED]},
    ),
    "LiteLLM": (
        [
            delta(thinking_blocks=[{"type": "thinking", "thinking": "Look", "signature": ""}]),
            delta(
                thinking_blocks=[{"type": "thinking", "thinking": "", "signature": "sig"}], tool_calls=[CALL]
            ),
        ],
        {"thinking_blocks": [{"type": "thinking", "thinking": "Look", "signature": "sig"}]},
    ),
    "Gemini": ([delta(tool_calls=[SIGNED])], {"tool_calls": [SIGNED]}),
    "Gemini, on the message": (
        [delta(extra_content=SIGNED["extra_content"]), delta(extra_content=THOUGHT, tool_calls=[CALL])],
        {"extra_content": SIGNED["extra_content"]},
    ),
}


@pytest.mark.parametrize(("events", "returned"), REASONING.values(), ids=REASONING)
async def test_reasoning_stays_out_of_the_text_and_goes_back_with_its_calls(ask, endpoint, events, returned):
    tools = (ToolSpec("look", "Looks.", {"type": "object"}),)
    endpoint.script(Reply(events=[*events, delta("tool_calls")]))
    first = await ask(offered_tools=tools)
    await ask(
        ChatMessage("user", "Go"),
        ChatMessage("assistant", first.text, calls=first.calls, provider_state=first.provider_state),
        ChatMessage("tool", "Seen", call_id="c1"),
        offered_tools=tools,
    )
    assert (
        endpoint.requests[1].messages[1]
        == {"role": "assistant", "content": None, "tool_calls": [CALL]} | returned
    )


async def test_plain_reasoning_goes_back_on_the_responses_api(ask, endpoint):
    tools = (ToolSpec("look", "Looks.", {"type": "object"}),)
    stored = {"type": "reasoning", "id": "rs_1", "summary": []}
    plain = stored | {"id": "r2", "content": [{"type": "reasoning_text", "text": "Let me look"}]}
    output = [stored, plain, {"type": "function_call", "call_id": "c1", "name": "look", "arguments": "{}"}]
    details = {"cached_tokens": 64, "cache_write_tokens": 30}
    usage = {"input_tokens": 100, "output_tokens": 7, "input_tokens_details": details, "cost": 0.5}
    completed = {"type": "response.completed", "response": {"output": output, "usage": usage}}
    endpoint.script(Reply(events=[completed]))
    first = await ask(offered_tools=tools, api="responses")
    assert (first.text, first.usage) == ("", Usage(100, 7, 64, 30, 0.5))
    await ask(
        ChatMessage("user", "Go"),
        ChatMessage("assistant", "", calls=first.calls, provider_state=first.provider_state),
        ChatMessage("tool", "Seen", call_id="c1"),
        offered_tools=tools,
        api="responses",
    )
    assert [item for item in endpoint.requests[1].body["input"] if item.get("type") == "reasoning"] == [plain]
