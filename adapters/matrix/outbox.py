"""Sending events under one rate limit: final answers first, then previews and reactions."""

import asyncio
import logging
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from uuid import uuid4

from adapters.chat.rate_limiter import RateLimiter
from adapters.chat.retry import OutcomeUnknown, RetryLater
from adapters.matrix.client import Client, MatrixError, route
from adapters.matrix.encryption import Encryption
from adapters.matrix.event_types import ENCRYPTED, MESSAGE, REACTION
from adapters.matrix.fields import Json, text_at
from adapters.matrix.rooms import Room, Rooms
from bot.domain.errors import Undeliverable
from bot.domain.events import Place

logger = logging.getLogger(__name__)

_BURST = 10  # Synapse's default; it matters only once a 429 has shown that there is a limit
_BUSY_SENDS = 2  # with this many under way, only final answers are added: a homeserver queues them all
_MOST_WAITING_CARDS = 50
_REACTION_PAUSE_SECONDS = 1.0


class Outbox:
    """Sends events to rooms, encrypted where the room is."""

    def __init__(self, client: Client, encryption: Encryption, rooms: Rooms) -> None:
        self._client = client
        self._encryption = encryption
        self._rooms = rooms
        self._limiter = RateLimiter(None, _BURST)
        self._under_way = 0
        self._buttons: deque[tuple[str, str, deque[str]]] = deque(maxlen=_MOST_WAITING_CARDS)
        self._buttons_waiting = asyncio.Event()

    def room(self, room_id: str) -> Room:
        if room := self._rooms.joined.get(room_id):
            return room
        raise Undeliverable("the bot is not in the room")

    async def post(self, place: Place, content: Json, *, final: bool, transaction: str) -> str:
        """Send a new message, into the place's thread if it has one."""
        if not place.thread:
            return await self.send(place.channel, content, final=final, transaction=transaction)
        room = self.room(place.channel)
        latest = room.latest.of(place.thread) or await self._ask_for_latest(room, place.thread)
        fallback = {"is_falling_back": True, "m.in_reply_to": {"event_id": latest}}
        content = content | {"m.relates_to": {"rel_type": "m.thread", "event_id": place.thread, **fallback}}
        event_id = await self.send(room.id, content, final=final, transaction=transaction)
        room.latest.note(place.thread, event_id)
        return event_id

    async def send(
        self, room_id: str, content: Json, *, final: bool, transaction: str = "", kind: str = MESSAGE
    ) -> str:
        """The event's id. Raises RetryLater or Undeliverable."""
        if final:
            await self._limiter.take()
        elif self._under_way >= _BUSY_SENDS:
            raise RetryLater
        else:
            self._limiter.take_spare()
        room = self.room(room_id)
        self._under_way += 1
        try:
            if room.encrypted and kind != REACTION:  # apps count only the reactions that are in the clear
                kind, content = ENCRYPTED, await self._encryption.encrypt_event(room, kind, content)
            path = route("rooms", room_id, "send", kind, transaction or uuid4().hex)
            return text_at(await self._client.call("PUT", path, content), "event_id")
        except MatrixError as error:
            raise self._next_step(error) from error
        finally:
            self._under_way -= 1

    async def redact(self, room_id: str, event_id: str) -> None:
        await self._limiter.take()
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
                    await self.send(room_id, {"m.relates_to": relation}, final=False, kind=REACTION)
                icons.popleft()
            except RetryLater as wait:
                await asyncio.sleep(wait.seconds or _REACTION_PAUSE_SECONDS)
            while self._buttons and not self._buttons[-1][2]:
                self._buttons.pop()
            if not self._buttons:
                self._buttons_waiting.clear()

    async def _ask_for_latest(self, room: Room, thread: str) -> str:
        try:
            root = await self._client.call("GET", route("rooms", room.id, "event", thread))
        except MatrixError:  # no answer should wait or fail for the sake of a fallback
            return thread
        return text_at(root, "unsigned", "m.relations", "m.thread", "latest_event", "event_id") or thread

    def _next_step(self, error: MatrixError) -> RetryLater | Undeliverable:
        if error.wait is not None:
            self._limiter.throttled(error.wait)
            return RetryLater(0)  # the limiter does the waiting
        if not error.is_transient:
            return Undeliverable(f"the homeserver answered {error}")
        logger.warning("a send failed: %s", error)
        return OutcomeUnknown()
