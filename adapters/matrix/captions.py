"""Files and the mention that goes with them, where an app sends them apart at the top of a room."""

from dataclasses import replace
from typing import TypeGuard

from bot.commands.parsing import parse_command
from bot.domain.captions import moved_under, pair_at_top
from bot.domain.events import Event, Message, MessageChange

_MOST_FILES = 10


class Captions:
    """Moves files into the thread of the mention sent with them. Each would otherwise start its own."""

    def __init__(self) -> None:
        self._latest: dict[str, list[Message]] = {}  # by room: one mention, or one person's files

    def gather(self, event: Event) -> list[Event]:
        """What to hand to the core for this event. Each file keeps its id, so that it can be deleted."""
        if not _at_top(event) or parse_command(event.text):
            return [event]
        before = self._before(event)
        if event.mentioned:
            files = [message for message in before if not message.mentioned]
            return [*(moved_under(event, replace(file, text="")) for file in files), event]
        if event.files and before and before[0].mentioned:
            return [moved_under(before[0], event)]
        return [event]

    def note(self, event: Event) -> None:
        """Called once the event is stored, so that another try at it gathers the same."""
        if isinstance(event, MessageChange) and event.text is None and event.channel in self._latest:
            self._latest[event.channel] = [m for m in self._latest[event.channel] if m.id != event.message_id]
        elif _at_top(event):
            room_id, before = event.place.channel, self._before(event)
            if event.mentioned and not parse_command(event.text):
                self._latest[room_id] = [event]
            elif not event.files:
                self._latest.pop(room_id, None)
            elif not (before and before[0].mentioned):
                self._latest[room_id] = [*before, event][-_MOST_FILES:]

    def _before(self, message: Message) -> list[Message]:
        return [
            earlier
            for earlier in self._latest.get(message.place.channel, ())
            if earlier.id != message.id and pair_at_top(earlier, message)
        ]


def _at_top(event: Event) -> TypeGuard[Message]:
    return isinstance(event, Message) and event.place.thread == event.id and not event.sender.bot
