"""Previews of an answer while the model streams it. Only the newest is sent, so the model never waits."""

import asyncio
import logging
from collections.abc import Sequence
from typing import Protocol

from adapters.chat.retry import RetryLater, keep_trying, wait_for_signal
from bot.domain.cards import Card, Code, Shortening
from bot.domain.errors import Stopped

logger = logging.getLogger(__name__)

FIRST_PREVIEW_SECONDS = 0.7  # an answer that is done by then costs one message and no edit


class ReplyWriter(Protocol):
    """Puts one reply into a platform's chat."""

    async def draw(self, card: Card, *, final: bool, shortening: Shortening | None = None) -> Sequence[Code]:
        """Make the chat show this card. After RetryLater, the next call resumes where this one stopped.

        Returns the code blocks that a final card shows in pieces.
        """


class LiveReply:
    """A Reply with previews, `interval` seconds apart. The gap widens to `slowest`, if that is given."""

    def __init__(self, writer: ReplyWriter, interval: float, slowest: float = 0.0) -> None:
        self._writer = writer
        self._interval = interval
        self._slowest = max(interval, slowest)
        self._newest: Card | None = None
        self._timer: asyncio.TimerHandle | None = None
        self._previews: asyncio.Task[None] | None = None
        self._over = asyncio.Event()

    def show(self, card: Card) -> None:
        self._newest = card
        if self._timer is None:
            self._timer = asyncio.get_running_loop().call_later(FIRST_PREVIEW_SECONDS, self._start_previews)

    async def finish(self, card: Card, shortening: Shortening | None = None) -> Sequence[Code]:
        await self.abandon()
        return await keep_trying(lambda: self._writer.draw(card, final=True, shortening=shortening))

    async def abandon(self) -> None:
        self._over.set()
        if self._timer:
            self._timer.cancel()
        if self._previews:
            await self._previews  # a send in flight ends first, or its message would be orphaned

    def _start_previews(self) -> None:
        self._previews = asyncio.create_task(self._preview())

    async def _preview(self) -> None:
        drawn = None
        while not self._over.is_set():
            if (card := self._newest) is not None and card is not drawn:
                try:
                    await self._writer.draw(card, final=False)
                    drawn = card
                except RetryLater:
                    pass
                except Stopped:
                    return
                except Exception as error:  # the final draw will meet the same fault, and report it
                    logger.warning("previews stopped: %s", type(error).__name__)
                    return
            await wait_for_signal(self._over, self._interval)
            self._interval = min(self._interval * 1.5, self._slowest)
