"""Slack's rate limits. Its figures are minimums: previews keep to them, and the rest heeds only a 429."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from time import monotonic

from adapters.live_reply import NotNow
from adapters.pacing import Pacer

_PER_MINUTE = {
    "chat.postMessage": 60,  # in each channel
    "chat.startStream": 20,
    "chat.appendStream": 100,
    "chat.stopStream": 20,
    "reactions.add": 20,  # Slack allows 50, but only 20 removals
    "reactions.remove": 20,
}
_USUAL_PER_MINUTE = 50
_BURST_SECONDS = 20


class Budget:
    """One method's allowance."""

    def __init__(self, method: str, share: Callable[[], float]) -> None:
        per_second = _PER_MINUTE.get(method, _USUAL_PER_MINUTE) / 60
        burst = 3 if method == "chat.postMessage" else per_second * _BURST_SECONDS
        self._pacer = Pacer(per_second, burst, share)
        self._paused_until = 0.0
        self._queue = asyncio.Lock()
        self._queued = 0

    @asynccontextmanager
    async def turn(self, *, final: bool) -> AsyncIterator[None]:
        """Make one call inside this. One that is not final raises NotNow unless there is budget to spare."""
        if not final:
            if self._queued:
                raise NotNow
            await self._pacer.take(final=False)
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
                await self._pacer.take(final=False)  # leaves that much less for previews
            yield

    def throttled(self, seconds: float) -> None:
        self._paused_until = max(self._paused_until, monotonic() + seconds)
        self._pacer.throttled(seconds)
