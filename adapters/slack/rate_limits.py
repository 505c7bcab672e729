"""Slack's rate limits. The published ones are minimums, so only previews are held below them.

Other calls slow down only after a 429.
"""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress

from adapters.chat.rate_limiter import RateLimiter
from adapters.chat.retry import RetryLater

# What previews may spend: calls a minute, and at once. Together they stay within Slack's figure.
_SPARE = {
    "chat.postMessage": (30, 3),  # of 60 in each channel
    "chat.update": (25, 12),  # of 50
    "chat.startStream": (13, 7),  # of 20
    "chat.stopStream": (13, 7),
    "chat.appendStream": (80, 20),  # of 100
    "reactions.add": (13, 7),  # of 50, but only 20 can be removed
    "reactions.remove": (13, 7),
}
_USUALLY_SPARE = (30, 15)  # of 50


class MethodRateLimiter(RateLimiter):
    """The rate limiter of one Web API method."""

    def __init__(self, method: str, share: Callable[[], float]) -> None:
        per_minute, burst = _SPARE.get(method, _USUALLY_SPARE)
        super().__init__(per_minute / 60, burst, share)

    @asynccontextmanager
    async def acquire(self, *, final: bool) -> AsyncIterator[None]:
        """Make one call inside this."""
        if not final:
            self.take_spare()
            yield
        elif self.is_backlogged:
            async with self.queued():  # or all that waited would meet the next 429 together
                await asyncio.sleep(self.pause)
                yield
        else:
            with suppress(RetryLater):
                self.take_spare()  # leaves that much less for previews
            yield
