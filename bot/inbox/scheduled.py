"""A schedule that has fallen due: its text joins the queue, as if its owner had just typed it."""

import asyncio
import logging
import time
from datetime import datetime

from bot.commands.parsing import parse_command
from bot.domain.cards import Card
from bot.domain.errors import Refusal
from bot.domain.events import THE_BOT, Message, Person, Place, key_of
from bot.domain.schedules import Schedule
from bot.domain.settings import Settings
from bot.domain.tasks import Command, Lane, RunSchedule
from bot.domain.text import one_line, storable_message
from bot.inbox.limits import over_limit
from bot.jobs.injector import injectable
from bot.jobs.store import JobStore, Transaction
from bot.ports.platform import Platform
from bot.schedules.repeats import next_run
from bot.wording import schedules as words

logger = logging.getLogger(__name__)

_LOOKUP_SECONDS = 15
_RETRY_SECONDS = 30


@injectable
class ScheduleRunner:
    settings: Settings
    platform: Platform
    store: JobStore
    place: Place

    async def run(self, due: RunSchedule) -> None:
        """One transaction queues this run and sets the next, so each happens once, whatever becomes of it."""
        try:
            async with asyncio.timeout(_LOOKUP_SECONDS):
                owner, is_known = await self.platform.channels.member(self.place, due.sender.id), True
        except (Refusal, TimeoutError) as error:
            logger.warning("schedule %d waits until its owner's access is known: %r", due.schedule_id, error)
            owner, is_known = None, False
        async with self.store.writing() as tx:
            await tx.db.conversations.touch(self.place)  # which locks it, and counts as activity
            card = None
            if schedule := await tx.db.schedules.get(due.schedule_id):
                if owner:
                    card = await self._ask(tx, schedule, owner)
                elif is_known:
                    await tx.db.schedules.remove(schedule)
                    await tx.audit("schedule", schedule.source, "removed", by=THE_BOT)
                    card = Card(text=words.ENDED(name=schedule.author))
                else:
                    await tx.db.schedules.run_at(schedule, time.time() + _RETRY_SECONDS)
            await tx.conclude(card)

    async def _ask(self, tx: Transaction, schedule: Schedule, owner: Person) -> Card:
        db, place, limits, now = tx.db, self.place, self.settings.limits, time.time()
        # From now on, so that all the runs that an outage has missed become this one.
        after = datetime.fromtimestamp(max(now, schedule.next_at), self.settings.zone)
        if next_at := schedule.cron and next_run(schedule.cron, after):
            await db.schedules.run_at(schedule, next_at)
        else:
            await db.schedules.remove(schedule)
        run = f"schedule-{schedule.id}-{schedule.next_at:.0f}"
        message = Message(run, place, owner, schedule.text, now, mentioned=True, scheduled_by=schedule.source)
        message = storable_message(message, limits.message_characters)
        if not (refusal := await over_limit(db, limits, tx.conversation.id, message)):
            parsed = parse_command(message.text)
            task = Command(*parsed, message.sender, run) if parsed else message
            key = key_of(place.platform, place.channel, run)
            await db.inbox.add(tx.conversation.id, key, Lane.TURN, task, at=now, metered=True)
        await tx.audit("schedule", schedule.source, "skipped" if refusal else "run")
        text = words.DUE(name=message.sender.name, text=one_line(schedule.text, 300))
        return Card(text=text, note=words.SKIPPED(reason=refusal) if refusal else "", quotes=True)
