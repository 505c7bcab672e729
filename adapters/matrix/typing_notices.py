"""Showing that the bot is typing in a room, for as long as any answer there is being made."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from adapters.chat.retry import wait_for_signal
from adapters.matrix.client import Client, MatrixError, route

_DELAY_SECONDS = 0.3  # a quicker answer costs no request
_REFRESH_SECONDS = 20.0
_SHOWN_MILLISECONDS = 30_000


class TypingNotices:
    def __init__(self, client: Client, user_id: str) -> None:
        self._client = client
        self._user_id = user_id
        self._answers: Counter[str] = Counter()
        self._timers: dict[str, asyncio.TimerHandle] = {}
        self._idle: dict[str, asyncio.Event] = {}  # of the rooms in which a notice is shown
        self._tasks: set[asyncio.Task[None]] = set()

    @asynccontextmanager
    async def typing(self, room_id: str) -> AsyncIterator[None]:
        self._answers[room_id] += 1
        if room_id not in self._timers:
            self._timers[room_id] = asyncio.get_running_loop().call_later(
                _DELAY_SECONDS, self._start, room_id
            )
        try:
            yield
        finally:
            self._answers[room_id] -= 1
            if not self._answers[room_id]:
                del self._answers[room_id]
                self._timers.pop(room_id).cancel()
                if idle := self._idle.pop(room_id, None):
                    idle.set()

    async def close(self) -> None:
        """Gives the last notices a moment to be taken back."""
        with suppress(TimeoutError):
            async with asyncio.timeout(1):
                await asyncio.gather(*self._tasks)

    def _start(self, room_id: str) -> None:
        self._idle[room_id] = asyncio.Event()
        task = asyncio.create_task(self._show(room_id, self._idle[room_id]))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    async def _show(self, room_id: str, idle: asyncio.Event) -> None:
        while not idle.is_set():
            await self._tell(room_id, typing=True, timeout=_SHOWN_MILLISECONDS)
            await wait_for_signal(idle, _REFRESH_SECONDS)
        await self._tell(room_id, typing=False)

    async def _tell(self, room_id: str, **notice: int) -> None:
        with suppress(MatrixError):
            await self._client.call(
                "PUT", route("rooms", room_id, "typing", self._user_id), notice, seconds=10
            )
