"""The Chat Completions API: its requests, and its stream."""

import json
import re
from collections.abc import Iterator, Set
from dataclasses import dataclass, field
from io import StringIO

from adapters.llm.cache_marks import cache_options, mark_of, parts_of
from adapters.llm.fields import data_url, own_state
from adapters.llm.inline_reasoning import AnswerText
from adapters.llm.schemas import function_of
from adapters.llm.stream_parser import (
    MOST_CALLS,
    StreamError,
    StreamParser,
    check_limit,
    repair_unicode,
    sendable_arguments,
    tool_calls,
)
from adapters.llm.usage import usage_of
from bot.domain.llm import ChatMessage, Json, Request, ToolCall

PATH = "/chat/completions"

# Fields that some providers want even on turns that another model wrote, by how they ask for them.
# Others refuse fields that they do not know, so a filler goes only to those who have asked.
QUIRKS = {
    "reasoning_content": re.compile(r"(?i)(?=.*reasoning_content)(?=.*(passed back|missing))"),  # DeepSeek
    "thought_signature": re.compile(r"(?i)missing.*thought_signature"),  # Gemini
}
_NO_REASONING = " "
_NO_SIGNATURE = {"google": {"thought_signature": "skip_thought_signature_validator"}}
_BROKEN_OFF = ("error", "insufficient_system_resource", "aborted", "abort")
_JSON_TOKEN = re.compile(r'\\.?|["{}]', re.DOTALL)
_PLAIN_KEYS = {"role", "content", "refusal"}
_STREAMED_TEXTS = ("text", "summary", "thinking")


def effort_field(level: str) -> Json:
    return {"reasoning_effort": level}


def body(request: Request, quirks: Set[str]) -> Json:
    mark = mark_of(request)
    fields: Json = {
        "messages": [_message(message, quirks, mark) for message in request.messages],
        "stream_options": {"include_usage": True},
        **cache_options(mark),
    }
    if request.model.max_output_tokens:
        fields[request.model.max_output_field] = request.model.max_output_tokens
    if request.tools:
        fields["tools"] = [{"type": "function", "function": function_of(tool)} for tool in request.tools]
    return fields


def _message(message: ChatMessage, quirks: Set[str], mark: Json) -> Json:
    sent: Json = {"role": message.role, "content": message.text}
    if message.role == "tool":
        sent["tool_call_id"] = message.call_id
    if message.role == "assistant":
        provider_state = own_state(message, "calls")
        if "reasoning_content" in quirks:
            sent["reasoning_content"] = _NO_REASONING
        sent |= provider_state.get("message", {})
        if message.calls:
            filler = (
                _NO_SIGNATURE if "thought_signature" in quirks and not provider_state.get("calls") else None
            )
            extras = provider_state.get("calls", {})
            sent["content"] = message.text or None
            sent["tool_calls"] = [_call(call, extras.get(call.id, filler)) for call in message.calls]
    elif message.images or mark:  # parts throughout, so that a message keeps its form when the mark moves on
        images = [{"type": "image_url", "image_url": {"url": data_url(image)}} for image in message.images]
        sent["content"] = parts_of(message, mark, "text", images) or message.text
    return sent


def _call(call: ToolCall, extra: Json | None) -> Json:
    function = {"name": call.name, "arguments": sendable_arguments(call.arguments)}
    return {"id": call.id, "type": "function", "function": function} | (
        {"extra_content": extra} if extra else {}
    )


@dataclass
class _CallSoFar:
    id: str = ""
    name: str = ""
    arguments: StringIO = field(default_factory=StringIO)
    extra: Json | None = None
    depth: int = 0  # of the braces that are open, outside strings
    closed: bool = False  # the last of them has been closed
    in_string: bool = False
    escaping: bool = False

    def write(self, piece: str) -> None:
        """Add to the arguments. Following their braces spares parsing them again after each piece."""
        self.arguments.write(piece)
        for token in _JSON_TOKEN.findall("\\" * self.escaping + piece):
            self.escaping = token == "\\"
            if token == '"':
                self.in_string = not self.in_string
            elif not self.in_string:
                self.depth += (token == "{") - (token == "}")
                self.closed = token == "}" and self.depth == 0

    def is_ended_by(self, given_id: str | None) -> bool:
        """Whether a piece with a name starts a new call. Some servers repeat the name in every piece."""
        if given_id and self.id:
            return given_id != self.id
        return self.closed


@dataclass
class _BlockSoFar:
    """A block of reasoning. It streams in fragments, but its signature holds only for the whole."""

    fields: Json
    texts: dict[str, StringIO] = field(default_factory=dict)

    def is_continued_by(self, piece: Json) -> bool:
        same = all(self.fields.get(key) == piece.get(key) for key in ("type", "index"))
        return same and not self.fields.get("signature") and "data" not in piece

    def whole(self) -> Json:
        return self.fields | {
            key: (self.fields.get(key) or "") + text.getvalue() for key, text in self.texts.items()
        }


class Stream(StreamParser):
    awaits_done = True  # the usage comes after the finish reason

    def __init__(self, text: AnswerText) -> None:
        super().__init__(text)
        self._calls: list[_CallSoFar] = []
        self._call_at: dict[int | None, _CallSoFar] = {}
        self._whole_calls: tuple[ToolCall, ...] = ()
        self._reasoning = StringIO()
        self._extra: Json | None = None
        self._blocks: dict[str, list[_BlockSoFar]] = {"reasoning_details": [], "thinking_blocks": []}

    def read(self, event: Json) -> None:
        if event.get("error") or event.get("object") == "error":
            raise StreamError(event)
        if usage := event.get("usage") or (event.get("x_groq") or {}).get("usage"):
            self._read_usage(usage)
        if not event.get("choices"):
            return
        choice = event["choices"][0]
        if choice.get("error"):
            raise StreamError(choice)
        self._read_delta(choice.get("delta") or choice.get("message") or {})
        if reason := choice.get("finish_reason"):
            if reason in _BROKEN_OFF:
                raise StreamError({"message": f"the answer was broken off ({reason})"})
            if reason == "content_filter" and not self.text:
                raise StreamError(
                    {"code": 400, "message": "the provider's content filter stopped the answer"}
                )
            self.finished, self.cut_off = True, reason in ("length", "content_filter")

    def end(self) -> None:
        # Snowflake gives no finish_reason. Ollama gives none after an error, but then no usage either.
        self.finished |= self.usage is not None and bool(self.text or self._calls)

    def calls(self) -> tuple[ToolCall, ...]:
        if not self._whole_calls:  # made once, since a missing id is drawn at random
            self._whole_calls = tool_calls(
                (call.id, call.name, call.arguments.getvalue()) for call in self._calls
            )
        return self._whole_calls

    def provider_state(self) -> Json | None:
        message: Json = {
            name: [block.whole() for block in blocks] for name, blocks in self._blocks.items() if blocks
        }
        if self._reasoning.tell():
            message["reasoning_content"] = repair_unicode(self._reasoning.getvalue())
        if self._extra:
            message["extra_content"] = self._extra
        pairs = zip(self.calls(), self._calls, strict=True)
        extras = {call.id: written.extra for call, written in pairs if written.extra}
        return {"message": message, "calls": extras} if message or extras else None

    def _read_usage(self, usage: Json) -> None:
        self.reasoned |= bool((usage.get("completion_tokens_details") or {}).get("reasoning_tokens"))
        if not (sent := int(usage.get("prompt_tokens") or 0)):
            return
        written = int(usage.get("completion_tokens") or 0)
        if (rest := int(usage.get("total_tokens") or 0) - sent) > written:
            written, self.reasoned = rest, True  # Gemini counts reasoning only in the total
        self.usage = usage_of(usage, sent, written, usage.get("prompt_tokens_details"))

    def _read_delta(self, delta: Json) -> None:
        content = delta.get("content") or delta.get("refusal")
        if isinstance(content, list):  # typed parts, with the reasoning among them
            if thoughts := [part for part in content if part.get("type") != "text"]:
                self.reasoned = True
                self.count("reasoning", "".join(_texts_in(thoughts)))
            content = "".join(part["text"] for part in content if part.get("type") == "text")
        if content:
            self.write(content)
        if delta.keys() <= _PLAIN_KEYS:
            return  # as most pieces do
        self.reasoned |= any(map(delta.get, ("reasoning", "reasoning_content", *self._blocks)))
        self.count("reasoning", delta.get("reasoning_content") or delta.get("reasoning") or "")
        self._reasoning.write(delta.get("reasoning_content") or "")
        for name, blocks in self._blocks.items():
            for piece in delta.get(name) or ():
                self._read_block(blocks, piece)
        if extra := delta.get("extra_content"):  # Gemini may sign the message, and not its calls
            self.count("reasoning blocks", extra)
            if not self._extra or "thought_signature" in json.dumps(extra):
                self._extra = extra
        for piece in delta.get("tool_calls") or ():
            self._read_call(piece)

    def _read_call(self, piece: Json) -> None:
        function, index = piece.get("function") or {}, piece.get("index")
        call = self._call_at.get(index)
        # Gemini and Ollama send whole calls, all with one index or none.
        if call is None or (function.get("name") and call.is_ended_by(piece.get("id"))):
            call = self._call_at[index] = _CallSoFar()
            self._calls.append(call)
            self.count("tool calls", index)
            check_limit(len(self._calls), MOST_CALLS, "tool calls")
        arguments = function.get("arguments") or ""
        new_id = "" if call.id else piece.get("id") or ""
        new_name = "" if call.name else function.get("name") or ""
        for output in (new_id, new_name, arguments, piece.get("extra_content") or ""):
            self.count("tool calls", output)
        call.id, call.name = call.id or new_id, call.name or new_name
        call.write(arguments if isinstance(arguments, str) else json.dumps(arguments))
        call.extra = piece.get("extra_content") or call.extra

    def _read_block(self, blocks: list[_BlockSoFar], piece: Json) -> None:
        if not blocks or not blocks[-1].is_continued_by(piece):
            self.count("reasoning blocks", piece)
            blocks.append(_BlockSoFar(dict(piece)))
            return
        block = blocks[-1]
        for key, value in piece.items():
            if value and key in _STREAMED_TEXTS:
                self.count("reasoning blocks", value)
                block.texts.setdefault(key, StringIO()).write(value)
            elif value and block.fields.get(key) != value:
                self.count("reasoning blocks", {key: value})
                block.fields[key] = value


def _texts_in(parts: list[Json]) -> Iterator[str]:
    for part in parts:
        inner = part.get("thinking") or part.get("text") or ""
        yield from _texts_in(inner) if isinstance(inner, list) else [str(inner)]
