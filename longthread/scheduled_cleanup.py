"""Runs cleanup on its cron schedule, on one replica only."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager

from apscheduler.schedulers.asyncio import AsyncIOScheduler

from bot.domain.errors import Refusal, StorageError
from bot.domain.events import THE_BOT
from bot.domain.settings import Cleanup
from bot.ports.store import Store
from bot.rules.retention import clean_up, cutoffs_at, trim_audit_log
from bot.rules.rulebook import Rulebook
from bot.schedules.cron import cron_trigger

logger = logging.getLogger(__name__)

_LATEST_START_SECONDS = 25  # under half a minute, so that all replicas round to the same minute


@contextmanager
def cleaning_on_schedule(rules: Cleanup, rulebook: Rulebook, store: Store) -> Iterator[None]:
    scheduler = AsyncIOScheduler(timezone="UTC")
    trigger = cron_trigger(rules.schedule, rules.timezone)
    scheduler.add_job(clean_once, trigger, (rules, rulebook, store), misfire_grace_time=_LATEST_START_SECONDS)
    scheduler.start()
    try:
        yield
    finally:
        scheduler.shutdown(wait=False)


async def clean_once(rules: Cleanup, rulebook: Rulebook, store: Store) -> None:
    now = time.time()
    try:
        await trim_audit_log(store, rules.audit_days)
        if (cutoffs := await cutoffs_at(now, rules.idle_days, rulebook)).keep_everything:
            return
        async with store.writing() as db:
            is_first = await db.key_values.put("cleanup", str(round(now / 60)))
        if is_first:
            count = await clean_up(store, cutoffs, THE_BOT)
            logger.info("cleanup deleted %d idle conversations", count)
    except Refusal as doubt:
        logger.warning("%s", doubt)
    except StorageError as error:
        logger.warning("cleanup must wait for its next time: %s", error)
