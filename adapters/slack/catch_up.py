"""What was sent or deleted while no replica could take them, read from the threads that the bot follows."""

import asyncio
import logging
import math
import time

from adapters.chat.retry import RetryLater, wait_for_signal
from adapters.slack import markup
from adapters.slack.api import Identity, Json, SlackApi, SlackError
from adapters.slack.deletions import deletion, file_deletions, is_tombstone, upload_deletions
from adapters.slack.history import is_timestamp, next_cursor, read_page
from adapters.slack.incoming import Incoming, place_of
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
        self._heard_until = math.inf  # by this replica: others move the stored mark past what it missed

    def missed_something(self) -> None:
        self._behind.set()

    async def run(self) -> None:
        """Runs for as long as events come in. The mark moves on only while nothing is missing."""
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
        for place in await self._receiver.followed(NAME, since - _FOLLOWED_SECONDS, _MOST_THREADS):
            if (place.thread or place.direct) and self._incoming.serves(place.channel):
                try:
                    await self._hand_over(place, since)
                except SlackError as error:
                    logger.info("could not catch up in %s: %s", place.channel, error)

    async def _hand_over(self, place: Place, since: float) -> None:
        def is_new(message: Json) -> bool:
            in_place = place_of(place.channel, message) == place
            return in_place and float(message["ts"]) > since and not message.get("bot_id")

        visible_from = time.time() - _VISIBLE_SECONDS
        known = await self._receiver.message_ids(place)  # first, so that Slack's answer is the newer
        known = {ts for ts in known if is_timestamp(ts) and float(ts) > visible_from}
        messages = await self._read(place, min([since, *(float(ts) - 1 for ts in known)]))
        await self._hand_over_deletions(place, known, messages)  # before any question is answered
        if not place.direct and any(map(is_new, messages)) and not self._involves_me(messages[0]):
            # What was said before the bot was called in was not said to it.
            messages = await self._read(place, 0)
            joined = next((n for n, message in enumerate(messages) if self._involves_me(message)), 0)
            messages = messages[joined:]
        for raw in filter(is_new, messages):
            if message := await self._incoming.message(place.channel, raw):
                await self._receiver.receive(message)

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

    async def _read(self, place: Place, since: float) -> list[Json]:
        messages: list[Json] = []
        cursor = None
        while True:
            page = await self._page(place, cursor, {"oldest": f"{since:.6f}"})
            messages += page["messages"]
            if not (cursor := next_cursor(page)):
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
