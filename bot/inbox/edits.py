"""Edits and deletions: the only things, besides cleanup, that change stored text."""

import time
from dataclasses import replace

from bot.commands.parsing import parse_command
from bot.commands.pin import sized_pin
from bot.context.counting import bounded, counted
from bot.context.limits import EXCERPT
from bot.domain.conversation import RESULTS, Entry, Kind
from bot.domain.events import Change
from bot.domain.tasks import Lane
from bot.jobs.indexing import index_later
from bot.jobs.job import Job
from bot.ports.store import Records
from bot.tools.specs import RECALL
from bot.wording import prompts


async def apply_change(job: Job, change: Change) -> None:
    async with job.reading() as db:
        stored = await db.entries.from_source(job.conversation.id, change.message_id)
    said = [entry for entry in stored if entry.kind not in (Kind.ASSISTANT, Kind.ASIDE, *RESULTS)]
    if change.text is None:
        if said:
            await _delete(job, said)
    elif own := [entry for entry in said if entry.speaker_id == change.sender_id]:
        if own[0].kind is Kind.PIN:
            await _edit_pin(job, own[0], change.text)
        elif written := [entry for entry in own if entry.kind is Kind.USER]:
            await _edit(job, written, change.text or prompts.NO_TEXT)


async def _edit_pin(job: Job, pin: Entry, command: str) -> None:
    name, text = parse_command(command) or ("", "")
    if name == "pin" and text and pin.seq in (each.seq for each in (await job.context()).pins):
        edited = await sized_pin(job, replace(pin, text=text))
        async with job.writing() as db:
            await db.entries.rewrite(job.conversation.id, [edited])
            await job.conclude(db)


async def _edit(job: Job, said: list[Entry], text: str) -> None:
    """`said` is the message, and then the notes that earlier edits left."""
    if text == said[0].text:
        return
    context = await job.context()

    async def reading(entry: Entry, text: str) -> Entry:
        return await bounded(
            job.services.counter, replace(entry, text=text), context.room, context.share(EXCERPT)
        )

    edited = [await reading(said[0], text), *[await reading(note, prompts.edited(text)) for note in said[1:]]]
    notes = []
    if job.conversation.floor < said[0].seq and said[-1].seq <= context.upto:  # the summary has the old text
        notes.append(await reading(replace(said[0], at=time.time()), prompts.edited(text)))
    async with job.writing() as db:
        await db.entries.rewrite(job.conversation.id, edited)
        await job.append(db, notes)
        await _conclude(job, db, said[0].seq, job.conversation.checkpoint_id)


async def _delete(job: Job, said: list[Entry]) -> None:
    conversation, first = job.conversation, said[0].seq
    async with job.reading() as db:
        quoting = await db.entries.results_of(conversation.id, RECALL.name, first)
    emptied = [
        await counted(
            job.services.counter, replace(entry, text=prompts.DELETED, name="", excerpt=None, image=None)
        )
        for entry in said + quoting
    ]
    async with job.writing() as db:
        await db.entries.rewrite(conversation.id, emptied)
        await db.entries.withdraw(
            conversation.id, [entry.seq for entry in said if entry.kind is not Kind.USER]
        )
        await _conclude(job, db, first, await db.checkpoints.erase_from(conversation, first))
    await job.services.store.scrub()


async def _conclude(job: Job, db: Records, changed: int, checkpoint_id: int | None) -> None:
    """A finished draft stays good if it ends before the changed entry."""
    conversation = job.conversation
    if checkpoint_id != conversation.checkpoint_id:
        await job.revise(db, checkpoint_id=checkpoint_id)
    elif await db.inbox.is_busy(conversation.id, Lane.DRAFT) or any(
        draft.upto >= changed for draft in await db.checkpoints.drafts(conversation.id)
    ):
        await job.revise(db, compaction_held=conversation.compaction_held)
    if conversation.checkpoint_id:
        await index_later(job, db, job.claim.key)
    await job.conclude(db)
