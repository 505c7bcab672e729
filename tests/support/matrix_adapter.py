"""The Matrix adapter on its own, with a core that only takes notes."""

import asyncio
import uuid
from contextlib import asynccontextmanager

import pytest

from adapters.matrix.platform import MatrixPlatform
from adapters.matrix.settings import MatrixSettings
from bot.domain.errors import StorageError
from bot.domain.events import Person, Place
from tests.support.matrix import team
from tests.support.waiting import until

POISON = "a message that the core cannot take"


class SentMessages:
    def __init__(self, key=None, resumed=False):
        self.key = key or uuid.uuid4().hex
        self.resumed = resumed
        self.message_ids = []
        self.stopped = False

    async def save(self, message_ids):
        self.message_ids = list(message_ids)

    def check(self):
        pass


class Adapter:
    """A Receiver and a KeyValueStore in one. Unlike the core, it keeps repeats for tests to see."""

    def __init__(self, chat, data_dir):
        self.chat = chat
        self.data_dir = data_dir
        self.events, self.moves, self.notes = [], [], {}
        self.full = False
        self.configure()

    def configure(self, **changes):
        self.settings = MatrixSettings(**self.chat.settings | changes)
        self.platform = MatrixPlatform(self.settings, self, self, self.data_dir)

    @asynccontextmanager
    async def running(self):
        async with self.platform.connected():
            listening = asyncio.create_task(self.platform.listen())
            try:
                yield self
            finally:
                listening.cancel()
                await asyncio.wait([listening])
                if not listening.cancelled():
                    listening.result()

    async def receive(self, event):
        if self.full:
            raise StorageError
        if getattr(event, "text", None) == POISON:
            raise ValueError
        self.events.append(event)
        return True

    async def edited_by(self, platform, channel, event_id):
        return None

    async def channel_moved(self, platform, old, new):
        self.moves.append((platform, old, new))

    addresses = ()

    async def identify_channels(self, addresses, predecessors):
        pass

    async def get(self, key):
        return self.notes.get(key)

    async def put(self, key, value):
        self.notes[key] = value

    async def got(self, event_id):
        def found():
            return next((event for event in self.events if event.id == event_id), None)

        return await until(found, lambda: f"for {event_id} in {self.events}; {self.platform.trouble()}")

    async def texts(self, room=None):
        """The text of every message so far. One more is sent to be sure that nothing is on its way."""
        last = await self.chat.send(room or self.chat.room, {"msgtype": "m.text", "body": "that is all"})
        self.events.remove(await self.got(last))
        return [event.text for event in self.events if event.kind == "message"]

    async def thread(self):
        return (await self.got(await self.chat.start("hello"))).place

    async def devices(self):
        return {device["device_id"] for device in (await self.chat.as_bot("GET", "devices"))["devices"]}

    async def keys(self):
        """What the homeserver publishes about the bot."""
        ann = self.chat.members.get("ann")
        ask = ann.call if ann else self.chat.as_bot
        return await ask("POST", "keys", "query", body={"device_keys": {self.chat.bot: []}})

    def reply(self, place: Place, sent=None):
        return self.platform.reply(place, Person(self.chat.user_id("ann"), "Ann"), sent or SentMessages())


@asynccontextmanager
async def welcomed(homeserver, data_dir, *, encrypted=False):
    async with team(homeserver, encrypted=encrypted) as chat, Adapter(chat, data_dir).running() as adapter:
        await chat.welcome()
        yield adapter


@pytest.fixture
async def plain(homeserver, tmp_path):
    async with welcomed(homeserver, tmp_path) as adapter:
        yield adapter


@pytest.fixture
async def encrypted(homeserver, tmp_path):
    async with welcomed(homeserver, tmp_path, encrypted=True) as adapter:
        yield adapter


@pytest.fixture(params=["plain", "encrypted"])
async def either(request, homeserver, tmp_path):
    async with welcomed(homeserver, tmp_path, encrypted=request.param == "encrypted") as adapter:
        yield adapter
