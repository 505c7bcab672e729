"""The real adapter against the stand-in, with a core that only takes notes."""

import asyncio
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field

from adapters.slack.platform import SlackPlatform
from adapters.slack.settings import SlackSettings
from bot.domain.errors import LeaseLost, StorageError
from tests.support.slack.records import ANN, APP_TOKEN, BOT_TOKEN


@dataclass
class RecordingCore:
    """A Receiver and a KeyValueStore, in memory."""

    received: list = field(default_factory=list)
    threads: list = field(default_factory=list)
    places: list = field(default_factory=list)
    notes: dict = field(default_factory=dict)
    wanted: bool = True
    failures: int = 0

    @property
    def stored(self):
        """What is left when repeats are dropped."""
        return list({event.id: event for event in self.received}.values())

    @property
    def texts(self):
        return [event.text for event in self.stored]

    async def receive(self, event):
        if self.failures:
            self.failures -= 1
            raise StorageError
        self.received.append(event)
        return self.wanted

    async def threads_of(self, platform, channel, person_id, limit):
        return self.threads[:limit]

    async def followed(self, platform, since, limit):
        return self.places[:limit]

    async def message_ids(self, place):
        return set()

    async def get(self, key):
        return self.notes.get(key)

    async def put(self, key, value):
        self.notes[key] = value


@dataclass
class MemorySentMessages:
    key: str = "reply-1"
    resumed: bool = False
    message_ids: list = field(default_factory=list)
    lost: bool = False
    stopped: bool = False

    async def save(self, message_ids):
        self.message_ids = list(message_ids)

    def check(self):
        if self.lost:
            raise LeaseLost


def settings_for(slack, **changes):
    usual = {"bot_token": BOT_TOKEN, "app_token": APP_TOKEN, "api_url": f"{slack.url}/api", "admins": [ANN]}
    return SlackSettings(**usual | changes)


def platform_for(slack, core, **changes):
    return SlackPlatform(settings_for(slack, **changes), core, core, lambda: 1.0)


@asynccontextmanager
async def running(platform):
    async def run():
        async with platform.connected():
            await platform.listen()

    task = asyncio.create_task(run())
    try:
        yield platform
    finally:
        task.cancel()
        with suppress(asyncio.CancelledError):
            await task
