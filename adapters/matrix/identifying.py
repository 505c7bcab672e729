"""Telling the core which room is which, so that the rules for a room reach it under any name."""

import asyncio
import logging

from adapters.matrix.client import Client, MatrixError, route
from adapters.matrix.fields import text_at
from adapters.matrix.rooms import Room, Rooms
from bot.domain.errors import StorageError
from bot.ports.platform import Receiver

logger = logging.getLogger(__name__)

_LONGEST_PAUSE_SECONDS = 60.0
_SECONDS = 20


class Identifying:
    def __init__(self, client: Client, rooms: Rooms, receiver: Receiver) -> None:
        self._client = client
        self._rooms = rooms
        self._receiver = receiver
        self._missing: set[str] = set()
        self._told: dict[str, str] = {}

    async def resolve_addresses(self) -> None:
        """The directory is asked, because a room can claim any address for itself."""
        addresses = self._receiver.addresses
        found = zip(addresses, await asyncio.gather(*map(self._room_at, addresses)), strict=True)
        await self._receiver.identify_channels({address: room for address, room in found if room}, {})

    async def keep_resolving(self) -> None:
        """A room may be made, or given its address, while the bot runs."""
        pause = 1.0
        while self._receiver.addresses:
            await asyncio.sleep(pause if self._missing else _LONGEST_PAUSE_SECONDS)
            pause = min(pause * 2, _LONGEST_PAUSE_SECONDS)
            try:
                await self.resolve_addresses()
            except StorageError as error:
                logger.warning("the rooms' addresses are not stored yet: %s", error)

    async def note_upgrades(self) -> None:
        rooms = (room for room in self._rooms.joined.values() if self._is_upgrade(room))
        if new := {room.id: room.predecessor for room in rooms if room.id not in self._told}:
            await self._receiver.identify_channels({}, new)
            self._told |= new

    def _is_upgrade(self, room: Room) -> bool:
        """The old room must agree, if the bot is still in it. Else the new one's word keeps the rules."""
        old = self._rooms.joined.get(room.predecessor)
        return bool(room.predecessor) and (old is None or old.successor == room.id)

    async def _room_at(self, address: str) -> str:
        try:
            found = await self._client.call("GET", route("directory", "room", address), seconds=_SECONDS)
        except MatrixError as error:
            if address not in self._missing:
                logger.warning(
                    "the config has rules or a budget for %s, which is not found: %s", address, error
                )
            self._missing.add(address)
            return ""
        self._missing.discard(address)
        return text_at(found, "room_id")
