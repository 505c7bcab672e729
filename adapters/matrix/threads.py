"""The latest message of each thread. Apps that do not show threads show a post there as a reply to it."""

from collections import OrderedDict

from adapters.matrix.event_types import ENCRYPTED, MESSAGE, REDACTION
from adapters.matrix.fields import Json, redacted_id, related, text_at

_SAID = (MESSAGE, ENCRYPTED)
_REMEMBERED = 100  # threads of one room


class LatestMessages:
    """Those of one room, as far as they were seen. Relations are never encrypted."""

    def __init__(self) -> None:
        self._by_thread: OrderedDict[str, str] = OrderedDict()

    def of(self, thread: str) -> str | None:
        return self._by_thread.get(thread)

    def note(self, thread: str, event_id: str) -> None:
        self._by_thread[thread] = event_id
        self._by_thread.move_to_end(thread)
        if len(self._by_thread) > _REMEMBERED:
            self._by_thread.popitem(last=False)

    def see(self, event: Json) -> None:
        """Take in the next event of the room's timeline."""
        event_id = text_at(event, "event_id")
        if event.get("type") == REDACTION:
            gone = redacted_id(event)
            for thread in [thread for thread, latest in self._by_thread.items() if latest == gone]:
                del self._by_thread[thread]
        elif event.get("type") in _SAID:
            if thread := related(event, "m.thread"):
                self.note(thread, event_id)
            elif not text_at(event, "content", "m.relates_to", "rel_type"):  # it may become a root
                self.note(event_id, event_id)

    def forget(self) -> None:
        self._by_thread.clear()
