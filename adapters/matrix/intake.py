"""Handing a room's events to the core: decrypted, and with the files that they point at."""

from dataclasses import replace

from adapters.matrix.encryption import Encryption
from adapters.matrix.fields import Json, related, text_at
from adapters.matrix.history import History
from adapters.matrix.locked import Locked, LockedMessages
from adapters.matrix.parsing import Parser, replied_to
from adapters.matrix.rooms import Room, Rooms
from adapters.matrix.settings import MatrixSettings
from bot.events import Change, Event, Message, Unreadable
from bot.platform import Reception
from bot.wording import matrix as wording

_CAPTION_SECONDS = 300  # how soon a mention must follow a file to be about it
_MOST_LOOSE_FILES = 20


class Intake:
    def __init__(
        self,
        settings: MatrixSettings,
        reception: Reception,
        rooms: Rooms,
        encryption: Encryption,
        history: History,
        locked: LockedMessages,
    ) -> None:
        self._settings = settings
        self._reception = reception
        self._rooms = rooms
        self._encryption = encryption
        self._history = history
        self._locked = locked
        self._loose_files: dict[str, list[Message]] = {}  # by room: one person's files, last at its top level

    async def take(self, room: Room, raw: Json, *, patient: bool = True) -> bool:
        """True if the event was of any interest."""
        parser = Parser(self._settings, room)
        if raw.get("type") != "m.room.redaction" and not parser.sender(raw):
            return False
        event: Event | None
        if clear := self._encryption.opened(room.id, raw):
            event = parser.parse(clear)
            if isinstance(event, Message) and event.mentioned and not room.direct:
                event = await self._in_context(parser, event, clear)
        elif patient and self._locked.hold(
            Locked(room.id, raw["event_id"], text_at(raw, "content", "session_id")[:100])
        ):
            return True
        else:
            event = _unreadable(parser, raw)
        if event is None:
            return False
        await self._reception.receive(event)
        self._note_loose_files(room, event)
        return True

    async def unlock(self, sessions: set[str]) -> bool:
        """Give a last try to the messages whose keys came, or whose time is up. True if there were any."""
        due = self._locked.due(sessions)
        for locked in due:
            if room := self._rooms.joined.get(locked.room_id):
                await self.take(room, await self._history.event(room.id, locked.event_id), patient=False)
            self._locked.release(locked)
        return bool(due)

    async def _in_context(self, parser: Parser, mention: Message, clear: Json) -> Message:
        room_id, at_top = mention.place.channel, mention.place.thread == mention.id
        if not (original_id := replied_to(clear)):
            loose = self._loose_before(mention) if at_top else []
            return replace(mention, files=(*(f for message in loose for f in message.files), *mention.files))
        raw = await self._history.event(room_id, original_id)
        original = self._encryption.opened(room_id, raw) or raw
        if at_top and (thread := related(original, "m.thread")):  # from an app that does not know threads
            mention = replace(mention, place=replace(mention.place, thread=thread))
        if parser.only_inherits_mention(clear, original):
            return replace(mention, mentioned=False)
        quoted = parser.parse(original)
        if isinstance(quoted, Message) and quoted.place != mention.place:  # else the core has it already
            return replace(mention, files=quoted.files + mention.files)
        return mention

    def _loose_before(self, message: Message) -> list[Message]:
        return [
            earlier
            for earlier in self._loose_files.get(message.place.channel, ())
            if earlier.sender.id == message.sender.id
            and earlier.id != message.id
            and 0 <= message.sent_at - earlier.sent_at < _CAPTION_SECONDS
        ]

    def _note_loose_files(self, room: Room, event: Event) -> None:
        if isinstance(event, Change) and event.text is None and room.id in self._loose_files:
            self._loose_files[room.id] = [m for m in self._loose_files[room.id] if m.id != event.message_id]
        elif isinstance(event, Message) and event.place.thread == event.id:
            if event.files and not event.mentioned:
                self._loose_files[room.id] = [*self._loose_before(event), event][-_MOST_LOOSE_FILES:]
            else:
                self._loose_files.pop(room.id, None)


def _unreadable(parser: Parser, raw: Json) -> Unreadable | None:
    sender = parser.sender(raw)
    if not sender or text_at(raw, "content", "m.relates_to", "rel_type") not in ("", "m.thread"):
        return None  # an edit or a vote waits for no answer
    return Unreadable(raw["event_id"], parser.place(raw), sender, wording.UNDECRYPTABLE())
