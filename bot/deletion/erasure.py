"""An erasure: the deletion of all that a person has said, or that was said in a channel.

It runs beside the bot, in short transactions. They come in such an order that, if it is interrupted, running
it again finds the rest.
"""

import asyncio
import time
from collections.abc import AsyncIterator, Collection, Iterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from typing import TypeVar

from bot.compaction.dropping import put_off_new_summary
from bot.deletion.history import Erased, erase_derived
from bot.deletion.jobs import erase_from_jobs, erase_subject_from_jobs
from bot.deletion.survey import Survey, survey
from bot.deletion.target import Target
from bot.domain.erasure import Subject
from bot.jobs.erased import erased
from bot.ports.store import Records, Store

T = TypeVar("T")

_AT_ONCE = 200
_MOST_ROUNDS = 5  # a later one finds what was forked or answered during the one before
_UNTIL_DONE_SECONDS = 600  # a summary that came sooner might be made of text that is still to be erased


@dataclass(frozen=True)
class Tally:
    messages: int
    copies: int  # entries
    conversations: int
    notes: int
    schedules: int
    calls: int  # in the totals


async def tally(store: Store, subject: Subject) -> Tally:
    """What an erasure would remove."""
    async with store.reading() as db:
        found = await survey(db, subject)
        copies = sum(map(len, found.copies.values()))
        return Tally(len(found.messages), copies, len(found.conversations), *await db.erasures.count(subject))


async def erase_subject(store: Store, subject: Subject) -> None:
    async with store.writing() as db:
        await db.origins.mark_deleted(subject.tombstone, lasting=True)  # first, as for a deletion
    found, noted_in = Survey(), set[str]()
    for _ in range(_MOST_ROUNDS):
        await _end_jobs(store, subject, noted_in)
        async with store.writing() as db:
            noted_in = await db.erasures.remove_notes_and_schedules(subject)
        async with store.reading() as db:
            found = await survey(db, subject, found)
        await _erase_found(store, subject, found)
        if not (found.conversations or noted_in):
            break
    await store.remove_traces(subject, found.events)


async def _end_jobs(store: Store, subject: Subject, noted_in: Collection[str]) -> None:
    """Other jobs start again in the channels `noted_in`, where they may have read a note that is gone."""
    async with store.reading() as db:
        busy = await db.open_jobs.conversations()
    for conversation_id in busy:
        async with _briefly(store) as db:
            await db.origins.lock([conversation_id])
            conversation = await db.conversations.get(conversation_id)
            await erase_subject_from_jobs(db, conversation, subject)
            if conversation.place.channel in noted_in:
                await erase_from_jobs(db, conversation, Target.nothing(), Erased(outside=True))


async def _erase_found(store: Store, subject: Subject, found: Survey) -> None:
    # An answer does not say whom it was for, so it needs a lasting tombstone of its own.
    for keys, lasting in ((found.messages, False), (found.answers, subject.kind == "person")):
        # The key of a Slack click ends with the person's id, which must not stay.
        for some in _batches([key for key in keys if not key.endswith(f":{subject.id}")]):
            async with _briefly(store) as db:
                await db.origins.mark_deleted(*some, lasting=lasting)
    for conversation_id, seqs in found.focused.items():
        await _erase_entries(store, conversation_id, (), focused=seqs)
    for conversation_id, seqs in found.copies.items():
        for batch in _batches(seqs):
            await _erase_entries(store, conversation_id, batch, keep_results=True)
    # Last, and newest first, because the rest is found by way of these entries' speakers.
    for conversation_id, seqs in found.own.items():
        for batch in _batches(seqs[::-1]):
            await _erase_entries(store, conversation_id, batch)


async def _erase_entries(
    store: Store,
    conversation_id: int,
    seqs: Sequence[int],
    *,
    focused: Sequence[int] = (),
    keep_results: bool = False,
) -> None:
    """They leave no placeholder, except with `keep_results`: for tool calls that stay, and need theirs."""
    async with _briefly(store) as db:
        await db.origins.lock([conversation_id])
        conversation = await db.conversations.get(conversation_id)
        entries = await db.entries.at(conversation_id, seqs)
        leaving = [entry.seq for entry in entries if not (keep_results and entry.call_id)]
        left = [
            replace(erased(entry), speaker="", speaker_id="", source="")
            if entry.seq in leaving
            else erased(entry)
            for entry in entries
        ]
        await db.entries.rewrite(conversation_id, left)
        await db.entries.withdraw(conversation_id, leaving)
        if conversation.asked in leaving:
            await db.conversations.change(conversation_id, asked=0)
        gone = Erased(entries, await erase_derived(db, conversation, entries, focused))
        await erase_from_jobs(db, conversation, Target.nothing(), gone)
        await put_off_new_summary(db, conversation_id, seconds=_UNTIL_DONE_SECONDS)


@asynccontextmanager
async def _briefly(store: Store) -> AsyncIterator[Records]:
    """A transaction, and a rest as long, so that the bot gets SQLite's write lock too."""
    began = time.monotonic()
    async with store.writing() as db:
        yield db
    await asyncio.sleep(time.monotonic() - began)


def _batches(items: Sequence[T]) -> Iterator[Sequence[T]]:
    return (items[start : start + _AT_ONCE] for start in range(0, len(items), _AT_ONCE))
