"""The Responses API, used without state: the provider stores nothing, and each request is whole."""

import re
from collections.abc import Iterator, Set

from adapters.llm.cache_marks import cache_options, mark_of, parts_of
from adapters.llm.fields import data_url, own_state
from adapters.llm.inline_reasoning import AnswerText
from adapters.llm.schemas import function_of
from adapters.llm.stream_parser import (
    MOST_CALLS,
    StreamError,
    StreamParser,
    check_limit,
    sendable_arguments,
    tool_calls,
)
from adapters.llm.usage import usage_of
from bot.domain.llm import ChatMessage, Json, Request, ToolCall

PATH = "/responses"

# Models that do not reason refuse a request that asks for their reasoning.
QUIRKS = {"no_encrypted_content": re.compile("(?i)encrypted content is not supported")}
# Whole items count towards other limits than the deltas, which they repeat.
_ITEM_KINDS = {"function_call": "whole tool calls", "message": "messages"}


def effort_field(level: str) -> Json:
    return {"reasoning": {"effort": level}}


def body(request: Request, quirks: Set[str]) -> Json:
    mark = mark_of(request)
    fields: Json = {
        "input": [item for message in request.messages for item in _items(message, mark)],
        "store": False,
        **cache_options(mark),
    }
    if request.model.max_output_tokens:
        fields["max_output_tokens"] = request.model.max_output_tokens
    if request.tools:
        # Strict mode would make every optional argument of an MCP tool a required one.
        fields["tools"] = [
            {"type": "function", **function_of(tool), "strict": False} for tool in request.tools
        ]
        if "no_encrypted_content" not in quirks:
            fields["include"] = ["reasoning.encrypted_content"]
    return fields


def _items(message: ChatMessage, mark: Json) -> Iterator[Json]:
    if message.role == "tool":
        yield {"type": "function_call_output", "call_id": message.call_id, "output": _content(message, mark)}
    elif message.role == "assistant":
        provider_state = own_state(message, "reasoning")
        yield from provider_state.get("reasoning", ())
        if message.text or not message.calls:
            yield {
                "type": "message",
                "role": "assistant",
                "content": message.text,
                **provider_state.get("message", {}),
            }
        for call in message.calls:
            arguments = sendable_arguments(call.arguments)
            yield {"type": "function_call", "call_id": call.id, "name": call.name, "arguments": arguments}
    else:
        yield {"role": message.role, "content": _content(message, mark)}


def _content(message: ChatMessage, mark: Json) -> str | list[Json]:
    # The API's own types require `detail`, and so do the servers that check requests with them.
    images = [
        {"type": "input_image", "image_url": data_url(image), "detail": "auto"} for image in message.images
    ]
    if mark:  # parts throughout, so that a message keeps its form when the mark moves on
        return parts_of(message, mark, "input_text", images) or message.text
    return [{"type": "input_text", "text": message.text}, *images] if images else message.text


class Stream(StreamParser):
    def __init__(self, text: AnswerText) -> None:
        super().__init__(text)
        self._output: list[Json] = []
        self._streamed = False
        self._call_count = 0

    def read(self, event: Json) -> None:
        match event.get("type"):
            case "response.output_text.delta" | "response.refusal.delta":
                self._streamed = True
                self.write(event["delta"])
            case "response.output_item.added" if self.text and event["item"]["type"] == "message":
                self.write("\n\n")
            case "response.output_item.done":
                self._keep(event["item"])
            case str(kind) if kind.endswith(".delta"):
                self.count("reasoning" if "reasoning" in kind else "tool calls", event.get("delta", ""))
            case "response.completed" | "response.incomplete" | "response.failed":
                self._finish(event["response"])
            case kind if kind == "error" or event.get("error"):
                raise StreamError(event)
            case None if event.get("object") == "response":  # from a server that does not stream
                self._finish(event)

    def calls(self) -> tuple[ToolCall, ...]:
        calls = self._of_type("function_call")
        return tool_calls(
            (call.get("call_id", ""), call["name"], call.get("arguments", "")) for call in calls
        )

    def provider_state(self) -> Json | None:
        items = [item for item in map(_returnable, self._of_type("reasoning")) if item]
        # The phase tells the model that its words before a call were not yet its answer.
        phase = next((item.get("phase") for item in self._of_type("message")), None)
        message = {"phase": phase} if phase else {}
        return {"reasoning": items, "message": message} if items or message else None

    def _keep(self, item: Json) -> None:
        self._call_count += item["type"] == "function_call"
        check_limit(self._call_count, MOST_CALLS, "tool calls")
        self.count(_ITEM_KINDS.get(item["type"], "reasoning blocks"), item)
        self._output.append(item)

    def _finish(self, response: Json) -> None:
        if response.get("error") or response.get("status") == "failed":
            raise StreamError(response.get("error") or {"message": "the response failed"})
        for item in () if self._output else response.get("output") or ():
            self._keep(item)
        if not self._streamed:
            for message in self._of_type("message"):
                self.write(
                    "".join(part.get("text") or part.get("refusal", "") for part in message["content"])
                )
        usage = response.get("usage") or {}
        if sent := int(usage.get("input_tokens") or 0):
            self.usage = usage_of(usage, sent, int(usage["output_tokens"]), usage.get("input_tokens_details"))
        self.reasoned |= bool(self._of_type("reasoning"))
        self.finished, self.cut_off = True, response.get("status") == "incomplete"

    def _of_type(self, kind: str) -> list[Json]:
        return [item for item in self._output if item["type"] == kind]


def _returnable(reasoning: Json) -> Json | None:
    """A reasoning item as it goes back. None if it only names something in the provider's store."""
    item = {"type": "reasoning", "summary": reasoning.get("summary", [])}
    if secret := reasoning.get("encrypted_content"):
        return item | {"encrypted_content": secret}  # without its id, which would be looked for in that store
    if reasoning.get("content"):  # in plain text, from DeepSeek and servers of open models
        return item | {key: reasoning[key] for key in ("id", "content") if key in reasoning}
    return None
