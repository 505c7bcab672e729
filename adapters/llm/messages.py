"""Anthropic's Messages API: its requests."""

import base64
import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Set
from itertools import groupby, takewhile

from adapters.llm.cache_marks import mark_of, parts_of
from adapters.llm.fields import own_state
from adapters.llm.messages_stream import THINKING
from adapters.llm.schemas import portable
from adapters.llm.stream_parser import sendable_arguments
from bot.domain.llm import ChatMessage, Image, Json, Request, ToolSpec

PATH = "/messages"

_NEAREST_EFFORT = {"minimal": "low", "ultra": "max"}


def effort_field(level: str) -> Json:
    return {"thinking": {"type": "adaptive"}, "output_config": {"effort": _NEAREST_EFFORT.get(level, level)}}


def body(request: Request, _quirks: Set[str]) -> Json:
    fields: Json = {"max_tokens": request.model.max_output_tokens, "messages": []}
    # Tool results are the user's turn, and those of one step must share a message.
    for role, run in groupby(_blocks(request.messages, mark_of(request)), key=lambda pair: pair[0]):
        content = [block for _, block in run]
        if role == "system":
            fields["system"] = content
        else:
            fields["messages"].append({"role": role, "content": content})
    if request.tools:
        fields["tools"] = [_tool(tool) for tool in request.tools]
    return fields


def without_impossible_thinking(fields: Json) -> Json:
    """Thinking with a budget is refused amid a tool loop that began without, as another model's has."""

    def is_in_the_loop(message: Json) -> bool:
        return bool(message["role"] == "assistant" or message["content"][0]["type"] == "tool_result")

    loop = list(takewhile(is_in_the_loop, reversed(fields["messages"])))
    has_budget = isinstance(thinking := fields.get("thinking"), dict) and thinking.get("type") == "enabled"
    if has_budget and loop and loop[-1]["content"][0]["type"] not in THINKING:
        return {key: value for key, value in fields.items() if key != "thinking"}
    return fields


def _blocks(messages: Iterable[ChatMessage], mark: Json) -> Iterator[tuple[str, Json]]:
    uses: Counter[str] = Counter()

    def sendable(call_id: str) -> str:
        """Ids that were stored under another API may hold other characters, or repeat."""
        plain = re.sub(r"[^A-Za-z0-9_-]", "_", call_id)
        return f"{plain}-{uses[call_id]}" if uses[call_id] > 1 else plain

    for message in messages:
        if message.role == "tool":
            result = {
                "type": "tool_result",
                "tool_use_id": sendable(message.call_id),
                "content": message.text,
            }
            yield "user", result if message.breakpoint is None else result | mark
        elif message.role == "assistant":
            uses.update(call.id for call in message.calls)
            for block in _said(message):
                yield "assistant", block | {"id": sendable(block["id"])} if "id" in block else block
        else:
            for block in parts_of(message, mark, "text", [_image(image) for image in message.images]):
                yield message.role, block


def _said(message: ChatMessage) -> Iterator[Json]:
    """The model's blocks. Its thinking goes back unchanged, and in its place among the others."""
    text = iter(parts_of(message, {}, "text", []))
    calls = (
        {
            "type": "tool_use",
            "id": call.id,
            "name": call.name,
            "input": json.loads(sendable_arguments(call.arguments)),
        }
        for call in message.calls
    )
    for block in own_state(message, "blocks").get("blocks", ()):
        if block["type"] in THINKING:
            yield block
        elif whole := next(text if block["type"] == "text" else calls, None):
            yield whole
    yield from text
    yield from calls


def _image(image: Image) -> Json:
    data = base64.b64encode(image.data).decode()
    return {"type": "image", "source": {"type": "base64", "media_type": image.media_type, "data": data}}


def _tool(tool: ToolSpec) -> Json:
    return {"name": tool.name, "description": tool.description, "input_schema": portable(tool.parameters)}
