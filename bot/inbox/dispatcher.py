"""Claims one platform's jobs, keeps their leases alive, and hands them over at shutdown."""

import asyncio
import logging
import time
from collections import Counter
from collections.abc import Awaitable, Callable
from contextlib import suppress

from bot import metrics
from bot.domain.errors import StorageError
from bot.domain.tasks import Lane
from bot.inbox.worker import Worker
from bot.jobs.services import Services
from bot.ports.platform import Platform

logger = logging.getLogger(__name__)

_POLL_SECONDS = 1.0  # finds what no signal announces: expired leases and paused jobs


class Dispatcher:
    def __init__(self, services: Services, platform: Platform, owner: str) -> None:
        self._services = services
        self._store = services.store
        self._limits = services.settings.limits
        self._platform = platform
        self._owner = owner
        self._running: dict[Worker, asyncio.Task[None]] = {}
        self._claiming = asyncio.Lock()
        self._draining = False

    async def run(self) -> None:
        """Claim and run jobs until cancelled. Jobs that are under way then go back to the inbox."""
        heartbeat = self._limits.lease_seconds / 5
        try:
            async with asyncio.TaskGroup() as loops:
                loops.create_task(_repeat(self._claim, _POLL_SECONDS, self._store.subscribe("work")))
                loops.create_task(_repeat(self._pass_stops_on, _POLL_SECONDS, self._store.subscribe("stop")))
                loops.create_task(_repeat(self._queue_due, _POLL_SECONDS, asyncio.Event()))
                loops.create_task(_repeat(self._renew, heartbeat, asyncio.Event()))
        finally:
            for task in self._running.values():
                task.cancel()
            await asyncio.gather(*self._running.values(), return_exceptions=True)

    async def drain(self, seconds: float) -> None:
        """Take no more jobs, and give those under way some time to end."""
        self._draining = True
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds), self._claiming:
                if self._running:
                    await asyncio.wait(self._running.values())

    async def _claim(self) -> None:
        async with self._claiming:
            while not self._draining and await self._claim_some():
                pass

    async def _claim_some(self) -> bool:
        """True if more may be waiting."""
        turns = Counter(worker.asker.id for worker in self._running if worker.claim.lease.lane is Lane.TURN)
        fair_share = self._limits.concurrent_turns // 2
        busy = [person for person, count in turns.items() if count >= fair_share]
        fullest = max((count for count in turns.values() if count < fair_share), default=0)
        most = min(self._limits.concurrent_turns - turns.total(), fair_share - fullest)
        seconds = self._limits.lease_seconds
        async with self._store.writing(durable=False) as db:
            lease_ends = time.monotonic() + seconds
            running = {worker.claim.lease for worker in self._running}
            claims, more = await db.leases.claim(
                self._owner, self._platform.name, seconds, most, busy, running
            )
        for claim in claims:
            worker = Worker(self._services, self._platform, claim, lease_ends)
            self._running[worker] = asyncio.create_task(self._work(worker))
        return more

    async def _queue_due(self) -> None:
        """One batch for each poll, so that what fell due while the bot was down crowds out no question."""
        async with self._store.reading() as db:
            if self._draining or not await db.timers.any_due(self._platform.name):
                return
        async with self._store.writing(durable=False) as db:
            await db.timers.queue_due(self._platform.name)
            await db.signal("work")

    async def _work(self, worker: Worker) -> None:
        try:
            await worker.run()
        finally:
            del self._running[worker]

    async def _renew(self) -> None:
        if not (workers := list(self._running)):
            return
        seconds = self._limits.lease_seconds
        for worker in workers:
            worker.awaits_renewal |= not worker.cancellation.lease_lapsed
        async with self._store.renewing() as db:
            lease_ends = time.monotonic() + seconds
            held = await db.leases.renew(self._owner, [worker.claim.lease for worker in workers], seconds)
            meters = (worker.meter for worker in workers if worker.claim.lease in held)
            await db.open_calls.update({key: c for meter in meters for key, c in meter.under_way().items()})
        for worker in workers:
            if worker.claim.lease in held:
                worker.cancellation.lease_ends, worker.awaits_renewal = lease_ends, False
            else:  # finished just now, or taken over: in either case it has nothing more to do
                worker.awaits_renewal &= worker.cancellation.lease_lapsed
                worker.cancellation.revoke()

    async def _pass_stops_on(self) -> None:
        if workers := list(self._running):
            async with self._store.reading() as db:
                stopped, held = await db.inbox.stopped(), await db.leases.held_by(self._owner)
            for worker in workers:
                if worker.claim.lease not in held:  # as after a deletion, whose text it may have in memory
                    worker.cancellation.revoke()
                elif worker.claim.id in stopped:
                    worker.cancellation.stop()


async def _repeat(step: Callable[[], Awaitable[None]], seconds: float, signal: asyncio.Event) -> None:
    while True:
        signal.clear()
        try:
            await step()
        except StorageError as error:
            metrics.ERRORS.labels("storage").inc()
            logger.warning("the database is not available: %s", error)
        except Exception:
            metrics.ERRORS.labels("internal").inc()
            logger.exception("the dispatcher failed, and goes on")
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await signal.wait()
