"""Which messages a reply is made of, including those whose ids were never learned or never saved."""

import logging
import time
from collections.abc import Sequence

from adapters.slack.api import Json, SlackApi, SlackError
from adapters.slack.history import is_timestamp, latest_messages
from bot.domain.events import Place
from bot.ports.platform import SentMessages

logger = logging.getLogger(__name__)

_SEARCHED_MESSAGES = 200
_STREAM_EXPECTED = "stream after "  # and a time; it holds the place of the stream's id
_CLOCK_SKEW_SECONDS = 60


class SlackSentMessages:
    """Tracks a reply's messages, and finds its orphans: those that were sent but whose ids were lost.

    A post names its reply in its metadata. A stream has none until it stops, so it is noted beforehand.
    """

    def __init__(self, sent: SentMessages) -> None:
        self._sent = sent
        self.key = sent.key
        self.resumed = sent.resumed
        self.metadata = {"event_type": "longthread_reply", "event_payload": {"reply": sent.key}}

    @property
    def message_ids(self) -> list[str]:
        return list(filter(is_timestamp, self._sent.message_ids))

    @property
    def stopped(self) -> bool:
        return self._sent.stopped

    async def save(self, message_ids: Sequence[str]) -> None:
        await self._sent.save(message_ids)

    def check(self) -> None:
        self._sent.check()

    async def expect_stream(self) -> None:
        await self.save([*self.message_ids, f"{_STREAM_EXPECTED}{time.time():.0f}"])

    async def adopt_orphans(self, api: SlackApi, bot_user: str, place: Place, *, final: bool) -> None:
        try:
            recent = await latest_messages(api, place, _SEARCHED_MESSAGES, final=final)
        except SlackError as error:
            logger.warning("could not look for a half-sent answer: %s", error)
            return
        unsaved = [m for m in recent if m.get("user") == bot_user and m["ts"] not in self.message_ids]
        posts = [message["ts"] for message in unsaved if reply_of(message) == self.key]
        streams = [message["ts"] for message in unsaved if self._may_be_expected_stream(message)]
        if orphans := posts + streams[-1:]:  # turns run in order, so only the last stream can be ours
            await self.save([*self.message_ids, *orphans])

    def _may_be_expected_stream(self, message: Json) -> bool:
        last = self._sent.message_ids[-1] if self._sent.message_ids else ""
        return (
            last.startswith(_STREAM_EXPECTED)
            and "streaming_state" in message
            and reply_of(message) is None
            and float(message["ts"]) > float(last.removeprefix(_STREAM_EXPECTED)) - _CLOCK_SKEW_SECONDS
        )


def reply_of(message: Json) -> object:
    """The key of the reply that one of our messages is a part of."""
    return message.get("metadata", {}).get("event_payload", {}).get("reply")
