"""A mention comes twice: as `app_mention`, which may lack the files, and as `message`, which has them."""

import asyncio
from contextlib import suppress
from functools import lru_cache

from adapters.chat.retry import RetryLater
from adapters.slack.api import Json, SlackApi, SlackError
from adapters.slack.history import one_message
from adapters.slack.incoming import place_at
from bot.ports.platform import Receiver

WAIT_SECONDS = 0.7  # for the twin, and again for Slack's history; an acknowledgement is due within three
_REMEMBERED = 200


class MentionTwins:
    """Completes an `app_mention` that came first, so that the answer does not start without the files."""

    def __init__(self, api: SlackApi, receiver: Receiver, bot_user: str) -> None:
        self._api = api
        self._receiver = receiver
        self._mention = f"<@{bot_user}"
        self._twin = lru_cache(maxsize=_REMEMBERED)(lambda channel, ts: asyncio.Future[Json]())

    def notice(self, event: Json) -> None:
        """Call this as an event arrives, before it waits for its turn."""
        if event["type"] == "message" and self._mention in (event.get("text") or ""):
            twin = self._twin(event["channel"], event["ts"])
            if not twin.done():
                twin.set_result(_extras(event))

    async def completed(self, event: Json) -> Json:
        if event["type"] != "app_mention" or event.get("files") or "edited" in event:
            return event
        twin = self._twin(event["channel"], event["ts"])
        await asyncio.wait([twin], timeout=WAIT_SECONDS)
        if twin.done():
            return event | twin.result()
        place = place_at(event["channel"], event.get("thread_ts") or event["ts"])
        if event["ts"] not in await self._receiver.message_ids(place):  # else another replica got the twin
            with suppress(SlackError, RetryLater, TimeoutError):  # the core still takes files that come late
                async with asyncio.timeout(WAIT_SECONDS):
                    return event | _extras(await one_message(self._api, place, event["ts"]) or {})
        return event


def _extras(message: Json) -> Json:
    return {key: message[key] for key in ("files", "attachments") if key in message}
