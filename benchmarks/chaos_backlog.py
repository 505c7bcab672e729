"""Waiting for a chaos run's replies. Patience is counted in polls, which a busy machine slows too."""

import asyncio
from collections import defaultdict

from bot.domain.errors import StorageError

POLL_SECONDS = 0.25
STUCK_POLLS = 2400  # ten minutes at least


async def eventually(condition):
    """False if the coroutine function `condition` has given nothing true in all the polls."""
    for _ in range(STUCK_POLLS):
        if await condition():
            return True
        await asyncio.sleep(POLL_SECONDS)
    return False


class Backlog:
    """Which threads still wait for a reply. One query serves all who want to know."""

    def __init__(self, bot):
        self._bot, self._poll = bot, None

    async def cleared(self, thread):
        """False if the thread is stuck: none of its jobs ends any more."""
        jobs, polls = None, 0
        while polls < STUCK_POLLS:
            self._poll = self._poll or asyncio.create_task(self._read())
            if not (left := (await self._poll)[thread.id]):
                return True
            jobs, polls = left, polls + 1 if left == jobs else 0
        return False

    async def is_empty(self):
        return not await self.query("SELECT id FROM inbox WHERE task IS NOT NULL LIMIT 1")

    async def _read(self):
        await asyncio.sleep(POLL_SECONDS)
        self._poll = None  # whoever comes now needs a later reading
        jobs = defaultdict(set)
        for thread, job in await self.query(
            "SELECT thread, inbox.id FROM inbox JOIN conversations ON conversations.id = conversation_id "
            "WHERE task IS NOT NULL AND lane IN ('turn', 'quick')"
        ):
            jobs[thread].add(job)
        return jobs

    async def query(self, statement):
        """Our own connections die with the database too."""
        for _ in range(STUCK_POLLS):
            try:
                return await self._bot.sql(statement)
            except StorageError:
                await asyncio.sleep(POLL_SECONDS)
        raise TimeoutError("the database has not come back")
