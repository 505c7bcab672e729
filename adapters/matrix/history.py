"""Reading what a sync does not bring: gaps, single events, and threads under way."""

import json
from collections.abc import AsyncIterator
from dataclasses import replace
from functools import partial

from adapters.matrix.asides import ASIDE_TYPES
from adapters.matrix.client import Client, MatrixError, route
from adapters.matrix.encryption import Encryption
from adapters.matrix.event_types import ENCRYPTED, MEMBER, MESSAGE, REACTION, REDACTION
from adapters.matrix.fields import Json, object_at, text_at
from adapters.matrix.paging import pages
from adapters.matrix.parsing import Parser
from bot.domain.events import LeftOut, Message, MessageChange

MESSAGE_TYPES = [MESSAGE, *ASIDE_TYPES, ENCRYPTED, REACTION, REDACTION]
PAGE_EVENTS = 100
_FURTHEST_BACK = 2000  # events


class History:
    """Fetches past events from the homeserver."""

    def __init__(self, client: Client, encryption: Encryption, user_id: str) -> None:
        self._client = client
        self._encryption = encryption
        self._user_id = user_id

    async def event(self, room_id: str, event_id: str) -> Json:
        """Not yet decrypted; empty if it is gone or hidden."""
        try:
            return await self._client.call("GET", route("rooms", room_id, "event", event_id))
        except MatrixError as error:
            if error.is_transient:
                raise
            return {}

    async def message(self, parser: Parser, room_id: str, event_id: str) -> Message | None:
        return self.as_message(parser, room_id, await self.event(room_id, event_id))

    def between(self, room_id: str, start: str, end: str) -> AsyncIterator[Json]:
        wanted = json.dumps({"types": MESSAGE_TYPES, "not_senders": [self._user_id]})
        return self._events(("rooms", room_id, "messages"), start, dir="f", to=end, filter=wanted)

    def redactions(self, room_id: str, start: str, end: str) -> AsyncIterator[Json]:
        wanted = json.dumps({"types": [REDACTION]})
        return self._events(("rooms", room_id, "messages"), start, dir="f", to=end, filter=wanted)

    async def since_invitation(self, room_id: str, end: str, timeline: list[Json]) -> AsyncIterator[Json]:
        """In a room that the bot has just joined, what is older was not meant for it."""
        events: list[Json] = []
        async for event in self._newest_first(room_id, end, timeline):
            if event.get("type") == MEMBER and event.get("state_key") == self._user_id:
                before = text_at(event, "unsigned", "prev_content", "membership")
                if text_at(event, "content", "membership") != "join" or before not in ("invite", "join"):
                    break
            if len(events) == _FURTHEST_BACK:
                break
            events.append(event)
        for event in reversed(events):
            yield event

    async def earlier(self, parser: Parser, message: Message, limit: int) -> list[Message]:
        """The thread's root is kept however long the thread is: it says what the thread is about."""
        room_id, thread = message.place.channel, message.place.thread
        raw = await self.event(room_id, thread)
        root = self.as_message(parser.with_own() if message.place.direct else parser, room_id, raw)
        root = root or parser.gap(self._encryption.decrypt_event(room_id, raw) or raw, is_root=True)
        if root and root.sent_at >= message.sent_at:  # the message is a file that came before its caption
            return []
        opening = [replace(root, place=message.place)] if root else []
        digest = object_at(raw, "unsigned", "m.relations", "m.thread")
        if digest.get("count") == 1 and text_at(digest, "latest_event", "event_id") == message.id:
            return opening
        replies: list[Message] = []
        passed, seen = False, 0
        relations = ("rooms", room_id, "relations", thread, "m.thread")
        async for event in self._events(relations, "", version="v1", dir="b"):
            if len(opening) + len(replies) == limit or (seen := seen + 1) > _FURTHEST_BACK:
                break
            if passed and (
                reply := self.as_message(parser, room_id, event) or self.gap(parser, room_id, event)
            ):
                replies.append(reply)
            passed |= event.get("event_id") == message.id
        return opening + replies[::-1]

    def as_message(self, parser: Parser, room_id: str, event: Json) -> Message | None:
        """A fetched event, decrypted and with its latest edit. None if it is not to be read."""
        latest = object_at(event, "unsigned", "m.relations", "m.replace")
        message, edit = (
            parser.parse(self._encryption.decrypt_event(room_id, e) or {}) for e in (event, latest)
        )
        if not isinstance(message, Message):
            return None
        if isinstance(edit, MessageChange) and edit.text is not None and edit.sender_id == message.sender.id:
            return replace(message, text=edit.text, edit_id=edit.id)
        return message

    def why_unread(self, parser: Parser, room_id: str, event: Json) -> LeftOut:
        return parser.why_left_out(self._encryption.decrypt_event(room_id, event) or event)

    def gap(self, parser: Parser, room_id: str, event: Json) -> Message | None:
        """A mark for a fetched event that `as_message` does not read, if an asker should hear of it."""
        return parser.gap(self._encryption.decrypt_event(room_id, event) or event)

    async def _newest_first(self, room_id: str, end: str, timeline: list[Json]) -> AsyncIterator[Json]:
        """A sync's timeline, and then all before it."""
        for event in reversed(timeline):
            yield event
        known = {event.get("event_id") for event in timeline}
        async for event in self._events(("rooms", room_id, "messages"), end, dir="b"):
            if event.get("event_id") not in known:
                yield event

    async def _events(
        self, path: tuple[str, ...], start: str, *, version: str = "v3", **query: str
    ) -> AsyncIterator[Json]:
        get = partial(self._client.call, "GET")
        async for page in pages(get, path, start, version, limit=PAGE_EVENTS, **query):
            for event in page:
                yield event
