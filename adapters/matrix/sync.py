"""The /sync loop. Its checkpoint is saved only after the core has stored the events before it."""

import logging
from collections.abc import AsyncIterator
from dataclasses import dataclass
from itertools import filterfalse
from time import monotonic

from adapters.matrix.client import NOTHING, Client, MatrixError, route
from adapters.matrix.encryption import Encryption
from adapters.matrix.event_types import REDACTION
from adapters.matrix.fields import Json, list_at, object_at, text_at
from adapters.matrix.history import MESSAGE_TYPES, History
from adapters.matrix.identifying import Identifying
from adapters.matrix.incoming import Incoming
from adapters.matrix.joining import Joining
from adapters.matrix.replies import Replies
from adapters.matrix.rooms import STATE_TYPES, Room, Rooms
from adapters.matrix.settings import MatrixSettings
from adapters.matrix.undecrypted import UndecryptedEvents
from bot.domain.errors import StorageError
from bot.ports.platform import KeyValueStore, Receiver

logger = logging.getLogger(__name__)

TIMELINE_EVENTS = 50  # of one room in one sync; any more are fetched as a gap
_POLL_SECONDS = 30.0
# Saving takes a write, and a sync that is cut short for it. After a crash, the core drops the repeats.
_CHECKPOINT_DELAY_SECONDS = 5.0
_FIRST_SYNC_SECONDS = 600.0


@dataclass(frozen=True)
class _Batch:
    """A sync whose state and keys are taken in, and whose messages are not yet handed over."""

    sync: Json
    sessions: set[str]


class Sync:
    """Fetches batches of events, delivers them, and saves the checkpoint."""

    def __init__(
        self,
        settings: MatrixSettings,
        receiver: Receiver,
        key_values: KeyValueStore,
        client: Client,
        encryption: Encryption,
    ) -> None:
        self._user_id = settings.user_id
        self._key_values = key_values
        self._client = client
        self._encryption = encryption
        self.rooms = Rooms(settings, key_values)
        self.history = History(client, encryption, settings.user_id)
        self.joining = Joining(client, settings, self.rooms, receiver)
        self._undecrypted = UndecryptedEvents(key_values, settings.user_id)
        self.replies = Replies(self.history, encryption)
        self._incoming = Incoming(
            settings, receiver, self.rooms, encryption, self.history, self.replies, self._undecrypted
        )
        self.identifying = Identifying(client, self.rooms, receiver)
        self._key = f"matrix since {settings.user_id}"
        self._filter = ""
        self._since = ""
        self._batch: _Batch | None = None
        self._save_at: float | None = None

    async def begin(self) -> None:
        """Learn every room's state. The messages that came meanwhile wait for the first `step`."""
        # Our own events pass the filter: the token must move past them, or Synapse rereads them every time.
        timeline = {"types": MESSAGE_TYPES + STATE_TYPES, "limit": TIMELINE_EVENTS}
        room = {"state": {"types": STATE_TYPES}, "timeline": timeline}
        unwanted = {"account_data": NOTHING}
        wanted = {"room": room | unwanted | {"ephemeral": NOTHING}, "presence": NOTHING} | unwanted
        made = await self._client.call("POST", route("user", self._user_id, "filter"), wanted)
        self._filter = text_at(made, "filter_id")
        await self.joining.resolve_addresses()
        await self.identifying.resolve_addresses()
        await self._undecrypted.load()
        started_before = await self.rooms.load()
        self._since = (await self._key_values.get(self._key) or "") if started_before else ""
        try:
            self._batch = await self._fetch(_FIRST_SYNC_SECONDS, full_state="true")
        except MatrixError as error:
            if error.status != 400 or not self._since:
                raise
            logger.warning("the homeserver does not know the checkpoint; reading on from now")
            self._since = ""
            self._batch = await self._fetch(_FIRST_SYNC_SECONDS)
        await self.identifying.note_upgrades()
        if not self._since:  # the very first start: what has been said so far is history
            self.rooms.records.read = list(self.rooms.joined)
            await self._deliver(self._batch)
            self._save_soon()
            await self.save()
            await self._encryption.maintain_keys()
        elif await self.joining.reconsider():
            self._save_soon()

    async def step(self, *, wait: bool) -> None:
        """Hand over one sync. After a failure, the next step takes up the same one."""
        if self._batch is None:
            poll_seconds = self._poll_seconds() if wait else 0
            self._batch = await self._fetch(poll_seconds + 30, timeout=round(poll_seconds * 1000))
        await self._deliver(self._batch)
        if self._save_at is not None and self._save_at <= monotonic():
            await self.save()
        await self._encryption.maintain_keys()

    async def save(self) -> None:
        if self._save_at is not None:
            await self._undecrypted.save()
            await self._key_values.put(self._key, self._since)
            await self.rooms.save()  # last, since a room marked as read is read on from the checkpoint
            self._save_at = None

    def _poll_seconds(self) -> float:
        deadlines = [end for end in (self._save_at, self._undecrypted.next_deadline()) if end is not None]
        return max(0.0, min([_POLL_SECONDS, *(end - monotonic() for end in deadlines)]))

    async def _fetch(self, seconds: float, **query: str | int) -> _Batch:
        path = route("sync", version="v3", filter=self._filter, since=self._since, **query)
        sync = await self._client.call("GET", path, seconds=seconds)
        self.rooms.absorb(sync)
        return _Batch(sync, self._encryption.absorb(sync))

    async def _identify_rooms(self, batch: _Batch) -> None:
        """Before their messages are handed over, so that none is answered without its room's rules."""
        await self.identifying.note_upgrades()
        if any(room not in self.rooms.records.read for room in object_at(batch.sync, "rooms", "join")):
            await self.identifying.resolve_addresses()

    async def _deliver(self, batch: _Batch) -> None:
        end, joined = batch.sync["next_batch"], object_at(batch.sync, "rooms", "join")
        await self._identify_rooms(batch)
        if await self.joining.consider(batch.sync):
            self._save_soon()
            if self._since:  # an invitation is told once, so it is saved before the checkpoint passes it
                await self.save()
        if await self._incoming.retry_undecrypted(batch.sessions):
            self._save_soon()
        new = [room_id for room_id in joined if room_id not in self.rooms.records.read]
        for room_id, news in joined.items():
            if self._since and self.rooms.serves(room := self.rooms.joined[room_id]):
                async for event in self._events(room, news, end, new=room_id in new):
                    await self._hand_over(room, event)
        self._since, self._batch = end, None
        self.rooms.records.read += new
        if new or object_at(batch.sync, "rooms", "invite"):
            self._save_soon()

    async def _hand_over(self, room: Room, event: Json) -> None:
        try:
            if await self._incoming.take(room, event):
                self._save_soon()
        except (MatrixError, StorageError):
            raise
        except Exception:  # it would fail on every try, and hold up all rooms
            logger.exception("event %s was skipped", event.get("event_id"))

    async def _events(self, room: Room, news: Json, end: str, *, new: bool) -> AsyncIterator[Json]:
        """Redactions come first, so that no question is answered with text that is deleted by now.

        The sync's own timeline is always used, since Tuwunel's pages leave out the event at `end`.
        """
        timeline = list_at(news, "timeline", "events")
        if new:
            async for event in _if_readable(room, self.history.since_invitation(room.id, end, timeline)):
                yield event
            return
        for event in filter(_is_redaction, timeline):
            yield event
        if object_at(news, "timeline").get("limited"):
            async for event in _if_readable(room, self._gap(room, end, timeline)):
                yield event
        for event in filterfalse(_is_redaction, timeline):
            yield event

    async def _gap(self, room: Room, end: str, timeline: list[Json]) -> AsyncIterator[Json]:
        """What came between the checkpoint and the timeline."""
        known = {event.get("event_id") for event in timeline}
        async for event in self.history.redactions(room.id, self._since, end):
            if event.get("event_id") not in known:
                yield event
        async for event in self.history.between(room.id, self._since, end):
            if event.get("event_id") not in known and not _is_redaction(event):
                yield event

    def _save_soon(self) -> None:
        if self._save_at is None:
            self._save_at = monotonic() + _CHECKPOINT_DELAY_SECONDS


def _is_redaction(event: Json) -> bool:
    return event.get("type") == REDACTION


async def _if_readable(room: Room, events: AsyncIterator[Json]) -> AsyncIterator[Json]:
    try:
        async for event in events:
            yield event
    except MatrixError as error:
        if error.is_transient:
            raise
        logger.warning("could not read what was missed in %s: %s", room.id, error)
