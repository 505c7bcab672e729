"""A mention comes twice: as `app_mention`, which may lack the files, and as `message`, which has them."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache

from adapters.chat.retry import RetryLater
from adapters.slack.api import Json, SlackApi, SlackError
from adapters.slack.history import one_message
from adapters.slack.incoming import place_at
from bot.ports.platform import Receiver

WAIT_SECONDS = 0.7  # for the twin, and again for Slack's history; an acknowledgement is due within three
_REMEMBERED = 200


@dataclass
class _Mention:
    """The files and attachments of one mention: those of its `message`, and those that the core has."""

    sent: asyncio.Future[Json] = field(default_factory=asyncio.Future)
    stored: Json | None = None


class MentionTwins:
    """Completes an `app_mention` that came first with its twin's files, and recognises the second twin."""

    def __init__(self, api: SlackApi, receiver: Receiver, bot_user: str) -> None:
        self._api = api
        self._receiver = receiver
        self._address = f"<@{bot_user}"
        self._remembered = lru_cache(maxsize=_REMEMBERED)(lambda channel, ts: _Mention())

    def notice(self, event: Json) -> None:
        """Call this as an event arrives, before it waits for its turn."""
        if event["type"] == "message" and (mention := self._mention(event)) and not mention.sent.done():
            mention.sent.set_result(_extras(event))

    async def completed(self, event: Json) -> Json:
        if event["type"] != "app_mention" or event.get("files") or not (mention := self._mention(event)):
            return event
        if not mention.sent.done():
            await asyncio.wait([mention.sent], timeout=WAIT_SECONDS)
        if mention.sent.done():
            return event | mention.sent.result()
        place = place_at(event["channel"], event.get("thread_ts") or event["ts"])
        if event["ts"] not in await self._receiver.message_ids(place):  # else another replica got the twin
            with suppress(SlackError, RetryLater, TimeoutError):  # the core still takes files that come late
                async with asyncio.timeout(WAIT_SECONDS):
                    return event | _extras(await one_message(self._api, place, event["ts"]) or {})
        return event

    def is_stored(self, event: Json) -> bool:
        """Whether the core has all that this event says. It would take a transaction to find that out."""
        mention = self._mention(event)
        return mention is not None and mention.stored == _extras(event)

    def note_stored(self, event: Json) -> None:
        if mention := self._mention(event):
            mention.stored = _extras(event)

    def _mention(self, event: Json) -> _Mention | None:
        is_mention = event["type"] == "app_mention" or self._address in (event.get("text") or "")
        return (
            self._remembered(event["channel"], event["ts"]) if is_mention and "edited" not in event else None
        )


def _extras(message: Json) -> Json:
    return {key: message[key] for key in ("files", "attachments") if key in message}
