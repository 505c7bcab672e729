"""The shape of a request in each API, as far as Longthread uses it.

`python -m benchmarks.sdk_types` compares these with the types of the official SDKs.

A shape is a type, a set of strings, a list of one shape, a tuple of shapes for different types, a `Tagged`,
or a dict of fields. A field whose name ends in `?` is optional, and `...` stands for any further fields.
"""

from types import NoneType

from tests.support.endpoint_rules import Refused


class Tagged(dict):
    """The fields of an object, for each value of its `type`, or else its `role`."""


def _content(**parts):
    return (str, [Tagged(parts)])


# Which of them is taken, and in what form, depends on the model's cache.
_MARKS = {"cache_control?": dict, "prompt_cache_breakpoint?": dict}
_TEXT = {"text": str, **_MARKS}
_OPENAI = {
    "model": str,
    "stream?": bool,
    "store?": bool,
    "temperature?": (int, float),
    "tool_choice?": {"none", "auto", "required"},
    "prompt_cache_options?": {"mode?": {"implicit", "explicit"}},
}

_CALL = {"id": str, "function": {"name": str, "arguments": str}, "extra_content?": dict}
_IMAGE_URL = {"image_url": {"url": str}, **_MARKS}
_CHAT = _OPENAI | {
    "messages": [
        Tagged(
            system={"content": _content(text=_TEXT)},
            user={"content": _content(text=_TEXT, image_url=_IMAGE_URL)},
            tool={"content": _content(text=_TEXT), "tool_call_id": str},
            assistant={
                "content?": (*_content(text=_TEXT), NoneType),
                "tool_calls?": [Tagged(function=_CALL)],
                # What DeepSeek, OpenRouter, LiteLLM and Gemini add.
                "reasoning?": str,
                "reasoning_content?": str,
                "reasoning_details?": [dict],
                "thinking_blocks?": [dict],
                "extra_content?": dict,
            },
        )
    ],
    "tools?": [Tagged(function={"function": {"name": str, "description?": str, "parameters?": dict}})],
    "stream_options?": {"include_usage?": bool},
    "max_tokens?": int,
    "max_completion_tokens?": int,
    "reasoning_effort?": str,
}

_INPUT_IMAGE = {"image_url": str, "detail": {"auto", "low", "high", "original"}, **_MARKS}
_INPUT = _content(input_text=_TEXT, input_image=_INPUT_IMAGE)
_RESPONSES = _OPENAI | {
    "input": [
        Tagged(
            system={"content": _INPUT},
            user={"content": _INPUT},
            message={"role": {"assistant"}, "content": str, "phase?": {"commentary", "final_answer"}},
            reasoning={
                "summary": [Tagged(summary_text={"text": str})],
                "id?": str,  # which the SDK requires, though the API takes encrypted reasoning without it
                "content?": [Tagged(reasoning_text={"text": str})],
                "encrypted_content?": str,
            },
            function_call={"call_id": str, "name": str, "arguments": str},
            function_call_output={"call_id": str, "output": _INPUT},
        )
    ],
    "tools?": [Tagged(function={"name": str, "description?": str, "parameters": dict, "strict": bool})],
    "include?": [{"reasoning.encrypted_content"}],
    "max_output_tokens?": int,
    "reasoning?": {"effort?": str, "summary?": {"auto", "concise", "detailed"}},
}

_CACHED = {"cache_control?": dict}
_BLOCK = {"text": str, **_CACHED}
_SOURCE = {"media_type": {"image/jpeg", "image/png", "image/gif", "image/webp"}, "data": str}
_MESSAGES = {
    "model": str,
    "max_tokens": int,
    "stream?": bool,
    "system?": _content(text=_BLOCK),
    "messages": [
        Tagged(
            user={
                "content": _content(
                    text=_BLOCK,
                    image={"source": Tagged(base64=_SOURCE), **_CACHED},
                    tool_result={"tool_use_id": str, "content?": str, **_CACHED},
                )
            },
            assistant={
                "content": _content(
                    text=_BLOCK,
                    tool_use={"id": str, "name": str, "input": dict, **_CACHED},
                    thinking={"thinking": str, "signature": str},
                    redacted_thinking={"data": str},
                )
            },
        )
    ],
    "tools?": [{"name": str, "description?": str, "input_schema": dict}],
    "tool_choice?": Tagged(none={}, auto={}),
    "thinking?": Tagged(adaptive={}, disabled={}, enabled={"budget_tokens": int}),
    "output_config?": {"effort?": {"low", "medium", "high", "xhigh", "max"}},
}
_SHAPES = {"chat": _CHAT, "responses": _RESPONSES, "messages": _MESSAGES}


def check_shapes(api, body, *, is_openai):
    """Other servers of OpenAI's two APIs have top-level fields of their own."""
    is_strict = is_openai or api == "messages"
    _check(_SHAPES[api] | ({} if is_strict else {...: object}), body, "body")


def _check(shape, value, path):
    if isinstance(shape, tuple):
        shape = next((each for each in shape if type(value) is _type_of(each)), shape[0])
    if type(value) is not _type_of(shape):
        raise Refused(f"{path}: Input should be a valid {_type_of(shape).__name__}")
    match shape:
        case set() if value not in shape:
            raise Refused(f"{path}: Input should be one of {sorted(shape)}")
        case [each]:
            for at, item in enumerate(value):
                _check(each, item, f"{path}.{at}")
        case Tagged():
            tag = "type" if "type" in value else "role"
            if not isinstance(value.get(tag), str) or value[tag] not in shape:
                raise Refused(f"{path}: Cannot determine type of 'item'")  # as llama.cpp says
            _check(shape[value[tag]] | {tag: str}, value, path)
        case dict():
            for key in shape.keys() - value.keys() - {...}:
                if not key.endswith("?"):
                    raise Refused(f"{path}.{key}: Field required")
            for key, item in value.items():
                if field := shape.get(key) or shape.get(f"{key}?"):
                    _check(field, item, f"{path}.{key}")
                elif ... not in shape:
                    raise Refused(f"{path}.{key}: Extra inputs are not permitted")


def _type_of(shape):
    if isinstance(shape, type):
        return shape
    return str if isinstance(shape, set) else list if isinstance(shape, list) else dict
