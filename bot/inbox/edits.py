"""Edits: the only thing, besides deletions and cleanup, that changes stored text."""

import time
from dataclasses import replace

from bot.commands.parsing import argument_of, parse_command
from bot.commands.pin import sized_pin
from bot.compaction.dropping import changing_note
from bot.context.counting import with_excerpt_if_long
from bot.context.limits import EXCERPT
from bot.deletion.eraser import erase
from bot.deletion.history import erase_derived, note_new_text
from bot.deletion.target import Target
from bot.domain.cards import Card
from bot.domain.conversation import Entry, Kind
from bot.domain.errors import Refusal
from bot.domain.events import MessageChange, Person, key_of
from bot.domain.notes import Note
from bot.domain.schedules import Schedule
from bot.domain.tasks import Command, Lane
from bot.jobs.context_loader import ContextLoader
from bot.jobs.erased import erased
from bot.jobs.indexing import index_later
from bot.jobs.injector import injectable
from bot.jobs.notebook import Notebook
from bot.jobs.store import JobStore, Transaction
from bot.ports.llm import Counter
from bot.ports.store import Store
from bot.schedules.when import when_and_text
from bot.wording import notes as note_words
from bot.wording import pins as words
from bot.wording import prompts
from bot.wording import schedules as schedule_words


@injectable
class Editor:
    store: JobStore
    database: Store
    contexts: ContextLoader
    counter: Counter
    notebook: Notebook

    async def apply(self, change: MessageChange) -> None:
        if change.text is None:  # a deletion is no job, but an earlier release may have queued one
            await erase(self.database, Target.of(change))
            self.store.replaced = True  # the erasure has finished this job too
            return
        key = key_of(change.platform, change.channel, change.message_id)
        async with self.store.reading() as db:
            notes, schedule = await db.notes.made_by(key), await db.schedules.made_by(key)
            stored = await db.entries.from_source(self.store.conversation.id, change.message_id)
        if typed := [note for note in notes if note.key == key and note.author_id == change.sender_id]:
            await self._edit_note(typed[0], argument_of("remember", change.text))
        elif schedule and schedule.author_id == change.sender_id:
            await self._edit_schedule(schedule, argument_of("schedule", change.text))
        elif own := [entry for entry in stored if entry.is_said and entry.speaker_id == change.sender_id]:
            if own[0].kind is Kind.PIN:
                await self._edit_pin(own[0], change.text)
            elif written := [entry for entry in own if entry.kind is Kind.USER]:
                await self._edit(written, change.text or prompts.NO_TEXT)

    async def _edit_note(self, note: Note, text: str) -> None:
        """If the message is no !remember any more, or too large, the note goes."""
        if text == note.text:
            return
        edited, card = None, Card(text=note_words.REMOVED())
        try:
            if text:
                edited = await self.notebook.sized(await self.contexts.load(), replace(note, text=text))
        except Refusal as too_large:
            card = Card(text=str(too_large), note=card.text)
        async with changing_note(self.store, note) as tx:
            await (tx.db.notes.rewrite(edited) if edited else tx.db.notes.remove(note))
            author = Person(note.author_id, note.author)
            await tx.audit("note", note.source, "changed" if edited else "removed", by=author)
            await tx.conclude(None if edited else card)
        await self.database.purge_journal()

    async def _edit_schedule(self, schedule: Schedule, argument: str) -> None:
        """It ends. If the message is still a !schedule, that is taken as if it were typed now."""
        if when_and_text(argument) == (schedule.timing, schedule.text):
            return
        owner = Person(schedule.author_id, schedule.author)
        async with self.store.writing() as tx:
            await tx.db.schedules.remove(schedule)
            await tx.audit("schedule", schedule.source, "removed", by=owner)
            if argument:
                again = Command("schedule", argument, owner, schedule.source)
                key = self.store.claim.key_of("again")
                await tx.db.inbox.add(tx.conversation.id, key, Lane.TURN, again, at=time.time())
            await tx.conclude(Card(text=schedule_words.REMOVED()))
        await self.database.purge_journal()

    async def _edit_pin(self, pin: Entry, command: str) -> None:
        """Its old text goes as if it were deleted. If the message is no !pin any more, so does the pin."""
        name, text = parse_command(command) or ("", "")
        if name == "pin" and text == pin.text:
            return
        edited, refusal = None, None
        if name == "pin" and text:
            context = await self.contexts.load()
            try:
                edited = await sized_pin(self.counter, context, replace(pin, text=text))
            except Refusal as too_large:
                if pin.seq in (each.seq for each in context.pins):
                    refusal = Card(text=str(too_large), note=words.PIN_REMOVED())
        async with self.store.writing() as tx:
            await _rewrite(tx, [edited or erased(pin)])
            await tx.withdraw([] if edited else [pin.seq])
            await erase_derived(tx.db, tx.conversation, [pin])
            await tx.revise()  # a draft that is being written has the old text
            await tx.conclude(refusal)
        await self.database.purge_journal()

    async def _edit(self, said: list[Entry], text: str) -> None:
        """`said` is the message, and then the notes that earlier edits left."""
        if text == said[0].text:
            return
        context = await self.contexts.load()

        async def reading(entry: Entry, text: str) -> Entry:
            return await with_excerpt_if_long(
                self.counter, replace(entry, text=text), context.room, context.share(EXCERPT)
            )

        edited = [
            await reading(said[0], text),
            *[await reading(note, prompts.edited(text)) for note in said[1:]],
        ]
        notes = []
        if (
            self.store.conversation.floor < said[0].seq and said[-1].seq <= context.upto
        ):  # the summary has the old text
            notes.append(await reading(replace(said[0], at=time.time()), prompts.edited(text)))
        async with self.store.writing() as tx:
            await _rewrite(tx, edited)
            await tx.append(notes)
            await self._conclude(tx, said[0].seq)

    async def _conclude(self, tx: Transaction, changed: int) -> None:
        """A finished draft stays good if it ends before the changed entry."""
        conversation = self.store.conversation
        if await tx.db.inbox.is_busy(conversation.id, Lane.DRAFT) or any(
            draft.upto >= changed for draft in await tx.db.checkpoints.drafts(conversation.id)
        ):
            await tx.revise(compaction_held=conversation.compaction_held)
        if conversation.checkpoint_id:
            await index_later(tx, self.store.claim.key)
        await tx.conclude()


async def _rewrite(tx: Transaction, entries: list[Entry]) -> None:
    await tx.db.entries.rewrite(tx.conversation.id, entries)
    await note_new_text(tx.db, tx.conversation.id, [entry.seq for entry in entries])
