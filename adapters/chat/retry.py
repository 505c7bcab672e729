"""Retrying calls that a platform cannot take now, and waiting for a signal with a timeout."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import TypeVar

from bot.domain.errors import LongthreadError

FIRST_PAUSE_SECONDS = 0.5

Result = TypeVar("Result")


class RetryLater(LongthreadError):
    """The call should be repeated later: the platform is throttling or down, or no send is spare."""

    def __init__(self, seconds: float | None = None) -> None:
        super().__init__("the platform cannot take this now")
        self.seconds = seconds


class OutcomeUnknown(RetryLater):
    """No clear answer came back, so the call may have taken effect."""


async def keep_trying(attempt: Callable[[], Awaitable[Result]], longest_pause: float = 30) -> Result:
    """Try for as long as it raises RetryLater. The pauses double, unless the error names one."""
    pause = FIRST_PAUSE_SECONDS
    while True:  # every send and sync passes here, and tenacity would add to the cost of each
        try:
            return await attempt()
        except RetryLater as error:
            named = error.seconds
        await asyncio.sleep(pause if named is None else named)
        pause = min(2 * pause, longest_pause)


async def wait_for_signal(signal: asyncio.Event, seconds: float | None) -> bool:
    """Whether it is set by the end of this time."""
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await signal.wait()
    return signal.is_set()
