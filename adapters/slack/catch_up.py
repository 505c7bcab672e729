"""What was sent, edited or deleted while no replica could take it, read from Slack's history."""

import asyncio
import logging
import math
import time
from collections.abc import Container, Iterator
from contextlib import contextmanager

from adapters.chat.retry import RetryLater, wait_for_signal
from adapters.slack import markup
from adapters.slack.api import Identity, Json, SlackApi, SlackError
from adapters.slack.deletions import deletion, file_deletions, is_tombstone, upload_deletions
from adapters.slack.history import is_timestamp, read_page
from adapters.slack.incoming import Incoming, place_at
from adapters.slack.memberships import joined_channels
from adapters.slack.paging import pages
from adapters.slack.settings import NAME
from bot.domain.errors import StorageError
from bot.domain.events import Place
from bot.ports.platform import KeyValueStore, Receiver

logger = logging.getLogger(__name__)

HEARD_UNTIL = "slack.heard_until"
HEARTBEAT_SECONDS = 30.0
RETRY_SECONDS = 2.0
_OVERLAP_SECONDS = 60.0  # for clocks that differ, and a socket that was dead before anyone knew
_FOLLOWED_SECONDS = 7 * 86_400
_VISIBLE_SECONDS = 89 * 86_400  # the free plan hides older messages, which is no deletion
_MOST_THREADS = 200
_MOST_CHANNELS = 200
_REMEMBERED_PLACES = 5_000  # whose channels are searched even if Slack will not list them


class CatchUp:
    """Delivers missed messages. Replicas need no lock: each keeps the order, and the core drops repeats."""

    def __init__(
        self, api: SlackApi, me: Identity, incoming: Incoming, receiver: Receiver, key_values: KeyValueStore
    ) -> None:
        self._api = api
        self._me = me
        self._incoming = incoming
        self._receiver = receiver
        self._key_values = key_values
        self._behind = asyncio.Event()
        self._heard_until = math.inf  # this replica's own: others move the stored time past its gaps

    def missed_something(self) -> None:
        self._behind.set()

    async def run(self) -> None:
        """Runs for as long as events come in. The stored time moves on only while nothing is missing."""
        self._behind.set()
        while True:
            try:
                now = time.time()
                was_asleep = now - self._heard_until > 2 * HEARTBEAT_SECONDS
                if self._behind.is_set() or was_asleep:
                    self._behind.clear()
                    await self._read_missed()
                if not self._behind.is_set():
                    await self._key_values.put(HEARD_UNTIL, str(now))
                    self._heard_until = now
            except (StorageError, RetryLater):
                self._behind.set()
                await asyncio.sleep(RETRY_SECONDS)
            await wait_for_signal(self._behind, HEARTBEAT_SECONDS)

    async def _read_missed(self) -> None:
        if (mark := await self._key_values.get(HEARD_UNTIL)) is None:
            return
        since = min(float(mark), self._heard_until) - _OVERLAP_SECONDS
        followed = await self._receiver.followed(NAME, since - _FOLLOWED_SECONDS, _MOST_THREADS)
        for place in followed:
            if (place.thread or place.direct) and self._incoming.serves(place.channel):
                with _skipping_if_refused(place.channel):
                    await self._hand_over(place, since)
        for channel in await self._channels():
            with _skipping_if_refused(channel):
                await self._search(channel, since, set(followed))

    async def _channels(self) -> list[str]:
        """Where a new conversation may have begun, the likeliest first."""
        known = (place.channel for place in await self._receiver.followed(NAME, 0, _REMEMBERED_PLACES))
        channels = dict.fromkeys([*known, *self._incoming.channels, *await joined_channels(self._api)])
        return list(filter(self._incoming.serves, channels))[:_MOST_CHANNELS]

    async def _search(self, channel: str, since: float, done: set[Place]) -> None:
        """Hand over what is new in a channel's timeline, and in the threads that it shows to have grown."""
        for raw in await self._read(place_at(channel), since - _FOLLOWED_SECONDS, enough=since):
            place = self._incoming.place_of(channel, raw)
            thread = place_at(channel, raw.get("thread_ts") or raw["ts"])
            is_reply = thread.thread != raw["ts"]  # which was also sent to the channel
            has_grown = float(raw["ts"] if is_reply else raw.get("latest_reply", 0)) > since
            if place not in done and not (has_grown and place == thread):
                await self._hand_over_edits(channel, [raw], since)
                await self._hand_over_message(channel, raw, since, known=())
            if has_grown and thread not in done:
                done.add(thread)
                await self._hand_over(thread, since)

    async def _hand_over(self, place: Place, since: float) -> None:
        visible_from = time.time() - _VISIBLE_SECONDS
        known = await self._receiver.message_ids(place)  # first, so that Slack's answer is the newer
        known = {ts for ts in known if is_timestamp(ts) and float(ts) > visible_from}
        oldest = min([since, *(float(ts) - 1 for ts in known)])
        messages = await self._read(place, oldest)
        # Both come before any question is answered.
        await self._hand_over_edits(place.channel, messages, since)
        await self._hand_over_deletions(place, known, messages)
        has_news = any(self._is_new(message, since) for message in messages)
        if not place.direct and has_news and not self._involves_me(messages[0]):
            # What was said before the bot was called in was not said to it.
            messages = messages if float(place.thread) > oldest else await self._read(place, 0)
            joined = next((n for n, message in enumerate(messages) if self._involves_me(message)), 0)
            messages = messages[joined:]
        for raw in messages:
            if self._incoming.place_of(place.channel, raw) == place:
                await self._hand_over_message(place.channel, raw, since, known)

    async def _hand_over_message(self, channel: str, raw: Json, since: float, known: Container[str]) -> None:
        """History does not tell what an edit changed. If the mention is old, the core has answered it."""
        message = None
        is_new = self._is_new(raw, since)
        if (ts := _edited_after(raw, since)) and (raw["ts"] in known or not is_new):
            message = await self._incoming.call_by_edit(channel, raw, ts)
        if is_new and not message:  # also if it is known: it may have been read as a thread's past
            message = await self._incoming.message(channel, raw)
        if message:
            await self._receiver.receive(message)

    async def _hand_over_edits(self, channel: str, messages: list[Json], since: float) -> None:
        for raw in messages:
            if (ts := _edited_after(raw, since)) and (edit := await self._incoming.edit(channel, raw, ts)):
                await self._receiver.receive(edit)

    def _is_new(self, message: Json, since: float) -> bool:
        return float(message["ts"]) > since and message.get("user") != self._me.user

    async def _hand_over_deletions(self, place: Place, known: set[str], messages: list[Json]) -> None:
        channel = place.channel
        left = {message["ts"]: message for message in messages if not is_tombstone(message)}
        for own in (message for message in left.values() if message.get("user") == self._me.user):
            for upload in upload_deletions(channel, {}, own):
                await self._receiver.receive(upload)
        for ts in sorted(known):
            if ts in left:
                for gone in file_deletions(channel, {}, left[ts]):
                    await self._receiver.receive(gone)
            elif await self._is_deleted(channel, ts):
                await self._receiver.receive(deletion(channel, ts, {}))

    async def _is_deleted(self, channel: str, ts: str) -> bool:
        """Ask for the message itself, since an erasure cannot be undone."""
        page = await self._page(Place(NAME, channel, ts), None, {"limit": 1})
        return all(message["ts"] == ts and is_tombstone(message) for message in page["messages"])

    def _involves_me(self, message: Json) -> bool:
        return message.get("user") == self._me.user or markup.mentions(message.get("text", ""), self._me.user)

    async def _read(self, place: Place, since: float, *, enough: float = 0) -> list[Json]:
        """Oldest first. A timeline is paged from its end, and no further once a page reaches `enough`."""
        messages: list[Json] = []
        async for page in pages(lambda cursor: self._page(place, cursor, {"oldest": f"{since:.6f}"})):
            messages += page["messages"]
            if messages and float(messages[-1]["ts"]) <= enough:
                break
        return sorted(messages, key=lambda message: float(message["ts"]))

    async def _page(self, place: Place, cursor: str | None, bounds: Json) -> Json:
        while True:
            try:
                return await read_page(self._api, place, cursor, bounds, final=False)
            except RetryLater as wait:  # live work goes first
                await asyncio.sleep(wait.seconds or RETRY_SECONDS)
            except SlackError as error:
                if error.code != "thread_not_found":
                    raise
                return {"messages": []}


def _edited_after(message: Json, since: float) -> str:
    """The time of its last edit, if that is later."""
    ts: str = message.get("edited", {}).get("ts", "0")
    return ts if float(ts) > since else ""


@contextmanager
def _skipping_if_refused(channel: str) -> Iterator[None]:
    try:
        yield
    except SlackError as error:
        logger.info("could not catch up in %s: %s", channel, error)
