"""Anthropic's Messages API: its stream."""

import json
from collections import defaultdict
from dataclasses import dataclass, field
from io import StringIO

from adapters.llm.inline_reasoning import AnswerText
from adapters.llm.stream_parser import (
    MOST_CALLS,
    StreamError,
    StreamParser,
    check_limit,
    repair_unicode,
    tool_calls,
)
from bot.domain.llm import Json, ToolCall, Usage

THINKING = ("thinking", "redacted_thinking")
_WHOLE = ("end_turn", "stop_sequence", "tool_use")  # any other stop reason leaves the answer unfinished
_COUNTS = ("input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens", "output_tokens")


@dataclass
class _BlockSoFar:
    start: Json
    deltas: defaultdict[str, StringIO] = field(default_factory=lambda: defaultdict(StringIO))

    def whole(self, key: str) -> str:
        return repair_unicode((self.start.get(key) or "") + self.deltas[key].getvalue())


class Stream(StreamParser):
    def __init__(self, text: AnswerText) -> None:
        super().__init__(text)
        self._blocks: list[_BlockSoFar] = []
        self._block_at: dict[int, _BlockSoFar] = {}
        self._calls: list[_BlockSoFar] = []
        self._reported: Json = {}

    def read(self, event: Json) -> None:
        match event.get("type"):
            case kind if kind == "error" or event.get("error"):
                raise StreamError(event)
            case "message_start":
                self._read_usage(event["message"])
            case "content_block_start":
                self._start(event["index"], event["content_block"])
            case "content_block_delta":
                self._read_delta(event["index"], event["delta"])
            case "message_delta":
                self._read_usage(event)
                self._stop(event["delta"])
            case "message":  # from a server that does not stream
                for index, block in enumerate(event["content"]):
                    self._start(index, block)
                self._read_usage(event)
                self._stop(event)

    def calls(self) -> tuple[ToolCall, ...]:
        return tool_calls(
            (
                call.start.get("id", ""),
                call.start["name"],
                call.whole("partial_json") or json.dumps(call.start.get("input") or {}, ensure_ascii=False),
            )
            for call in self._calls
        )

    def provider_state(self) -> Json | None:
        """The thinking, and between it the places of the text and the calls."""
        blocks: list[Json] = []
        for block in self._blocks:
            kind = block.start["type"]
            if kind == "thinking" and (signature := block.whole("signature")):
                blocks.append({"type": kind, "thinking": block.whole("thinking"), "signature": signature})
            elif kind == "redacted_thinking":
                blocks.append({"type": kind, "data": block.whole("data")})
            elif kind in ("text", "tool_use"):
                blocks.append({"type": kind})
        return {"blocks": blocks} if any(block["type"] in THINKING for block in blocks) else None

    def _start(self, index: int, fields: Json) -> None:
        kind = fields["type"]
        self.count("blocks", {"type": kind} if kind == "text" else fields)
        block = self._block_at[index] = _BlockSoFar(fields)
        if kind == "text":
            # Citations part one sentence into blocks, but after thinking or a call a new paragraph starts.
            if self.text and self._blocks[-1].start["type"] in (*THINKING, "tool_use"):
                self.write("\n\n")
            self.write(fields.get("text") or "")
        elif kind == "tool_use":
            self._calls.append(block)
            check_limit(len(self._calls), MOST_CALLS, "tool calls")
        self.reasoned |= kind in THINKING
        self._blocks.append(block)

    def _read_delta(self, index: int, delta: Json) -> None:
        if delta.get("type") == "text_delta":
            self.write(delta["text"])
        for key, kind in (("thinking", "reasoning"), ("signature", "blocks"), ("partial_json", "tool calls")):
            if piece := delta.get(key):
                self.count(kind, piece)
                self._block_at[index].deltas[key].write(piece)

    def _read_usage(self, event: Json) -> None:
        """The counts are running totals, and a later event may leave some out."""
        usage = event.get("usage") or {}
        self._reported |= {key: usage[key] for key in (*_COUNTS, "cost") if usage.get(key) is not None}
        self.reasoned |= bool((usage.get("output_tokens_details") or {}).get("thinking_tokens"))
        fresh, read, written, output = (
            int(self._reported[key]) if key in self._reported else None for key in _COUNTS
        )
        if sent := (fresh or 0) + (read or 0) + (written or 0):
            cost = self._reported.get("cost")
            self.usage = Usage(sent, output or 0, read, written, None if cost is None else float(cost))

    def _stop(self, fields: Json) -> None:
        if not (reason := fields.get("stop_reason")):
            return
        if reason == "refusal":
            if not self.text:
                why = (fields.get("stop_details") or {}).get("explanation") or "it gave no reason"
                raise StreamError({"code": 400, "message": f"the provider's content filter refused: {why}"})
            self._calls = []
        self.finished, self.cut_off = True, reason not in _WHOLE
