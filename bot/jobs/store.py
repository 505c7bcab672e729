"""A job's way to the database: reads, and transactions that hold only while the job has its lease."""

import asyncio
from collections.abc import AsyncIterator, Collection, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from dataclasses import replace
from typing import Unpack

from bot.domain.approvers import Approvers
from bot.domain.audit import Action, AuditEvent
from bot.domain.button_sets import ButtonRules, ButtonSet, state_of
from bot.domain.cards import Card
from bot.domain.conversation import ANSWERING, Conversation, ConversationChanges, Entry, Kind
from bot.domain.erasure import byline, is_byline
from bot.domain.events import Person, channel_key, key_of
from bot.domain.restrictions import Restrictions
from bot.domain.tasks import MAIN, Claim, Command, Lane, Task, sender_of
from bot.jobs.erased import erased
from bot.ports.store import Records, Store


class JobStore:
    def __init__(self, store: Store, claim: Claim, restrictions: Restrictions) -> None:
        self._store = store
        self.restrictions = restrictions
        self.claim = claim
        self.conversation = claim.conversation  # as this job last saw it
        self.replaced = False  # the job has turned into another, which is still to be done
        # A job's transactions cannot overlap anyway. Queueing here, they hold up no other job's.
        self._writing = asyncio.Lock()

    def reading(self) -> AbstractAsyncContextManager[Records]:
        return self._store.reading()

    async def load_restrictions(self, db: Records) -> Restrictions:
        """Call it after reading entries, so that it covers them all."""
        if self.restrictions.may_apply:
            self.restrictions.note(await db.origins.from_elsewhere(self.conversation))
        return self.restrictions

    @asynccontextmanager
    async def writing(
        self, *, durable: bool = True, also_in: Collection[int] = ()
    ) -> AsyncIterator["Transaction"]:
        """Open a transaction under the job's lease.

        Raises LeaseLost if another worker has taken over. Never wait for a model or a platform inside.
        One that stages a card is always durable, since sending the card again would not be harmless.
        """
        async with self._writing:
            async with self._store.writing(self.claim.lease, durable=durable, also_in=also_in) as db:
                tx = Transaction(db, self)
                yield tx
            if tx.has_staged and not durable:
                async with self._store.writing():
                    pass  # it ends once all before it is on the disk


class Transaction:
    """The changes that a job makes to its conversation and to itself. All are stored together, or none."""

    def __init__(self, db: Records, job: JobStore) -> None:
        self.db = db
        self.has_staged = False
        self._job = job
        self._claim = job.claim

    @property
    def conversation(self) -> Conversation:
        return self._job.conversation

    async def append(self, entries: Sequence[Entry]) -> list[Entry]:
        """Add entries to the history. They come back with their seqs, and erased if their message is gone."""
        deleted = await self.db.origins.deleted({key for entry in entries for key in self._origins(entry)})
        left = [_what_is_left(entry, deleted & self._origins(entry)) for entry in entries]
        if self._job.restrictions.may_apply:
            left = await self._with_inherited(left)
        stored = await self.db.entries.append(self.conversation.id, left)
        copies = [(key, entry.seq) for entry in stored for key in entry.origins]
        await self.db.origins.add(self.conversation.id, "copy", copies)
        await self._note_sources(stored)
        self._job.restrictions.note(copies)
        turn = self._claim.progress.turn
        for entry in stored:
            if (entry.kind is Kind.ASSISTANT or entry.calls) and turn.is_ingested:
                (turn.calling if entry.calls else turn.answers).append(entry.seq)
        if stored:
            self._job.conversation = replace(self.conversation, last_seq=stored[-1].seq)
        return stored

    async def _with_inherited(self, entries: Sequence[Entry]) -> list[Entry]:
        """What a model makes of restricted text is restricted too, and so is a copy of such an answer."""
        model, restrictions = self._claim.progress.turn.model, self._job.restrictions
        written = restrictions.inherited(model, self.conversation.floor) if model else ()
        shown = await self.db.origins.inherited({key for entry in entries for key in entry.origins})

        def origins(entry: Entry) -> tuple[str, ...]:
            copied = (each for key in entry.origins for each in shown.get(key, ()))
            return (*entry.origins, *copied, *(written if entry.kind in ANSWERING else ()))

        return [replace(entry, origins=tuple(dict.fromkeys(origins(entry)))) for entry in entries]

    async def _note_sources(self, stored: Sequence[Entry]) -> None:
        """Trace what was read beyond the thread to its channel, so that who may read it is checked again."""
        if not (read := [(*entry.read_from, entry.seq) for entry in stored if entry.read_from]):
            return
        sources, platform = dict(self.conversation.copied_from), self.conversation.place.platform
        for channel, at, _ in read:
            sources[channel] = min(at, sources.get(channel, at))
        traced = [(channel_key(platform, channel), seq) for channel, _, seq in read]
        await self.db.origins.add(self.conversation.id, "copy", traced)
        await self.change(copied_from=sources)

    def _origins(self, entry: Entry) -> set[str]:
        """Without the job's own message, whose deletion would have taken the lease."""
        place = self.conversation.place
        keys, source = set(entry.origins), key_of(place.platform, place.channel, entry.source)
        if entry.is_said and source != self._claim.key:
            keys |= {source, byline(place.platform, place.channel, entry.speaker_id, entry.at)}
        return keys - {self._claim.key}

    async def trace_focus(self, conversation_id: int, given: Command, seq: int) -> None:
        """The summaries from this entry on go when the command is deleted, or its sender erased."""
        where = self.conversation.place.platform, self.conversation.place.channel
        keys = key_of(*where, given.source), byline(*where, given.sender.id, self._claim.sent_at)
        await self.db.origins.add(conversation_id, "focus", [(key, seq) for key in keys])

    async def withdraw(self, seqs: Sequence[int]) -> None:
        """Take entries out of every later request, and out of recall."""
        await self.db.entries.withdraw(self.conversation.id, seqs)

    async def change(self, **changes: Unpack[ConversationChanges]) -> None:
        self._job.conversation = await self.db.conversations.change(self.conversation.id, **changes)

    async def revise(self, **changes: Unpack[ConversationChanges]) -> None:
        """Change what requests are made of. Drafts, open questions and the last recall no longer apply."""
        reset = ConversationChanges(compaction_held=False, recalled_tokens=0, recalled_items=0)
        self._job.conversation = await self.db.conversations.revise(self.conversation.id, **reset | changes)
        await self.stop_draft()

    async def stop_draft(self) -> bool:
        """Stop the summary that is being drafted. False if there is none."""
        if found := await self.db.inbox.stop(self.conversation.id, Lane.DRAFT):
            await self.db.signal("stop", everywhere=True)
        return found

    async def audit(
        self,
        action: Action,
        subject: str = "",
        outcome: str = "",
        *,
        by: Person | None = None,
        part: str = "",
    ) -> None:
        """Log what the job's sender did. There is one event for each action and `part` of a job."""
        event = AuditEvent(
            action, by or sender_of(self._claim.task), self.conversation.place, subject, outcome
        )
        await self.db.audit.record(event, self._claim.key_of(f"{action} {part}"))

    async def save_progress(self) -> None:
        """Store how far the job has got, so that another try does not repeat this transaction's effect."""
        await self.db.inbox.save(self._claim.id, self._claim.progress)

    async def become(self, lane: Lane, task: Task) -> None:
        """Turn into another job, which keeps this one's place in the queue."""
        await self.db.inbox.replace(self._claim.id, lane, task)
        await self.db.leases.release(self._claim)
        await self.db.signal("work")
        self._job.replaced = True

    async def stage(
        self, slot: str, card: Card, *, only_for: str | None = None, approvers: Approvers | None = None
    ) -> None:
        """Store a final card. It will be sent even if this process dies first."""
        progress = self._claim.progress
        if card.buttons:
            source = _source_of(card, self._claim.task)
            key, rules = (
                self._claim.key_of(slot),
                ButtonRules(card.buttons, state_of(self.conversation), only_for, source, approvers),
            )
            await self.db.button_sets.add(ButtonSet(key, self.conversation.id, rules))
            if posted := progress.posted.get(slot):
                await self.db.button_sets.shown_in(key, posted[-1])
        progress.staged[slot], self.has_staged = card, True
        progress.unfinished.discard(slot)
        await self.save_progress()

    async def conclude(self, card: Card | None = None, slot: str = MAIN) -> None:
        """End the job's work. The card is sent before those that are staged already."""
        progress = self._claim.progress
        progress.concluded = True
        if card is None:
            await self.save_progress()
        else:
            progress.staged = {slot: card} | progress.staged
            await self.stage(slot, card)


def _what_is_left(entry: Entry, deleted_origins: set[str]) -> Entry:
    if not deleted_origins:
        return entry
    if any(map(is_byline, deleted_origins)) and not entry.call_id:
        entry = replace(entry, speaker="", speaker_id="")
    keeps_kind = entry.kind is Kind.QUOTE or not entry.is_said
    return erased(entry) if keeps_kind else replace(erased(entry), kind=Kind.USER)


def _source_of(card: Card, task: Task) -> str:
    """The chat message whose words the card's buttons repeat, if any."""
    if isinstance(task, Command) and task.argument and any(task.argument in b.command for b in card.buttons):
        return task.source
    return ""
