"""Showing that an answer is being made: by the agent status where there is one, else by a reaction."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Literal

from adapters.chat.retry import OutcomeUnknown, RetryLater, wait_for_signal
from adapters.slack.api import Json, SlackApi, SlackError
from adapters.slack.background import Background
from adapters.slack.history import is_timestamp
from bot.domain.events import Message, Place

SET_STATUS = "agents.sessions.setStatus"
DELAY_SECONDS = 0.5  # a quick answer needs no indicator
_OLD_SECONDS = 10.0  # a message this old may still have the indicator of a process that died
_CLEARING_WAITS = (1, 5, 30)

_Call = tuple[str, Json]


def session_status(place: Place, status: Literal["processing", "active"]) -> _Call:
    return SET_STATUS, {"channel_id": place.channel, "thread_ts": place.thread or None, "status": status}


class WorkingIndicator:
    """Sets the indicator in the background, and clears it when the answer is done."""

    def __init__(self, api: SlackApi, background: Background, *, agent: bool) -> None:
        self._api = api
        self._background = background
        self._agent = agent
        self._latest: dict[tuple[str, str], asyncio.Task[None]] = {}

    @asynccontextmanager
    async def shown(self, message: Message) -> AsyncIterator[None]:
        done = asyncio.Event()
        if calls := self._calls(message):
            thread = (message.place.channel, message.place.thread)
            maybe_set = time.time() - message.sent_at > _OLD_SECONDS
            task = self._background.start(self._show(*calls, done, self._latest.get(thread), maybe_set))
            self._latest[thread] = task
            task.add_done_callback(lambda _: self._latest.get(thread) is task and self._latest.pop(thread))
        try:
            yield
        finally:
            done.set()

    def _calls(self, message: Message) -> tuple[_Call, _Call] | None:
        """The calls that set and clear the indicator."""
        place = message.place
        if self._agent and place.thread:
            return session_status(place, "processing"), session_status(place, "active")
        if is_timestamp(message.id):
            eyes = {"channel": place.channel, "timestamp": message.id, "name": "eyes"}
            return ("reactions.add", eyes), ("reactions.remove", eyes)
        return None

    async def _show(
        self,
        up: _Call,
        down: _Call,
        done: asyncio.Event,
        previous: asyncio.Task[None] | None,
        maybe_set: bool,
    ) -> None:
        await wait_for_signal(done, DELAY_SECONDS)
        if previous:
            await asyncio.wait([previous])  # or it could clear the status that this one sets
        # A stream sets the status too, and leaves it set if it expires.
        if not done.is_set() and (await self._set(up) or up[0] == SET_STATUS):
            await done.wait()
            await self._clear(down)
        elif maybe_set:
            await done.wait()
            with suppress(SlackError, RetryLater):
                await self._api.call(*down, final=False)

    async def _set(self, call: _Call) -> bool:
        try:
            await self._api.call(*call, final=False)
        except SlackError as error:
            return error.code == "already_reacted"
        except RetryLater as error:
            return isinstance(error, OutcomeUnknown)
        return True

    async def _clear(self, call: _Call) -> None:
        for wait in _CLEARING_WAITS:
            try:
                with suppress(SlackError):
                    await self._api.call(*call)
                return
            except RetryLater:
                await asyncio.sleep(wait)
