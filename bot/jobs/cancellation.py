"""Whether a job may go on: not after !stop, and not once its lease has run out."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from bot.domain.errors import LeaseLost, Stopped

_PAUSE_SECONDS = 0.2


class Cancellation:
    def __init__(self, lease_ends: float, *, stopped: bool) -> None:
        self.lease_ends = lease_ends  # on the monotonic clock
        self._stopped = stopped
        self._stoppable: set[asyncio.Timeout] = set()

    @property
    def stopped(self) -> bool:
        return self._stopped

    def stop(self) -> None:
        self._stopped = True
        while self._stoppable:
            self._stoppable.pop().reschedule(0)

    def revoke(self) -> None:
        self.lease_ends = 0
        self.stop()

    def check_stop(self) -> None:
        if self._stopped:
            raise Stopped

    @property
    def lease_lapsed(self) -> bool:
        return time.monotonic() > self.lease_ends

    def check_lease(self) -> None:
        if self.lease_lapsed:
            raise LeaseLost

    @asynccontextmanager
    async def stoppable(self) -> AsyncIterator[None]:
        """Let !stop interrupt the block with Stopped. Keep writes outside, or their outcome is unknown."""
        self.check_stop()
        try:
            async with asyncio.timeout(None) as scope:
                self._stoppable.add(scope)
                try:
                    yield
                finally:
                    self._stoppable.discard(scope)
        except TimeoutError:
            if scope.expired():
                raise Stopped from None
            raise

    async def pause(self) -> None:
        """Sleep briefly while polling for a change by another job, perhaps on another replica."""
        async with self.stoppable():
            await asyncio.sleep(_PAUSE_SECONDS)

    async def wait(self, signal: asyncio.Event, seconds: float) -> None:
        """Wait until the signal comes or the time is up, unless the job is stopped first."""
        async with self.stoppable():
            with suppress(TimeoutError):
                async with asyncio.timeout(seconds):
                    await signal.wait()
