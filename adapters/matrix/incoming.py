"""Handing a room's events to the core: decrypted, and with the files that they point at."""

from collections import deque
from dataclasses import replace

from adapters.matrix.captions import Captions
from adapters.matrix.encryption import Encryption
from adapters.matrix.event_types import REDACTION
from adapters.matrix.fields import Json, related, text_at
from adapters.matrix.history import History
from adapters.matrix.parsing import Parser, as_edited
from adapters.matrix.replies import Replies
from adapters.matrix.rooms import Room, Rooms
from adapters.matrix.settings import MatrixSettings
from adapters.matrix.undecrypted import UndecryptedEvent, UndecryptedEvents
from bot.domain.events import EditDeletion, Event, Message, MessageChange, Unreadable
from bot.ports.platform import Receiver
from bot.wording import matrix as wording

_REMEMBERED_NOTICES = 1000


class Incoming:
    """Decrypts and parses room events, and passes them to the Receiver."""

    def __init__(
        self,
        settings: MatrixSettings,
        receiver: Receiver,
        rooms: Rooms,
        encryption: Encryption,
        history: History,
        replies: Replies,
        undecrypted: UndecryptedEvents,
    ) -> None:
        self._settings = settings
        self._receiver = receiver
        self._rooms = rooms
        self._encryption = encryption
        self._history = history
        self._undecrypted = undecrypted
        self._replies = replies
        self._captions = Captions()
        self._told: deque[tuple[str, str]] = deque(maxlen=_REMEMBERED_NOTICES)

    async def take(self, room: Room, raw: Json, *, wait_for_key: bool = True) -> bool:
        """True if the event was of any interest."""
        is_redaction = raw.get("type") == REDACTION
        # A redaction from another app on the bot's account counts. Only this device's own name a transaction.
        by_another_app = is_redaction and not text_at(raw, "unsigned", "transaction_id")
        if raw.get("sender") == self._settings.user_id and not by_another_app:
            return False
        parser = Parser(self._settings, room)
        if not is_redaction and not parser.sender(raw):
            if related(raw, "m.thread") and (
                gap := parser.gap(self._encryption.decrypt_event(room.id, raw) or {})
            ):
                return await self._receiver.receive(gap)
            return False
        if not (clear := self._encryption.decrypt_event(room.id, raw)):
            undecrypted = UndecryptedEvent(
                room.id, raw["event_id"], text_at(raw, "content", "session_id")[:100]
            )
            if not (wait_for_key and self._undecrypted.hold(undecrypted)):
                await self._give_up(parser, raw, undecrypted)
            return True
        if not (event := parser.parse(clear)):
            return False
        if isinstance(event, Message):
            event = await self._replies.completed(parser, event, clear)
        if isinstance(event, MessageChange) and is_redaction:
            await self._receiver.receive(await self._as_deletion(parser, event))
            self._captions.note(event)
            return True
        for gathered in self._captions.gather(event):
            await self._receiver.receive(gathered)
        self._captions.note(event)
        if isinstance(event, MessageChange) and not room.direct and parser.has_mention(clear):
            await self._hand_over_call(parser, event, clear)
        return True

    async def retry_undecrypted(self, sessions: set[str]) -> bool:
        """Give a last try to the messages whose keys came, or whose time is up. True if there were any."""
        due = self._undecrypted.due(sessions)
        for undecrypted in due:
            if room := self._rooms.joined.get(undecrypted.room_id):
                await self.take(
                    room, await self._history.event(room.id, undecrypted.event_id), wait_for_key=False
                )
            self._undecrypted.release(undecrypted)
        return bool(due)

    async def _hand_over_call(self, parser: Parser, change: MessageChange, edit: Json) -> None:
        """Hand the edited message over, if it is the edit that added the mention."""
        raw = await self._history.event(change.channel, change.message_id)
        original = self._encryption.decrypt_event(change.channel, raw)
        if not original or original.get("sender") != change.sender_id:
            return
        before, after = [await self._message(parser, each) for each in (original, as_edited(original, edit))]
        if before and after and after.mentioned and not before.mentioned:
            await self._receiver.receive(replace(after, edit_id=change.id, first_sent_at=before.sent_at))

    async def _message(self, parser: Parser, clear: Json) -> Message | None:
        parsed = parser.parse(clear)
        return await self._replies.completed(parser, parsed, clear) if isinstance(parsed, Message) else None

    async def _as_deletion(self, parser: Parser, redaction: MessageChange) -> Event:
        """A redacted edit leaves its message as it was without it."""
        platform, room_id, target = redaction.platform, redaction.channel, redaction.message_id
        if (edited := await self._receiver.edited_by(platform, room_id, target)) is None:
            return redaction
        left = await self._history.message(parser, room_id, edited)
        return EditDeletion(target, platform, room_id, edited, left.text if left else "")

    async def _give_up(self, parser: Parser, raw: Json, undecrypted: UndecryptedEvent) -> None:
        sender, place = parser.sender(raw), parser.place(raw)
        relation = text_at(raw, "content", "m.relates_to", "rel_type")
        if relation == "m.thread" and not place.direct and (gap := parser.gap(raw)):
            # Under its own id, so that the message still counts if it becomes readable later.
            await self._receiver.receive(replace(gap, id=f"{gap.id} gap"))
        if not sender or sender.bot or relation not in ("", "m.thread"):
            return  # an edit or a vote waits for no answer
        # In a group, the message may not have been for the bot: one notice for each missing key will do.
        occasion = (undecrypted.session_id, related(raw, "m.thread"))
        if place.direct or occasion not in self._told:
            await self._receiver.receive(
                Unreadable(undecrypted.event_id, place, sender, wording.UNDECRYPTABLE())
            )
            self._told.append(occasion)
