"""One try at one job: its guarded writes, its replies, and its way to be stopped."""

import asyncio
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from dataclasses import dataclass, replace
from typing import Any

from bot.cards import Card
from bot.context.context import Context
from bot.errors import LeaseLost, Stopped
from bot.log import Entry, Kind
from bot.offers import Offer, Terms, state_of
from bot.platform import Platform, Reply
from bot.services import Services
from bot.settings import Model
from bot.store import Records
from bot.tasks import Claim, Command, Lane, Task, sender_of

MAIN = "main"  # a job's cards each have a slot; this one holds what the job was for


class Job:
    def __init__(self, services: Services, platform: Platform, claim: Claim, lease_ends: float) -> None:
        self.services = services
        self.settings = services.settings
        self.platform = platform
        self.claim = claim
        self.conversation = claim.conversation  # as this job last saw it
        self.place = claim.conversation.place
        self.asker = sender_of(claim.task)
        self.progress = claim.progress
        self.marks = claim.progress.marks
        self.lease_ends = lease_ends  # on the monotonic clock
        self.replaced = False  # it has turned into another job, which is still to be done
        self._stopped = claim.stopped
        self._stoppable: set[asyncio.Timeout] = set()
        self._replies: dict[str, Reply] = {}

    def reading(self) -> AbstractAsyncContextManager[Records]:
        return self.services.store.reading()

    def writing(self, *, durable: bool = True) -> AbstractAsyncContextManager[Records]:
        return self.services.store.writing(self.claim.lease, durable=durable)

    async def context(self, model: Model | None = None) -> Context:
        async with self.reading() as db:
            return await self.services.context(db, self.conversation, model)

    def entry(self, kind: Kind, text: str) -> Entry:
        """What a command adds to the log, still to be counted."""
        source = task.source if isinstance(task := self.claim.task, Command) else ""
        return Entry(
            kind, text, 0, time.time(), speaker=self.asker.name, speaker_id=self.asker.id, source=source
        )

    async def append(self, db: Records, entries: Sequence[Entry]) -> list[Entry]:
        stored = await db.log.append(self.conversation.id, entries)
        if stored:
            self.conversation = replace(self.conversation, last_seq=stored[-1].seq)
        return stored

    async def change(self, db: Records, **fields: Any) -> None:
        self.conversation = await db.conversations.change(self.conversation.id, **fields)

    async def revise(self, db: Records, **fields: Any) -> None:
        """A change of the context's shape, after which drafts and the last recall no longer apply."""
        fields = {"compaction_held": False, "recalled_tokens": 0, "recalled_items": 0} | fields
        self.conversation = await db.conversations.revise(self.conversation.id, **fields)
        await self.stop_draft(db)

    async def stop_draft(self, db: Records) -> bool:
        if found := await db.inbox.stop(self.conversation.id, Lane.DRAFT):
            await db.signal("stop", everywhere=True)
        return found

    async def mark(self, db: Records, **marks: Any) -> None:
        """Note, in the transaction of an effect, that another try need not repeat it."""
        self.marks.update(marks)
        await db.inbox.save(self.claim.id, self.progress)

    async def become(self, db: Records, lane: Lane, task: Task) -> None:
        """Turn into another job, which keeps this one's place in the queue."""
        await db.inbox.replace(self.claim.id, lane, task)
        await db.leases.release(self.claim)
        await db.signal("work")
        self.replaced = True

    def key(self, slot: str) -> str:
        return f"{self.claim.key} {slot}"

    def open_slot(self, besides: str = "") -> str | None:
        """The latest card that shows work in progress, which whatever ends that work must replace."""
        return next(
            (slot for slot in reversed(self._replies) if slot not in (besides, *self.progress.staged)), None
        )

    def show(self, slot: str, card: Card) -> None:
        self._reply(slot).show(card)

    async def stage(self, db: Records, slot: str, card: Card, *, only_for: str | None = None) -> None:
        """Store a final card. It will be sent even if this process dies first."""
        if card.buttons:
            terms = Terms(card.buttons, state_of(self.conversation), only_for)
            await db.offers.add(Offer(self.key(slot), self.conversation.id, terms))
            if posted := self.progress.posted.get(slot):
                await db.offers.shown_in(self.key(slot), posted[-1])
        self.progress.staged[slot] = card
        await db.inbox.save(self.claim.id, self.progress)

    async def conclude(self, db: Records, card: Card | None = None, slot: str = MAIN) -> None:
        """End the job in this transaction. The card is sent before those that are staged already."""
        self.progress.concluded = True
        if card is None:
            await db.inbox.save(self.claim.id, self.progress)
        else:
            self.progress.staged = {slot: card} | self.progress.staged
            await self.stage(db, slot, card)

    async def respond(self, card: Card) -> None:
        async with self.writing() as db:
            await self.conclude(db, card, self.open_slot() or MAIN)

    async def say(self, slot: str, card: Card, *, only_for: str | None = None) -> None:
        """Send a card now, in the middle of the job."""
        async with self.writing() as db:
            await self.stage(db, slot, card, only_for=only_for)
        await self.deliver(slot)

    async def deliver(self, *slots: str) -> None:
        for slot in slots or list(self.progress.staged):
            await self._reply(slot).finish(self.progress.staged[slot])
            del self.progress.staged[slot], self._replies[slot]

    async def abandon(self) -> None:
        while self._replies:
            await self._replies.popitem()[1].abandon()

    def stop(self) -> None:
        self._stopped = True
        while self._stoppable:
            self._stoppable.pop().reschedule(0)

    @asynccontextmanager
    async def stoppable(self) -> AsyncIterator[None]:
        """/stop interrupts what runs inside with Stopped. Keep writes outside, so that none is half known."""
        self.check_stop()
        try:
            async with asyncio.timeout(None) as scope:
                self._stoppable.add(scope)
                try:
                    yield
                finally:
                    self._stoppable.discard(scope)
        except TimeoutError:
            if scope.expired():
                raise Stopped from None
            raise

    async def pause(self, seconds: float = 0.2) -> None:
        """Between two looks at something that another job, perhaps on another replica, will change."""
        async with self.stoppable():
            await asyncio.sleep(seconds)

    def check_stop(self) -> None:
        if self._stopped:
            raise Stopped

    def check_lease(self) -> None:
        if time.monotonic() > self.lease_ends:
            raise LeaseLost

    def _reply(self, slot: str) -> Reply:
        if slot not in self._replies:
            self._replies[slot] = self.platform.reply(self.place, self.asker, _Trail(self, slot))
        return self._replies[slot]


@dataclass(frozen=True)
class _Trail:
    job: Job
    slot: str

    @property
    def key(self) -> str:
        return self.job.key(self.slot)

    @property
    def resumed(self) -> bool:
        return self.job.claim.resumed

    @property
    def message_ids(self) -> Sequence[str]:
        return self.job.progress.posted.get(self.slot, ())

    async def save(self, message_ids: Sequence[str]) -> None:
        progress = self.job.progress
        progress.posted[self.slot] = list(message_ids)
        async with self.job.writing() as db:
            await db.inbox.save_posted(self.job.claim.id, progress.posted)
            if message_ids and (card := progress.staged.get(self.slot)) and card.buttons:
                await db.offers.shown_in(self.key, message_ids[-1])

    def check(self) -> None:
        self.job.check_lease()
