"""One of Slack's native streams: a message that can only grow, for a few minutes."""

from time import monotonic
from typing import Protocol

from adapters.chat.retry import OutcomeUnknown
from adapters.slack.api import Json, SlackError
from adapters.slack.blocks import Part

LIFETIME_SECONDS = 240.0  # Slack ends a stream after about five minutes


class Send(Protocol):
    """Calls a Web API method in the reply's channel."""

    async def __call__(self, method: str, arguments: Json, *, final: bool) -> Json: ...


class Stream:
    """Appends to a streamed message, and stops it."""

    def __init__(self, send: Send, ts: str, shown: str | None, metadata: Json) -> None:
        self.ts = ts
        self.live = True
        self._send = send
        self._shown = shown  # None if that is not known for sure
        self._metadata = metadata
        self._ends_at = monotonic() + LIFETIME_SECONDS

    async def grow_into(self, part: Part, *, final: bool) -> bool:
        """False if only an edit can make the message show this part."""
        shown = self._shown
        if shown is None or part.above or not part.markdown.startswith(shown) or monotonic() > self._ends_at:
            return False
        more = {"ts": self.ts, "markdown_text": part.markdown[len(shown) :] or None}
        try:
            if final or part.below:
                ending = {"blocks": part.below or None, "metadata": self._metadata}
                await self._send("chat.stopStream", more | ending, final=final)
                self.live = False
            elif more["markdown_text"]:
                await self._send("chat.appendStream", more, final=False)
        except (SlackError, OutcomeUnknown):
            self._shown = None
            return False
        self._shown = part.markdown
        return True

    async def stop(self, *, final: bool) -> None:
        try:
            await self._send("chat.stopStream", {"ts": self.ts, "metadata": self._metadata}, final=final)
        except SlackError:
            self._shown = None  # it had ended already
        self.live = False
