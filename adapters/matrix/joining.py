"""Getting into rooms: by an allowed person's invitation, or by following an upgrade."""

import asyncio
import json
import logging
from contextlib import suppress

from adapters.chat.retry import wait_for_signal
from adapters.matrix.client import NOTHING, Client, MatrixError, route
from adapters.matrix.event_types import MEMBER
from adapters.matrix.fields import Json, list_at, object_at, text_at
from adapters.matrix.rooms import Room, Rooms
from adapters.matrix.settings import NAME, MatrixSettings
from bot.ports.platform import Receiver
from bot.wording import matrix as wording

logger = logging.getLogger(__name__)

_LONGEST_PAUSE_SECONDS = 600.0


class Joining:
    """Decides which rooms to join, and joins them in the background."""

    def __init__(self, client: Client, settings: MatrixSettings, rooms: Rooms, receiver: Receiver) -> None:
        self._client = client
        self._settings = settings
        self._rooms = rooms
        self._receiver = receiver
        self._wanted = asyncio.Event()

    async def resolve_addresses(self) -> None:
        """Find the rooms that `rooms` lists by address."""
        for address in (room for room in self._settings.rooms if room.startswith("#")):
            try:
                self._rooms.listed.add(await self._client.room_at(address))
            except MatrixError as error:
                if error.is_transient and error.status != 502:  # 502 is the address's own server being away
                    raise
                logger.warning("no room has the address %s: %s", address, error)

    async def consider(self, sync: Json) -> bool:
        """Note which rooms to join, for `keep_joining`. True if the records changed."""
        changed = False
        for room_id in object_at(sync, "rooms", "join"):
            changed |= self._rooms.records.to_join.pop(room_id, None) is not None
            room = self._rooms.joined[room_id]
            changed |= self._note_upgrade(room)
            changed |= await self._move(room, self._rooms.joined.get(room.successor))
            changed |= await self._move(self._rooms.joined.get(room.predecessor), room)
        for room_id, invitation in object_at(sync, "rooms", "invite").items():
            changed |= await self._note_invitation(room_id, list_at(invitation, "invite_state", "events"))
        return changed

    async def reconsider(self) -> bool:
        """Look again at the invitations that were ignored: the config may have been mended since."""
        rooms = dict.fromkeys(["state", "timeline", "ephemeral", "account_data"], NOTHING)
        wanted = json.dumps({"room": rooms, "presence": NOTHING, "account_data": NOTHING})
        sync = await self._client.call("GET", route("sync", filter=wanted), seconds=600)
        return await self.consider({"rooms": {"invite": object_at(sync, "rooms", "invite")}})

    async def keep_joining(self) -> None:
        """Apart from the sync, because joining a room on another server can take minutes."""
        pause = 1.0
        while True:
            self._wanted.clear()
            wanted = list(self._rooms.records.to_join.items())
            settled = all(await asyncio.gather(*(self._join(*entry) for entry in wanted)))
            pause = 1.0 if settled else min(pause * 2, _LONGEST_PAUSE_SECONDS)
            await wait_for_signal(self._wanted, None if settled else pause)

    async def _join(self, room_id: str, via_user: str) -> bool:
        server = via_user.partition(":")[2]
        try:
            await self._client.call("POST", route("join", room_id, via=server, server_name=server), {})
        except MatrixError as error:
            logger.warning("could not join %s: %s", room_id, error)
            if error.is_transient:
                return False
            if not self._wanted.is_set():  # else an invitation to it may have come meanwhile
                self._rooms.records.to_join.pop(room_id, None)
        return True

    def _want(self, room_id: str, via_user: str, *, direct: bool) -> None:
        records = self._rooms.records
        if direct and room_id not in records.direct:
            records.direct.append(room_id)
        if room_id not in self._rooms.joined:
            records.to_join[room_id] = via_user
            self._wanted.set()

    async def _note_invitation(self, room_id: str, state: list[Json]) -> bool:
        room, inviter = Room(room_id), ""
        for event in state:
            room.apply(event)
            if event.get("type") == MEMBER and event.get("state_key") == self._settings.user_id:
                inviter = text_at(event, "sender")
                room.marked_direct = object_at(event, "content").get("is_direct") is True
        if room_id not in self._rooms.records.upgraded.values():
            if not self._settings.allows(inviter):
                logger.warning("ignored an invitation from %r, who is not in allow", inviter)
                return False
            await self.resolve_addresses()
            if not self._rooms.serves(room):
                logger.warning("declined an invitation to %r, which is not in rooms", room_id)
                with suppress(MatrixError):
                    reason = {"reason": wording.ROOM_NOT_LISTED()}
                    await self._client.call("POST", route("rooms", room_id, "leave"), reason)
                return False
        self._want(room_id, inviter, direct=room.marked_direct)
        return True

    def _note_upgrade(self, room: Room) -> bool:
        if not room.successor or room.id in self._rooms.records.upgraded or not self._rooms.serves(room):
            return False
        self._rooms.records.upgraded[room.id] = room.successor
        self._want(room.successor, room.upgraded_by, direct=room.marked_direct)
        return True

    async def _move(self, old: Room | None, new: Room | None) -> bool:
        """Both rooms must name each other, or a tombstone could push a conversation into any room."""
        if not (old and new and old.successor == new.id and new.predecessor == old.id):
            return False
        if old.id in self._rooms.records.moved:
            return False
        await self._receiver.channel_moved(NAME, old.id, new.id)
        self._rooms.records.moved.append(old.id)
        return True
