"""Events that wait for their decryption keys. Only ids are kept: each is fetched again for its retry."""

import json
from dataclasses import astuple, dataclass
from time import monotonic

from bot.ports.platform import KeyValueStore

KEY_WAIT_SECONDS = 30.0
_MOST = 500


@dataclass(frozen=True)
class UndecryptedEvent:
    """The ids of an event, and of the Megolm session whose key is missing."""

    room_id: str
    event_id: str
    session_id: str


class UndecryptedEvents:
    """The waiting events with their deadlines. The list survives a restart."""

    def __init__(self, key_values: KeyValueStore, user_id: str) -> None:
        self._key_values = key_values
        self._key = f"matrix locked {user_id}"
        self._deadlines: dict[UndecryptedEvent, float] = {}
        self._saved = "[]"

    async def load(self) -> None:
        self._saved = await self._key_values.get(self._key) or "[]"
        for entry in json.loads(self._saved):
            self.hold(UndecryptedEvent(*entry))

    async def save(self) -> None:
        if (text := json.dumps([astuple(undecrypted) for undecrypted in self._deadlines])) != self._saved:
            await self._key_values.put(self._key, text)
            self._saved = text

    def hold(self, undecrypted: UndecryptedEvent) -> bool:
        """False if too many are waiting already."""
        if len(self._deadlines) < _MOST:
            self._deadlines.setdefault(undecrypted, monotonic() + KEY_WAIT_SECONDS)
        return undecrypted in self._deadlines

    def release(self, undecrypted: UndecryptedEvent) -> None:
        del self._deadlines[undecrypted]

    def due(self, sessions: set[str]) -> list[UndecryptedEvent]:
        """Those whose key is among these, and those that have waited long enough."""
        now = monotonic()
        return [one for one, end in self._deadlines.items() if one.session_id in sessions or end <= now]

    def next_deadline(self) -> float | None:
        return min(self._deadlines.values(), default=None)
