"""The Platform port, implemented for Matrix."""

import logging
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from dataclasses import replace
from pathlib import Path

from adapters.matrix.client import MatrixError
from adapters.matrix.connection import Connection
from adapters.matrix.links import permalink
from adapters.matrix.media import USUAL_UPLOAD_LIMIT
from adapters.matrix.parsing import Parser
from adapters.matrix.reply import MatrixReply
from adapters.matrix.settings import NAME, MatrixSettings
from bot.domain.events import Channel, File, Message, Person, Place, unread_root
from bot.ports.channels import Channels
from bot.ports.platform import KeyValueStore, Receiver, Reply, SentMessages

logger = logging.getLogger(__name__)


class MatrixPlatform:
    """Serves the core's calls through the current Connection."""

    name = NAME

    def __init__(
        self, settings: MatrixSettings, receiver: Receiver, key_values: KeyValueStore, data_dir: Path
    ) -> None:
        self.upload_limit = USUAL_UPLOAD_LIMIT
        self._settings = settings
        self._receiver = receiver
        self._key_values = key_values
        self._data_dir = data_dir
        self._current: Connection | None = None

    @asynccontextmanager
    async def connected(self) -> AsyncIterator[None]:
        # Nothing is carried over from an earlier connection: another process may have had the device since.
        self._current = connection = Connection(
            self._settings, self._receiver, self._key_values, self._data_dir
        )
        try:
            await connection.open()
            self.upload_limit = connection.media.upload_limit
            yield
        finally:
            self._current = None
            await connection.close()

    def trouble(self) -> str | None:
        return self._current.trouble() if self._current else "not connected"

    async def listen(self) -> None:
        await self._connection.listen()

    def reply(self, place: Place, asker: Person, sent: SentMessages) -> Reply:
        return MatrixReply(self._connection.outbox, place, sent)

    def working(self, message: Message) -> AbstractAsyncContextManager[None]:
        return self._connection.notices.typing(message.place.channel)

    async def earlier(self, message: Message, limit: int) -> list[Message]:
        sync = self._connection.sync
        if not (room := sync.rooms.joined.get(message.place.channel)):
            return []
        try:
            parser = Parser(self._settings, room)
            found = await sync.history.earlier(parser, message, limit)
            return [
                await sync.replies.fetched(parser, each) if each.id == each.place.thread else each
                for each in found
            ]
        except MatrixError as error:
            logger.warning("could not read a thread in %s: %s", room.id, error)
            return [unread_root(message)]

    async def message(self, place: Place, message_id: str) -> Message | None:
        sync = self._connection.sync
        if not (room := sync.rooms.joined.get(place.channel)):
            return None
        try:
            parser = Parser(self._settings, room)
            message = await sync.history.message(parser, room.id, message_id)
            message = message and await sync.replies.fetched(parser, message)
        except MatrixError as error:
            logger.warning("could not read a message in %s: %s", room.id, error)
            return None
        return message and replace(message, place=place)

    async def describe(self, place: Place) -> Channel | None:
        room = self._connection.sync.rooms.joined.get(place.channel)
        return Channel(room.name or room.alias, room.topic) if room else None

    async def download(self, file: File, limit: int) -> bytes:
        return await self._connection.media.download(file, limit)

    async def upload(self, place: Place, path: Path) -> str:
        return await self._connection.media.upload(place, path)

    def link(self, place: Place, message_id: str) -> str:
        return permalink(place.channel, message_id, self._settings.user_id.partition(":")[2])

    @property
    def channels(self) -> Channels:
        return self._connection.channels

    @property
    def _connection(self) -> Connection:
        assert self._current, "only inside connected()"
        return self._current
