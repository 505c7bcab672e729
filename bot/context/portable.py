"""Making earlier tool calls acceptable to a model that did not write them, or no longer takes its own."""

import hashlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from bot.domain.conversation import Entry
from bot.domain.llm import ToolCall

_ID_CHARACTERS = 9  # Mistral takes exactly so many letters or digits, and every other provider takes these


def with_portable_calls(entries: Iterable[Entry], is_native: Callable[[Entry], bool]) -> Iterator[Entry]:
    """Calls that are not native lose their provider state, and they and their results get new ids."""
    new_ids: dict[str, str] = {}
    for entry in entries:
        if entry.calls and is_native(entry):
            new_ids = {}
        elif entry.calls:
            new_ids = {call.id: _portable_id(entry, call) for call in entry.calls}
            calls = tuple(replace(call, id=new_ids[call.id]) for call in entry.calls)
            entry = replace(entry, calls=calls, provider_state=None)
        elif entry.call_id in new_ids:
            entry = replace(entry, call_id=new_ids[entry.call_id])
        yield entry


def _portable_id(entry: Entry, call: ToolCall) -> str:
    """The same in every request, so that the provider's cache holds."""
    return hashlib.sha256(f"{entry.seq} {call.id}".encode()).hexdigest()[:_ID_CHARACTERS]
