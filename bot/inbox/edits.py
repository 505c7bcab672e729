"""Edits and deletions: the only things, besides cleanup, that change stored text."""

import time
from dataclasses import replace

from bot.commands.parsing import parse_command
from bot.commands.pin import sized_pin
from bot.context.counting import counted, with_excerpt_if_long
from bot.context.limits import EXCERPT
from bot.domain.conversation import RESULTS, Entry, Kind
from bot.domain.events import MessageChange
from bot.domain.tasks import Lane
from bot.jobs.contexts import ContextLoader
from bot.jobs.indexing import index_later
from bot.jobs.injector import injectable
from bot.jobs.store import JobStore, Transaction
from bot.ports.llm import Counter
from bot.ports.store import Store
from bot.tools.builtin import recall
from bot.wording import prompts


@injectable
class Editor:
    store: JobStore
    database: Store
    contexts: ContextLoader
    counter: Counter

    async def apply(self, change: MessageChange) -> None:
        async with self.store.reading() as db:
            stored = await db.entries.from_source(self.store.conversation.id, change.message_id)
        said = [entry for entry in stored if entry.kind not in (Kind.ASSISTANT, Kind.ASIDE, *RESULTS)]
        if change.text is None:
            if said:
                await self._delete(said)
        elif own := [entry for entry in said if entry.speaker_id == change.sender_id]:
            if own[0].kind is Kind.PIN:
                await self._edit_pin(own[0], change.text)
            elif written := [entry for entry in own if entry.kind is Kind.USER]:
                await self._edit(written, change.text or prompts.NO_TEXT)

    async def _edit_pin(self, pin: Entry, command: str) -> None:
        name, text = parse_command(command) or ("", "")
        context = await self.contexts.load()
        if name == "pin" and text and pin.seq in (each.seq for each in context.pins):
            edited = await sized_pin(self.counter, context, replace(pin, text=text))
            async with self.store.writing() as tx:
                await tx.db.entries.rewrite(self.store.conversation.id, [edited])
                await tx.conclude()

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
            await tx.db.entries.rewrite(self.store.conversation.id, edited)
            await tx.append(notes)
            await self._conclude(tx, said[0].seq, self.store.conversation.checkpoint_id)

    async def _delete(self, said: list[Entry]) -> None:
        conversation, first = self.store.conversation, said[0].seq
        async with self.store.reading() as db:
            quoting = await db.entries.results_of(conversation.id, recall.TOOL.spec.name, first)
        emptied = [
            await counted(
                self.counter, replace(entry, text=prompts.DELETED, name="", excerpt=None, image=None)
            )
            for entry in said + quoting
        ]
        async with self.store.writing() as tx:
            await tx.db.entries.rewrite(conversation.id, emptied)
            await tx.withdraw([entry.seq for entry in said if entry.kind is not Kind.USER])
            await self._conclude(tx, first, await tx.db.checkpoints.erase_from(conversation, first))
        await self.database.purge_journal()

    async def _conclude(self, tx: Transaction, changed: int, checkpoint_id: int | None) -> None:
        """A finished draft stays good if it ends before the changed entry."""
        conversation = self.store.conversation
        if checkpoint_id != conversation.checkpoint_id:
            await tx.revise(checkpoint_id=checkpoint_id)
        elif await tx.db.inbox.is_busy(conversation.id, Lane.DRAFT) or any(
            draft.upto >= changed for draft in await tx.db.checkpoints.drafts(conversation.id)
        ):
            await tx.revise(compaction_held=conversation.compaction_held)
        if conversation.checkpoint_id:
            await index_later(tx, self.store.claim.key)
        await tx.conclude()
