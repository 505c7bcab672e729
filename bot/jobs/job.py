"""One try at one job, and what it writes under its lease."""

import time
from collections.abc import Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import replace
from typing import Any

from bot.context.context import Context
from bot.domain.button_sets import ButtonRules, ButtonSet, state_of
from bot.domain.cards import Card
from bot.domain.conversation import Entry, Kind
from bot.domain.tasks import Claim, Command, Lane, Task, sender_of
from bot.jobs.cancellation import Cancellation
from bot.jobs.replies import MAIN, Replies
from bot.jobs.services import Services
from bot.ports.platform import Platform
from bot.ports.store import Records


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
        self.turn = claim.progress.turn
        self.cancellation = Cancellation(lease_ends, stopped=claim.stopped)
        self.replies = Replies(platform, services.store, claim, self.cancellation)
        self.replaced = False  # it has turned into another job, which is still to be done

    def reading(self) -> AbstractAsyncContextManager[Records]:
        return self.services.store.reading()

    def writing(self, *, durable: bool = True) -> AbstractAsyncContextManager[Records]:
        return self.services.store.writing(self.claim.lease, durable=durable)

    async def context(self) -> Context:
        """A try that follows a crash goes on with the model that began the answer."""
        model = self.settings.find_model(self.turn.model)
        async with self.reading() as db:
            return await self.services.context(db, self.conversation, model)

    def entry(self, kind: Kind, text: str) -> Entry:
        """What a command adds to the log, still to be counted."""
        source = task.source if isinstance(task := self.claim.task, Command) else ""
        return Entry(
            kind, text, 0, time.time(), speaker=self.asker.name, speaker_id=self.asker.id, source=source
        )

    async def append(self, db: Records, entries: Sequence[Entry]) -> list[Entry]:
        stored = await db.entries.append(self.conversation.id, entries)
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

    async def save(self, db: Records) -> None:
        """Store the progress in the transaction of an effect, so that another try does not repeat it."""
        await db.inbox.save(self.claim.id, self.progress)

    async def become(self, db: Records, lane: Lane, task: Task) -> None:
        """Turn into another job, which keeps this one's place in the queue."""
        await db.inbox.replace(self.claim.id, lane, task)
        await db.leases.release(self.claim)
        await db.signal("work")
        self.replaced = True

    async def stage(self, db: Records, slot: str, card: Card, *, only_for: str | None = None) -> None:
        """Store a final card. It will be sent even if this process dies first."""
        if card.buttons:
            key, rules = (
                self.claim.key_of(slot),
                ButtonRules(card.buttons, state_of(self.conversation), only_for),
            )
            await db.button_sets.add(ButtonSet(key, self.conversation.id, rules))
            if posted := self.progress.posted.get(slot):
                await db.button_sets.shown_in(key, posted[-1])
        self.progress.staged[slot] = card
        await self.save(db)

    async def conclude(self, db: Records, card: Card | None = None, slot: str = MAIN) -> None:
        """End the job in this transaction. The card is sent before those that are staged already."""
        self.progress.concluded = True
        if card is None:
            await self.save(db)
        else:
            self.progress.staged = {slot: card} | self.progress.staged
            await self.stage(db, slot, card)

    async def respond(self, card: Card) -> None:
        """End the job with this card, and no other effect."""
        async with self.writing() as db:
            await self.conclude(db, card, self.replies.in_progress() or MAIN)
