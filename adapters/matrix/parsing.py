"""Turning a decrypted Matrix event into the core's. No I/O."""

import json
import mimetypes

from adapters.matrix.asides import ASIDE_TYPES, aside_text
from adapters.matrix.event_types import ENCRYPTED, MESSAGE, REACTION, REDACTION
from adapters.matrix.fields import Json, object_at, redacted_id, related, text_at, time_of
from adapters.matrix.formatted import with_full_body
from adapters.matrix.mentions import MentionDetector
from adapters.matrix.rendering import without_small_print
from adapters.matrix.rooms import Room
from adapters.matrix.settings import NAME, MatrixSettings
from bot.domain.events import (
    ButtonPress,
    File,
    LeftOut,
    Message,
    MessageChange,
    Person,
    Place,
    left_out_message,
)
from bot.domain.text import one_line

_NOTICE = "m.notice"  # what bots send
_TEXTS = ("m.text", "m.emote", "m.location", _NOTICE)
_FILES = ("m.image", "m.file", "m.audio", "m.video")


class Parser:
    """Parses the events of one room."""

    def __init__(self, settings: MatrixSettings, room: Room, *, with_own: bool = False) -> None:
        """`with_own` lets this bot's own answers through, as any other bot's."""
        self._with_own = with_own
        self._settings = settings
        self._room = room
        self._bot = MentionDetector(settings.user_id, room.members.get(settings.user_id, ""))

    def with_own(self) -> "Parser":
        return Parser(self._settings, self._room, with_own=True)

    def parse(self, event: Json) -> Message | MessageChange | ButtonPress | None:
        event_id, content = text_at(event, "event_id"), object_at(event, "content")
        if event.get("type") == REDACTION:  # counts whoever made it: moderators delete too
            target = redacted_id(event)
            deletion = MessageChange(event_id, NAME, self._room.id, target, text_at(event, "sender"), None)
            return deletion if target else None
        if not (sender := self.sender(event)):
            return None
        if event.get("type") == REACTION and not sender.bot and (target := related(event, "m.annotation")):
            key = text_at(content, "m.relates_to", "key")
            return ButtonPress(event_id, NAME, self._room.id, target, key, sender)
        if event.get("type") in ASIDE_TYPES:
            return self._aside(event, sender)
        if event.get("type") != MESSAGE:
            return None
        if target := related(event, "m.replace"):
            said = self._said(object_at(content, "m.new_content"), sender)
            return MessageChange(event_id, NAME, self._room.id, target, sender.id, said[0]) if said else None
        if not (said := self._said(content, sender)):
            return None
        text, named, files = said
        mentioned = not sender.bot and (named or self._bot.is_listed(content))
        others = self._bot.names_others(content, sender.id, self._room.members)
        place = self.place(event)
        return Message(
            event_id, place, sender, text, time_of(event), mentioned, files, mentions_others=others
        )

    def has_mention(self, edit: Json) -> bool:
        """Whether the message mentions the bot after this edit."""
        content = object_at(edit, "content", "m.new_content")
        return self._bot.is_listed(content) or self._bot.read(content)[1]

    def sender(self, event: Json) -> Person | None:
        settings, user_id = self._settings, text_at(event, "sender")
        if user_id == settings.user_id:
            is_bot = self._with_own
        else:
            is_bot = bool(user_id) and settings.is_bot(user_id) and not settings.ignores(user_id)
        if not (is_bot or settings.allows(user_id)):
            return None
        name = one_line(self._room.members.get(user_id, ""), 100) or user_id[1:].partition(":")[0]
        if is_bot or text_at(event, "content", "msgtype") == _NOTICE:
            return Person(user_id, name, bot=True)
        return Person(user_id, name, settings.is_admin(user_id))

    def place(self, event: Json) -> Place:
        top = "" if self._room.direct else text_at(event, "event_id")
        return Place(NAME, self._room.id, related(event, "m.thread") or top, self._room.direct)

    def only_inherits_mention(self, reply: Json, original: Json) -> bool:
        """Some apps copy into a reply the mentions of the message that it quotes."""
        if original.get("sender") == self._settings.user_id:
            return False
        return self._bot.is_listed(object_at(original, "content")) and not self._bot.read(reply["content"])[1]

    def why_left_out(self, event: Json) -> LeftOut:
        """For an event that gives no message. It is decrypted, if that was possible."""
        user_id = text_at(event, "sender")
        if not object_at(event, "content") or user_id == self._settings.user_id or self.sender(event):
            return "unreadable"
        if self._settings.ignores(user_id):
            return "ignored"
        return "unlisted_bot" if text_at(event, "content", "msgtype") == _NOTICE else "not_allowed"

    def gap(self, event: Json, *, is_root: bool = False) -> Message | None:
        """A mark for a thread's root, an unlisted bot's notice or an undecrypted event that is not read."""
        why, content = self.why_left_out(event), object_at(event, "content")
        if not content or event.get("sender") == self._settings.user_id or related(event, "m.replace"):
            return None
        lacks_key = why == "unreadable" and event.get("type") == ENCRYPTED
        if not (is_root or lacks_key or why == "unlisted_bot"):
            return None
        return left_out_message(text_at(event, "event_id"), self.place(event), time_of(event), why)

    def _aside(self, event: Json, sender: Person) -> Message | MessageChange | None:
        event_id, content = text_at(event, "event_id"), object_at(event, "content")
        if target := related(event, "m.replace"):
            content = object_at(content, "m.new_content")
        if not (text := aside_text(event["type"], content)):
            return None
        if target:
            return MessageChange(event_id, NAME, self._room.id, target, sender.id, text)
        return Message(event_id, self.place(event), sender, text, time_of(event), is_aside=True)

    def _said(self, content: Json, sender: Person) -> tuple[str, bool, tuple[File, ...]] | None:
        if sender.id == self._settings.user_id:
            content = without_small_print(content)
        if content.get("msgtype") in _TEXTS:
            content = with_full_body(content, by_bot=sender.bot)
            return (*self._bot.read(content), ()) if text_at(content, "body") else None
        if content.get("msgtype") not in _FILES:
            return None
        name = text_at(content, "filename") or text_at(content, "body")
        caption, named = self._bot.read(content) if name != text_at(content, "body") else ("", False)
        return caption, named, (_file(one_line(name, 255) or "file", content),)


def as_edited(original: Json, edit: Json) -> Json:
    """The event with the edit's content and time. No edit can move it to another thread."""
    relation = object_at(original, "content", "m.relates_to")
    content = {**object_at(edit, "content", "m.new_content"), "m.relates_to": relation}
    return {**original, "content": content, "origin_server_ts": edit.get("origin_server_ts", 0)}


def replied_to(event: Json) -> str:
    relation = object_at(event, "content", "m.relates_to")
    return "" if relation.get("is_falling_back") else text_at(relation, "m.in_reply_to", "event_id")


def _file(name: str, content: Json) -> File:
    media_type = text_at(content, "info", "mimetype") or mimetypes.guess_type(name)[0]
    size = object_at(content, "info").get("size")
    source = object_at(content, "file") or {"url": text_at(content, "url")}
    return File(
        name,
        media_type or "application/octet-stream",
        size if isinstance(size, int) else None,
        json.dumps(source),
    )
