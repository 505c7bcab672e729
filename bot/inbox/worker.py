"""Doing one job, from its claim to its release, whatever goes wrong."""

import asyncio
import logging
from contextlib import suppress

from tenacity import retry, retry_if_exception_type, stop_after_attempt, wait_fixed

from bot import metrics
from bot.commands import run_command
from bot.commands.button_presses import choose
from bot.compaction.drafts import write_draft
from bot.domain.cards import Card
from bot.domain.errors import LeaseLost, Refusal, Stopped, StorageError, Undeliverable
from bot.domain.events import Change, Message
from bot.domain.tasks import NOBODY, Choice, Command, DraftSummary, Notice, UpdateIndex
from bot.inbox.edits import apply_change
from bot.jobs.job import Job
from bot.turns.turn import take_turn
from bot.wording import turns as words

logger = logging.getLogger(__name__)

ATTEMPTS = 5
_ATTEMPTS_AT_NOTICE = 2
_PAUSE_SECONDS = 0.5
_RELEASE_TRIES = 60


async def work(job: Job) -> None:
    try:
        try:
            await _attempt(job)
        finally:
            await job.replies.abandon()
        await _finish(job)
    except asyncio.CancelledError:
        with suppress(StorageError):
            await _release(job, forgive=True)
        raise
    except (LeaseLost, StorageError) as error:  # not the job's fault
        logger.warning("job %d is interrupted: %s", job.claim.id, type(error).__name__)
        await _release_when_possible(job, forgive=True)
    except Exception:
        metrics.ERRORS.labels("internal").inc()
        logger.exception("job %d failed on attempt %d", job.claim.id, job.claim.attempt)
        await _release_when_possible(job, forgive=False)


async def _attempt(job: Job) -> None:
    if job.claim.attempt > ATTEMPTS + _ATTEMPTS_AT_NOTICE:
        return
    try:
        if job.claim.attempt > ATTEMPTS:
            await _set_aside(job)
        elif not job.progress.concluded:
            await _perform(job)
        await job.replies.deliver()
    except Undeliverable as error:
        metrics.ERRORS.labels("undeliverable").inc()
        logger.warning("job %d cannot be delivered: %s", job.claim.id, error)


async def _perform(job: Job) -> None:
    if job.conversation.cleaned and job.asker != NOBODY:
        async with job.writing() as db:
            await job.change(db, cleaned=False)
            await job.stage(db, "cleaned", Card(text=words.CLEANED()))
        await job.replies.deliver("cleaned")
    try:
        match task := job.claim.task:
            case Message():
                await take_turn(job, task)
            case Command():
                await run_command(job, task)
            case Choice():
                await choose(job, task)
            case Change():
                await apply_change(job, task)
            case Notice():
                await job.respond(Card(text=task.text))
            case DraftSummary():
                await write_draft(job, task)
            case UpdateIndex():
                await job.services.recaller.prepare(job.conversation)
    except Refusal as refusal:
        await job.respond(Card(text=str(refusal)))
    except Stopped:
        await job.respond(Card(text=words.STOPPED()))


async def _set_aside(job: Job) -> None:
    """Whatever in the message made every attempt fail must not reach the next turn."""
    metrics.ERRORS.labels("poison").inc()
    logger.error("job %d is set aside after %d attempts", job.claim.id, ATTEMPTS)
    job.progress.staged.clear()
    async with job.writing() as db:
        if isinstance(task := job.claim.task, Message):
            stored = await db.entries.from_source(job.conversation.id, task.id)
            await db.entries.withdraw(job.conversation.id, [entry.seq for entry in stored])
        await job.conclude(db, Card(text=words.SET_ASIDE()) if job.asker != NOBODY else None)


async def _finish(job: Job) -> None:
    if job.replaced:
        return
    async with job.writing(durable=False) as db:
        await db.inbox.finish(job.claim.id)
        await db.leases.release(job.claim)
        await db.signal("work")


async def _release(job: Job, *, forgive: bool, pause: float = 0) -> None:
    async with job.services.store.writing() as db:
        await db.leases.release(job.claim, pause=pause, forgive=forgive)
        await db.signal("work", everywhere=True)


@retry(
    retry=retry_if_exception_type(StorageError),
    wait=wait_fixed(1),
    stop=stop_after_attempt(_RELEASE_TRIES),
    retry_error_callback=lambda _: None,  # the lease runs out by itself
)
async def _release_when_possible(job: Job, *, forgive: bool) -> None:
    await _release(job, forgive=forgive, pause=_PAUSE_SECONDS * job.claim.attempt)
