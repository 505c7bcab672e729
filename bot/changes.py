"""Edits and deletions: the only things, besides cleanup, that change stored text."""

import time
from dataclasses import replace

from bot import prompts
from bot.context.counting import bounded, counted
from bot.context.gauge import EXCERPT
from bot.events import Change
from bot.job import Job
from bot.log import RESULTS, Entry, Kind
from bot.tools.specs import RECALL


async def apply_change(job: Job, change: Change) -> None:
    async with job.reading() as db:
        stored = await db.log.from_source(job.conversation.id, change.message_id)
    said = [entry for entry in stored if entry.kind not in (Kind.ASSISTANT, Kind.ASIDE, *RESULTS)]
    if change.text is None:
        if said:
            await _delete(job, said)
    elif own := [entry for entry in said if entry.kind is Kind.USER and entry.speaker_id == change.sender_id]:
        await _edit(
            job, own, change.text.strip()[: job.settings.limits.message_characters] or prompts.NO_TEXT
        )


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
        await db.log.rewrite(job.conversation.id, edited)
        await job.append(db, notes)
        await job.revise(db, compaction_held=job.conversation.compaction_held)
        await job.conclude(db)


async def _delete(job: Job, said: list[Entry]) -> None:
    conversation, first = job.conversation, said[0].seq
    async with job.reading() as db:
        quoting = await db.log.results_of(conversation.id, RECALL.name, first)
    emptied = [
        await counted(
            job.services.counter, replace(entry, text=prompts.DELETED, name="", excerpt=None, image=None)
        )
        for entry in said + quoting
    ]
    async with job.writing() as db:
        await db.log.rewrite(conversation.id, emptied)
        await db.log.withdraw(conversation.id, [entry.seq for entry in said if entry.kind is not Kind.USER])
        survivor = await db.checkpoints.erase_from(conversation, first)
        held = conversation.compaction_held and survivor == conversation.checkpoint_id
        await job.revise(db, checkpoint_id=survivor, compaction_held=held)
        await job.conclude(db)
    await job.services.store.scrub()
