"""Slack's rate limits. Its figures are minimums: previews keep below them, and the rest heeds only a 429."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from time import monotonic

from adapters.pacing import Pacer
from adapters.patience import NotNow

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


class Budget:
    """One method's allowance."""

    def __init__(self, method: str, share: Callable[[], float]) -> None:
        per_minute, burst = _SPARE.get(method, _USUALLY_SPARE)
        self._pacer = Pacer(per_minute / 60, burst, share)
        self._paused_until = 0.0
        self._queue = asyncio.Lock()
        self._queued = 0

    async def take_spare(self) -> None:
        """Raises NotNow unless there is a call to spare."""
        if self._queued:
            raise NotNow
        await self._pacer.take(final=False)

    @asynccontextmanager
    async def turn(self, *, final: bool) -> AsyncIterator[None]:
        """Make one call inside this."""
        if not final:
            await self.take_spare()
            yield
        elif self._queued or monotonic() < self._paused_until:
            self._queued += 1
            try:
                async with self._queue:  # one at a time, or all that waited would meet the next 429 together
                    await asyncio.sleep(self._paused_until - monotonic())
                    yield
            finally:
                self._queued -= 1
        else:
            with suppress(NotNow):
                await self.take_spare()  # leaves that much less for previews
            yield

    def throttled(self, seconds: float) -> None:
        self._paused_until = max(self._paused_until, monotonic() + seconds)
        self._pacer.throttled(seconds)
