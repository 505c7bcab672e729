"""What Slack tells about a channel: its name and its topic."""

import asyncio
from contextlib import suppress
from functools import lru_cache
from time import monotonic

from adapters.chat.retry import RetryLater
from adapters.slack import markup
from adapters.slack.api import Json, SlackApi, SlackError
from adapters.slack.background import Background
from bot.domain.events import Channel

LOOKUP_SECONDS = 1.0  # an answer waits no longer for a channel's name
_REMEMBERED_CHANNELS = 5_000
_REMEMBERED_SECONDS = 60
_CHANGES = ("channel_topic", "channel_name", "group_topic", "group_name")


def name_of(info: Json) -> str:
    """Empty for a group DM: Slack makes that name of its members' handles, which no erasure could find."""
    return "" if info.get("is_mpim") else str(info.get("name", ""))


class _Known:
    def __init__(self) -> None:
        self.channel: Channel | None = None
        self.stale_at = 0.0
        self.lookup: asyncio.Task[None] | None = None


class ChannelNames:
    """Looks up channels' names and topics, with a cache. Who may read a channel is never decided by it."""

    def __init__(self, api: SlackApi, background: Background) -> None:
        self._api = api
        self._background = background
        self._remembered = lru_cache(maxsize=_REMEMBERED_CHANNELS)(lambda channel: _Known())

    async def describe(self, channel: str) -> Channel | None:
        known = self._remembered(channel)
        if monotonic() >= known.stale_at:
            known.stale_at = monotonic() + _REMEMBERED_SECONDS
            known.lookup = self._background.start(self._look_up(channel, known))
        if known.lookup and not known.lookup.done():
            await asyncio.wait([known.lookup], timeout=LOOKUP_SECONDS)
        return known.channel

    def notice(self, event: Json) -> None:
        """Slack announces a new name or topic as a message. Other replicas learn it within a minute."""
        if event.get("subtype") in _CHANGES:
            self._remembered(event["channel"]).stale_at = 0

    async def _look_up(self, channel: str, known: _Known) -> None:
        known.channel = None  # an old name could replace a newer one that another replica has stored
        with suppress(SlackError, RetryLater):
            info = (await self._api.call("conversations.info", {"channel": channel}, final=False))["channel"]
            topic = markup.as_typed(info.get("topic", {}).get("value", ""), {})
            known.channel = Channel(name_of(info), topic)
