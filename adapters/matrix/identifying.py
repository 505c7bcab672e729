"""Telling the core which room is which, so that the rules for a room reach it under any name."""

import asyncio
import logging

from adapters.matrix.client import Client, MatrixError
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
        """Find the rooms that rules and budgets name by address."""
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
        """The old room must name the new one too, unless the bot has left it and cannot check."""
        old = self._rooms.joined.get(room.predecessor)
        return bool(room.predecessor) and (old is None or old.successor == room.id)

    async def _room_at(self, address: str) -> str:
        try:
            room_id = await self._client.room_at(address, _SECONDS)
        except MatrixError as error:
            if address not in self._missing:
                logger.warning(
                    "the config has rules or a budget for %s, which is not found: %s", address, error
                )
            self._missing.add(address)
            return ""
        self._missing.discard(address)
        return room_id
