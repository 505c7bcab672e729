"""What Slack tells about a channel: its name, its topic, and what kind it is."""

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


async def channel_info(api: SlackApi, channel: str, *, final: bool = True) -> Json:
    """The channel as it is now. Raises RetryLater or SlackError, such as `missing_scope` for an older app."""
    return dict((await api.call("conversations.info", {"channel": channel}, final=final))["channel"])


def name_of(info: Json) -> str:
    """Empty for a group DM: Slack makes that name of its members' handles, which no erasure could find."""
    return "" if info.get("is_mpim") else str(info.get("name", ""))


class _Known:
    def __init__(self) -> None:
        self.channel: Channel | None = None
        self.stale_at = 0.0
        self.lookup: asyncio.Task[None] | None = None


class Channels:
    """Looks up channels' names and topics, with a cache. Too old a view to decide who may read."""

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
        known.channel = None  # an old view could undo what another replica has learnt
        with suppress(SlackError, RetryLater):
            info = await channel_info(self._api, channel, final=False)
            topic = markup.as_typed(info.get("topic", {}).get("value", ""), {})
            known.channel = Channel(name_of(info), topic)
