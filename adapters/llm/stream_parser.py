"""A completion while it streams in, whichever API it comes by."""

import json
import secrets
from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Any

from bot.domain.llm import Json, ToolCall, Usage
from bot.domain.text import storable

_OPEN, _CLOSE = "<think>", "</think>"


class StreamError(Exception):
    """The stream holds an error, in the provider's own form."""

    def __init__(self, body: Any) -> None:
        self.body = body


class StreamParser(ABC):
    """Collects a streamed completion. Subclasses read their API's events into these attributes."""

    def __init__(self) -> None:
        self.text = ""  # what people may see so far
        self.usage: Usage | None = None
        self.finished = False
        self.cut_off = False
        self.reasoned = False
        self._held = ""
        self._thinking = False
        self._thought = False

    @abstractmethod
    def read(self, event: Json) -> None: ...

    @abstractmethod
    def calls(self) -> tuple[ToolCall, ...]: ...

    @abstractmethod
    def provider_state(self) -> Json | None: ...

    def write(self, piece: str) -> None:
        piece, self._held = self._held + piece, ""
        if not self.text:
            piece = self._after_thinking(piece)
        if "\ud800" <= piece[-1:] <= "\udbff":  # its other half comes with the next piece
            piece, self._held = piece[:-1], piece[-1]
        self.text += repair_unicode(piece)

    def whole_text(self) -> str:
        return self.text if self._thinking else self.text + repair_unicode(self._held).strip()

    def _after_thinking(self, piece: str) -> str:
        """Servers without a reasoning parser leave the model's thoughts at the start of its text."""
        if not self._thinking and not self._thought:
            start = piece.lstrip()
            if start.startswith(_OPEN):
                self._thinking = self.reasoned = True
            elif _OPEN.startswith(start):
                self._held = piece
                return ""
        if self._thinking:
            _, closed, rest = piece.partition(_CLOSE)
            if not closed:
                self._held = piece[-len(_CLOSE) :]
                return ""
            self._thinking, self._thought, piece = False, True, rest
        return piece.lstrip() if self._thought else piece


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
