"""Retrying calls that a platform cannot take now, and waiting for a signal with a timeout."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import TypeVar

from tenacity import AsyncRetrying, RetryCallState, retry_if_exception_type, wait_exponential

from bot.domain.errors import LongthreadError

FIRST_PAUSE_SECONDS = 0.5

Result = TypeVar("Result")


class RetryLater(LongthreadError):
    """The call should be repeated later: the platform is throttling or down, or no send is spare."""

    def __init__(self, seconds: float | None = None) -> None:
        super().__init__("the platform cannot take this now")
        self.seconds = seconds


async def keep_trying(attempt: Callable[[], Awaitable[Result]], longest_pause: float = 30) -> Result:
    """Try for as long as it raises RetryLater. The pauses double, unless the error names one."""
    doubling = wait_exponential(FIRST_PAUSE_SECONDS, max=longest_pause)

    def pause(state: RetryCallState) -> float:
        error = state.outcome and state.outcome.exception()
        return (
            error.seconds if isinstance(error, RetryLater) and error.seconds is not None else doubling(state)
        )

    async def awaited() -> Result:  # tenacity would not await what a lambda returns
        return await attempt()

    return await AsyncRetrying(retry=retry_if_exception_type(RetryLater), wait=pause)(awaited)


async def wait_for_signal(signal: asyncio.Event, seconds: float | None) -> bool:
    """Whether it is set by the end of this time."""
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await signal.wait()
    return signal.is_set()
