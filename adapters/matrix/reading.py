"""The Channels port, implemented for Matrix: reading linked threads, and stretches of a room."""

import json
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager
from dataclasses import replace

from adapters.matrix.asides import ASIDE_TYPES
from adapters.matrix.audiences import Audiences
from adapters.matrix.client import Client, MatrixError
from adapters.matrix.event_types import ENCRYPTED, MESSAGE
from adapters.matrix.fields import Json, object_at, related, time_of
from adapters.matrix.history import History
from adapters.matrix.links import permalinks_in
from adapters.matrix.paging import pages
from adapters.matrix.parsing import Parser
from adapters.matrix.rooms import Room, Rooms
from adapters.matrix.settings import MatrixSettings
from bot.domain.access import Audience
from bot.domain.approvers import Approvers
from bot.domain.errors import ChatUnavailable, Refusal
from bot.domain.events import Person, Place
from bot.domain.text import one_line
from bot.ports.channels import Link, Reading, Span
from bot.wording import elsewhere as words

_SAID = (MESSAGE, *ASIDE_TYPES, ENCRYPTED)
_ABOUT_ANOTHER = ("m.replace", "m.annotation", "m.reference")  # an edit, a reaction, a vote
_PAGE, _LEAD_IN_PAGE = 500, 50
_LEAD_IN_PAGES = 4  # the top of a room shares its timeline with all its threads, and with edits
_MOST_OLD_ROOTS = 50


class MatrixChannels:
    def __init__(self, settings: MatrixSettings, client: Client, rooms: Rooms, history: History) -> None:
        self.bot_id = settings.user_id
        self._settings = settings
        self._client = client
        self._rooms = rooms
        self._history = history
        self._audiences = Audiences(client, history, settings.user_id)

    def links_in(self, text: str) -> list[Link]:
        if not (links := permalinks_in(text)):
            return []
        by_alias = {room.alias: room.id for room in self._rooms.joined.values()}
        return [replace(link, channel=by_alias.get(link.channel, link.channel)) for link in links]

    async def audiences(
        self, source: str, destination: Place, asker: str, since: float
    ) -> tuple[Audience, Audience]:
        room, here = self._rooms.joined.get(source), self._rooms.joined.get(destination.channel)
        if not (room and here and self._rooms.serves(room)):
            return Audience(source, served=False), Audience(destination.channel)
        with _as_refusal():
            audience = await self._audiences.of(room, since)
            return audience, audience if room is here else await self._audiences.of(here, float("inf"))

    async def member(self, place: Place, person_id: str) -> Person | None:
        room = self._rooms.joined.get(place.channel)
        if not (room and self._rooms.serves(room) and person_id in room.members) or room.successor:
            return None
        person = Parser(self._settings, room).sender({"sender": person_id})
        return None if person is None or person.bot else person

    async def present(self, place: Place, approvers: Approvers) -> list[str]:
        room = self._rooms.joined.get(place.channel)
        members = room.members.items() if room else ()
        return [
            one_line(name or user, 80)
            for user, name in members
            if approvers.include(user) and self._settings.allows(user)
        ]

    async def read_thread(self, link: Link, most: int, reading: Reading) -> None:
        room, parser = self._room(link.channel)
        with _as_refusal():
            linked = await self._history.event(room.id, link.message_id)
            self._add(parser, room, linked, reading)
            root = linked
            if root_id := related(linked, "m.thread"):
                self._add(parser, room, root := await self._history.event(room.id, root_id), reading)
            elif not object_at(root, "unsigned", "m.relations", "m.thread"):
                return
            path = ("rooms", room.id, "relations", root_id or link.message_id, "m.thread")
            async for event in self._newest_first(path, reading, version="v1", limit=_PAGE):
                if len(reading) >= most:
                    reading.is_partial = True
                    return
                self._add(parser, room, event, reading)

    async def read_span(self, span: Span, reading: Reading) -> None:
        room, parser = self._room(span.channel)
        limit, wanted = _PAGE if span.threads else _LEAD_IN_PAGE, json.dumps({"types": _SAID})
        path, seen = ("rooms", room.id, "messages"), 0
        with _as_refusal():
            async for event in self._newest_first(path, reading, version="v3", limit=limit, filter=wanted):
                at, seen = time_of(event), seen + 1
                if at < span.since or len(reading) >= span.most:
                    break
                if not span.threads and seen > _LEAD_IN_PAGE * _LEAD_IN_PAGES:
                    break
                if at < span.until and (span.threads or not related(event, "m.thread")):
                    self._add(parser, room, event, reading)
            threads = dict.fromkeys(message.place.thread for message in reading.messages.values())
            old = [root for root in threads if root and root not in reading.messages]
            for root_id in old[:_MOST_OLD_ROOTS]:  # without its root, a thread's replies make little sense
                self._add(parser, room, await self._history.event(room.id, root_id), reading)

    def _room(self, room_id: str) -> tuple[Room, Parser]:
        if not (room := self._rooms.joined.get(room_id)):
            raise Refusal(words.NOT_READABLE())
        return room, Parser(self._settings, room, with_own=True)

    def _add(self, parser: Parser, room: Room, event: Json, reading: Reading) -> None:
        is_change = any(related(event, relation) for relation in _ABOUT_ANOTHER)
        if event.get("type") not in _SAID or is_change or not event.get("content"):  # a deleted one is empty
            return
        if message := self._history.as_message(parser, room.id, event):
            reading.messages[message.id] = message
        else:
            reading.skipped[event["event_id"]] = self._history.why_unread(parser, room.id, event)

    async def _newest_first(
        self, path: tuple[str, ...], reading: Reading, *, version: str, **query: str | int
    ) -> AsyncIterator[Json]:
        async def get(page_route: str) -> Json:
            while True:
                try:
                    return await self._client.call("GET", page_route)
                except MatrixError as error:
                    if error.wait is None or not await reading.wait_out(error.wait):
                        raise

        async for page in pages(get, path, "", version, dir="b", **query):
            for event in page:
                yield event
            reading.on_progress(0)


@contextmanager
def _as_refusal() -> Iterator[None]:
    try:
        yield
    except MatrixError as error:
        if error.wait is not None:
            raise ChatUnavailable(words.RATE_LIMITED(seconds=max(1, error.wait))) from None
        kind = ChatUnavailable if error.is_transient else Refusal
        raise kind(words.SERVER_SAID(code=error) if error.code else words.TOO_SLOW()) from None
