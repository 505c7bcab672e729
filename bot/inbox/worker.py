"""Doing one job, from its claim to its release, whatever goes wrong."""

import asyncio
import logging
from contextlib import suppress

from tenacity import retry, retry_if_exception_type, stop_after_attempt, wait_fixed

from bot import metrics
from bot.commands.button_presses import ButtonPresses
from bot.commands.registry import REGISTRY, run_command
from bot.compaction.drafts import Drafter
from bot.compaction.idle import IdleDrafter
from bot.deletion.answers import trace_answer
from bot.deletion.eraser import erase_stored
from bot.domain.cards import Card
from bot.domain.errors import LeaseLost, Refusal, Stopped, StorageError, Undeliverable
from bot.domain.events import Message, MessageChange
from bot.domain.tasks import (
    ATTEMPTS,
    NOBODY,
    Claim,
    Command,
    DraftSummary,
    HandlePress,
    IdleSummary,
    Notice,
    RunSchedule,
    Task,
    UpdateIndex,
    sender_of,
)
from bot.inbox.edits import Editor
from bot.inbox.indexer import Indexer
from bot.inbox.limits import Rates
from bot.inbox.recheck import CopyChecker
from bot.inbox.scheduled import ScheduleRunner
from bot.inbox.set_aside import set_aside
from bot.inbox.wiring import injector_for
from bot.jobs.cancellation import Cancellation
from bot.jobs.meter import Meter
from bot.jobs.replies import Replies
from bot.jobs.services import Services
from bot.jobs.store import JobStore
from bot.ports.platform import Platform
from bot.turns.turn import Turn
from bot.wording import turns as words

logger = logging.getLogger(__name__)

_ATTEMPTS_AT_NOTICE = 2
_PAUSE_SECONDS = 0.5
_RELEASE_TRIES = 60


class Worker:
    """One try at one job."""

    def __init__(self, services: Services, platform: Platform, claim: Claim, lease_ends: float) -> None:
        self.claim = claim
        self.asker = sender_of(claim.task)
        self.cancellation = Cancellation(lease_ends, stopped=claim.stopped)
        self.awaits_renewal = False  # the lease's renewal was asked for in time, and has not come
        self._services = services
        self._parts = injector_for(services, platform, claim, self.cancellation)
        self.meter = self._parts.get(Meter)
        self._store = self._parts.get(JobStore)
        self._replies = self._parts.get(Replies)
        self._rates = self._parts.get(Rates)

    async def run(self) -> None:
        """Finish the job, or leave it in the inbox for another try."""
        try:
            try:
                await self._attempt()
            finally:
                await self._replies.abandon()
            await self._finish()
        except asyncio.CancelledError:
            with suppress(StorageError):
                await self._release(forgive=True)
            raise
        except (LeaseLost, StorageError) as error:
            logger.warning("job %d is interrupted: %s", self.claim.id, type(error).__name__)
            if isinstance(error, LeaseLost):
                await self._leave_posted()
            # A lease that is lost while the database is well may mean that the job stalls its workers.
            lost = isinstance(error, LeaseLost) or self.cancellation.lease_lapsed
            await self._release_when_possible(forgive=self.awaits_renewal or not lost)
        except Exception:
            metrics.ERRORS.labels("internal").inc()
            logger.exception("job %d failed on attempt %d", self.claim.id, self.claim.attempt)
            await self._release_when_possible(forgive=False)
        finally:
            self._parts.close()

    async def _attempt(self) -> None:
        if self.claim.resumed:
            await self.meter.record_abandoned()
        if self.claim.attempt > ATTEMPTS + _ATTEMPTS_AT_NOTICE:
            return
        try:
            if self.claim.attempt > ATTEMPTS or _is_unknown_command(self.claim.task):
                await set_aside(self._store)
            elif not self.claim.progress.concluded:
                await self._mention_cleanup()
                await self._perform()
                self._rates.mute_flood()
            await self._replies.end_steps()
            await self._replies.deliver()
        except Undeliverable as error:
            metrics.ERRORS.labels("undeliverable").inc()
            logger.warning("job %d cannot be delivered: %s", self.claim.id, error)

    async def _perform(self) -> None:
        parts = self._parts
        try:
            if not await self._rates.admit():
                return
            await parts.get(CopyChecker).check()
            match task := self.claim.task:
                case Message():
                    await parts.get(Turn).take(task)
                case Command():
                    await parts.call(run_command, task)
                case HandlePress():
                    await parts.get(ButtonPresses).handle(task)
                case MessageChange():
                    await parts.get(Editor).apply(task)
                case Notice():
                    await self._replies.respond(Card(text=task.text))
                case DraftSummary():
                    await parts.get(Drafter).write(task)
                case IdleSummary():
                    await parts.get(IdleDrafter).write(task)
                case RunSchedule():
                    await parts.get(ScheduleRunner).run(task)
                case UpdateIndex():
                    await parts.get(Indexer).update()
        except Refusal as refusal:
            await self._rates.count_reply()
            await self._replies.respond(Card(text=str(refusal)))
        except Stopped:
            await self._replies.respond(Card(text=words.STOPPED()))

    async def _mention_cleanup(self) -> None:
        """Tell the first person who comes back that the conversation's history was deleted."""
        if self._store.conversation.cleaned and self.asker != NOBODY:
            async with self._store.writing() as tx:
                await tx.change(cleaned=False)
                await tx.stage("cleaned", Card(text=words.CLEANED()))
            await self._replies.deliver("cleaned")

    async def _finish(self) -> None:
        if self._store.replaced:
            return
        async with self._store.writing(durable=False) as tx:
            deleted = await trace_answer(tx, self.claim.progress)
            await self.meter.settle(tx.db)
            await tx.db.inbox.finish(self.claim.id)
            await tx.db.leases.release(self.claim)
            for target in deleted:
                await erase_stored(tx.db, target)
            await tx.db.signal("work")
        if deleted:
            await self._services.store.purge_journal()

    async def _leave_posted(self) -> None:
        """A message that was being posted when a deletion took the lease would else be left half written."""
        if self.claim.progress.posted:
            with suppress(StorageError):
                async with self._services.store.writing() as db:
                    await db.open_jobs.leave_posted(self.claim)

    async def _release(self, *, forgive: bool, pause: float = 0) -> None:
        async with self._services.store.writing() as db:
            await db.leases.release(self.claim, pause=pause, forgive=forgive)
            await self.meter.settle(db, after_failure=True)
            await db.signal("work", everywhere=True)

    @retry(
        retry=retry_if_exception_type(StorageError),
        wait=wait_fixed(1),
        stop=stop_after_attempt(_RELEASE_TRIES),
        retry_error_callback=lambda _: None,  # the lease runs out by itself
    )
    async def _release_when_possible(self, *, forgive: bool) -> None:
        await self._release(forgive=forgive, pause=_PAUSE_SECONDS * self.claim.attempt)


def _is_unknown_command(task: Task) -> bool:
    return isinstance(task, Command) and task.name not in REGISTRY
