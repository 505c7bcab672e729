"""Sending events, under one rate budget: final answers first, then previews and reactions."""

import asyncio
import logging
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from uuid import uuid4

from adapters.chat.pacing import Pacer
from adapters.chat.retry import NotNow
from adapters.matrix.client import Client, MatrixError, route
from adapters.matrix.encryption import ENCRYPTED, Encryption
from adapters.matrix.fields import Json, text_at
from adapters.matrix.rooms import Room, Rooms
from bot.domain.errors import Undeliverable
from bot.domain.events import Place

logger = logging.getLogger(__name__)

_BURST = 10  # Synapse's default; it matters only once a 429 has shown that there is a limit
_BUSY_SENDS = 2  # with this many under way, only final answers are added: a homeserver queues them all
_MOST_WAITING_CARDS = 50
_REACTION_PAUSE_SECONDS = 1.0


class Unanswered(NotNow):
    """The homeserver may have taken the event all the same."""


def placed(content: Json, place: Place) -> Json:
    if not place.thread:
        return content
    fallback = {"is_falling_back": True, "m.in_reply_to": {"event_id": place.thread}}
    return content | {"m.relates_to": {"rel_type": "m.thread", "event_id": place.thread, **fallback}}


class Outbox:
    def __init__(self, client: Client, encryption: Encryption, rooms: Rooms) -> None:
        self._client = client
        self._encryption = encryption
        self._rooms = rooms
        self._pacer = Pacer(None, _BURST)
        self._under_way = 0
        self._buttons: deque[tuple[str, str, deque[str]]] = deque(maxlen=_MOST_WAITING_CARDS)
        self._buttons_waiting = asyncio.Event()

    def room(self, room_id: str) -> Room:
        if room := self._rooms.joined.get(room_id):
            return room
        raise Undeliverable("the bot is not in the room")

    async def send(
        self, room_id: str, content: Json, *, final: bool, transaction: str = "", kind: str = "m.room.message"
    ) -> str:
        """The event's id. Raises NotNow or Undeliverable."""
        if final:
            await self._pacer.take()
        elif self._under_way >= _BUSY_SENDS:
            raise NotNow
        else:
            self._pacer.take_spare()
        room = self.room(room_id)
        self._under_way += 1
        try:
            if room.encrypted and kind != "m.reaction":  # apps count only the reactions that are in the clear
                kind, content = ENCRYPTED, await self._encryption.sealed(room, kind, content)
            path = route("rooms", room_id, "send", kind, transaction or uuid4().hex)
            return text_at(await self._client.call("PUT", path, content), "event_id")
        except MatrixError as error:
            raise self._next_step(error) from error
        finally:
            self._under_way -= 1

    async def redact(self, room_id: str, event_id: str) -> None:
        await self._pacer.take()
        try:
            await self._client.call("PUT", route("rooms", room_id, "redact", event_id, uuid4().hex), {})
        except MatrixError as error:
            raise self._next_step(error) from error

    def offer(self, room_id: str, event_id: str, icons: Sequence[str]) -> None:
        """Set these reactions when there is budget to spare. The typed commands work meanwhile."""
        if icons:
            self._buttons.append((room_id, event_id, deque(icons)))
            self._buttons_waiting.set()

    async def keep_reacting(self) -> None:
        """The newest card goes first: it is the one that someone is looking at."""
        while True:
            await self._buttons_waiting.wait()
            room_id, event_id, icons = self._buttons[-1]
            relation = {"rel_type": "m.annotation", "event_id": event_id, "key": icons[0]}
            try:
                with suppress(Undeliverable):  # it is there already, or reactions are not allowed
                    await self.send(room_id, {"m.relates_to": relation}, final=False, kind="m.reaction")
                icons.popleft()
            except NotNow as wait:
                await asyncio.sleep(wait.seconds or _REACTION_PAUSE_SECONDS)
            while self._buttons and not self._buttons[-1][2]:
                self._buttons.pop()
            if not self._buttons:
                self._buttons_waiting.clear()

    def _next_step(self, error: MatrixError) -> NotNow | Undeliverable:
        if error.wait is not None:
            self._pacer.throttled(error.wait)
            return NotNow(0)  # the pacer does the waiting
        if not error.passing:
            return Undeliverable(f"the homeserver answered {error}")
        logger.warning("a send failed: %s", error)
        return Unanswered()
