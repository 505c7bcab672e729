"""A completion while it streams in, whichever API it comes by."""

import json
import secrets
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable
from typing import Any

from adapters.llm.inline_reasoning import AnswerText
from bot.domain.errors import Cause, ModelError
from bot.domain.llm import Json, ToolCall, Usage
from bot.domain.text import storable

OUTPUT_CHARACTERS = 2_000_000  # of each kind: text, reasoning, tool calls
MOST_CALLS = 1000
_PAID_KINDS = ("text", "reasoning", "tool calls")  # the others repeat these, or are signatures


class StreamError(Exception):
    """The stream holds an error, in the provider's own form."""

    def __init__(self, body: Any) -> None:
        self.body = body


class StreamParser(ABC):
    """Collects a streamed completion. Subclasses read their API's events into these attributes."""

    awaits_done = False  # the stream goes on after the answer, until `[DONE]`

    def __init__(self, text: AnswerText) -> None:
        self.text = text
        self.usage: Usage | None = None
        self.finished = False
        self.cut_off = False
        self.reasoned = False
        self.output = bytearray()  # all that was generated, for an estimate if no usage comes
        self._held = ""
        self._characters: Counter[str] = Counter()

    @abstractmethod
    def read(self, event: Json) -> None: ...

    @abstractmethod
    def calls(self) -> tuple[ToolCall, ...]: ...

    @abstractmethod
    def provider_state(self) -> Json | None: ...

    def end(self) -> None:  # noqa: B027 (most APIs end with an event of their own)
        """Note that the server has said that nothing more follows."""

    def write(self, piece: str) -> None:
        self.count("text", piece)
        piece, self._held = self._held + piece, ""
        if "\ud800" <= piece[-1:] <= "\udbff":  # its other half comes with the next piece
            piece, self._held = piece[:-1], piece[-1]
        self.text.write(repair_unicode(piece))

    def whole_text(self) -> str:
        """Call this once, when the stream has ended."""
        self.text.write(repair_unicode(self._held))
        return self.text.whole(cut_off=self.cut_off)

    def count(self, kind: str, output: object) -> None:
        """Count output of this kind towards its limit."""
        written = output if isinstance(output, str) else json.dumps(output, ensure_ascii=False)
        self._characters[kind] += len(written)
        if kind in _PAID_KINDS:
            self.output += written.encode(errors="replace")
        check_limit(self._characters[kind], OUTPUT_CHARACTERS, f"characters of {kind}")


def check_limit(amount: int, limit: int, unit: str) -> None:
    if amount > limit:
        raise ModelError(Cause.RUNAWAY, f"over {limit:,} {unit}")


def repair_unicode(text: str) -> str:
    """Join the halves of surrogate pairs that came in separate chunks, and make the rest storable."""
    if not text.isascii():
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return storable(text)


def tool_calls(written: Iterable[tuple[str, str, str]]) -> tuple[ToolCall, ...]:
    """Calls from (id, name, arguments). Some servers leave ids out, or repeat them."""
    calls: dict[str, ToolCall] = {}
    for given, name, arguments in written:
        call_id = (
            repair_unicode(given)
            if given and repair_unicode(given) not in calls
            else f"call_{secrets.token_hex(8)}"
        )
        calls[call_id] = ToolCall(call_id, repair_unicode(name), repair_unicode(arguments) or "{}")
    return tuple(calls.values())


def sendable_arguments(arguments: str) -> str:
    """A call's arguments in a form that is safe to send back.

    Servers parse earlier calls for their templates, so one broken call would fail every later request.
    """
    try:
        return arguments if isinstance(json.loads(arguments), dict) else "{}"
    except (ValueError, RecursionError):
        return "{}"
