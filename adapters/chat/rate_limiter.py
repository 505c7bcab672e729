"""Rate limiting of sends: final answers queue, while previews and reactions use only spare capacity."""

import asyncio
import math
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from time import monotonic

from adapters.chat.retry import RetryLater

SLOWDOWN_SECONDS = 300.0  # the usual rate returns after this long without a 429
_KEPT_FOR_FINALS = 0.25  # of the burst
_MOST_SLOWDOWN = 8  # of a known rate


class RateLimiter:
    """A token bucket. With `per_second=None` it is unlimited until the first 429.

    `share()` is this replica's fraction of the budget.
    """

    def __init__(
        self, per_second: float | None, burst: float, share: Callable[[], float] = lambda: 1.0
    ) -> None:
        self._usual_gap = 1 / per_second if per_second else 0.0  # seconds per send
        self._gap = self._usual_gap
        self._longest_wait = 0.0
        self._burst = burst
        self._share = share
        self._tokens = burst
        self._counted_at = monotonic()
        self._paused_until = -math.inf
        self._queue = asyncio.Lock()  # wakes its waiters in order
        self._queued = 0

    @property
    def pause(self) -> float:
        """What is left of the wait that a 429 asked for."""
        return max(0.0, self._paused_until - monotonic())

    @property
    def is_backlogged(self) -> bool:
        return bool(self._queued or self.pause)

    def take_spare(self) -> None:
        """Spend one send without waiting. Raises RetryLater if there is none to spare."""
        wait = self._wait_for(1 + (self._capacity() - 1) * _KEPT_FOR_FINALS)
        if wait or self._queued:
            raise RetryLater(wait or None)
        self._tokens -= 1

    async def take(self) -> None:
        """Spend one send, as soon as there is one."""
        async with self.queued():
            while wait := self._wait_for(1):  # noqa: ASYNC110 (only time refills the bucket)
                await asyncio.sleep(wait)
            self._tokens -= 1

    @asynccontextmanager
    async def queued(self) -> AsyncIterator[None]:
        """One at a time, in order. Nothing is spare while anyone is queued."""
        self._queued += 1
        try:
            async with self._queue:
                yield
        finally:
            self._queued -= 1

    def throttled(self, seconds: float) -> None:
        """The platform answered 429: pause everybody for this long, and go slower afterwards."""
        now = monotonic()
        self._longest_wait = max(self._longest_wait, seconds)
        if now >= self._paused_until:  # else the send began before the pause, and is counted already
            if self._usual_gap:
                self._gap = min(self._gap * 2, self._usual_gap * _MOST_SLOWDOWN)
            else:  # the wait is what our gap between sends was short of the server's
                self._gap = min(self._gap + seconds, self._longest_wait * 2)
        self._paused_until = self._counted_at = max(self._paused_until, now + seconds)
        self._tokens = 1

    def _capacity(self) -> float:
        return max(1.0, self._burst * self._share())

    def _wait_for(self, tokens: float) -> float:
        """Seconds until the bucket holds this many."""
        now = monotonic()
        if now < self._paused_until:
            return self._paused_until - now
        if now > self._paused_until + SLOWDOWN_SECONDS:
            self._gap, self._longest_wait = self._usual_gap, 0.0
        if not self._gap:
            self._tokens = self._capacity()
            return 0.0
        gap = self._gap / self._share()
        self._tokens = min(self._capacity(), self._tokens + (now - self._counted_at) / gap)
        self._counted_at = now
        return max(0.0, (tokens - self._tokens) * gap)
