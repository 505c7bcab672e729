"""Dropping the summaries that may repeat text which is gone, and having them written again."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager

from bot.domain.conversation import Conversation
from bot.domain.notes import Note
from bot.domain.tasks import NOBODY, DraftSummary, Lane
from bot.jobs.store import JobStore, Transaction
from bot.ports.store import Records

_TIMER = "dropped summary"
_WAIT_SECONDS = 5  # so that several deletions in a row cost one new summary


async def drop_summaries(
    db: Records, conversation: Conversation, covering: Sequence[int], seeing: Sequence[int] = ()
) -> Conversation | None:
    """Drop those that cover one of the first entries, or were written after one of the second.

    Returns the conversation as it is then, or None if there were none.
    """
    survivor, any_went = await db.checkpoints.erase(conversation, covering=covering, seeing=seeing)
    if not any_went:
        return None
    await plan_new_summary(db, conversation.id)  # or the next question would wait for it
    held = conversation.compaction_held and survivor == conversation.checkpoint_id
    return await db.conversations.revise(
        conversation.id, checkpoint_id=survivor, compaction_held=held, recalled_tokens=0, recalled_items=0
    )


async def plan_new_summary(db: Records, conversation_id: int) -> None:
    draft = DraftSummary(None, NOBODY)
    await db.timers.set(conversation_id, _TIMER, Lane.DRAFT, draft, seconds=_WAIT_SECONDS)


async def put_off_new_summary(db: Records, conversation_id: int, *, seconds: float) -> None:
    await db.timers.put_off(conversation_id, _TIMER, seconds=seconds)


@asynccontextmanager
async def changing_note(store: JobStore, note: Note) -> AsyncIterator[Transaction]:
    """A transaction for !forget or an edit, which also drops the summaries that were written with the note.

    A deletion finds those by itself, as it finds all that has its origin.
    """
    async with store.reading() as db:
        holders = await db.origins.summarised_with(note.origin)
    async with store.writing(also_in=holders) as tx:
        yield tx
        await _drop_summaries_with(tx, note)


async def _drop_summaries_with(tx: Transaction, note: Note) -> None:
    db = tx.db
    holders = await db.origins.lock(await db.origins.summarised_with(note.origin))
    for conversation_id in holders:
        conversation = await db.conversations.get(conversation_id)
        traced = await db.origins.traced_to(conversation_id, [note.origin])
        firsts = conversation.first_on_each_side([seq for role, seq in traced if role == "note"])
        conversation = await drop_summaries(db, conversation, firsts) or conversation
        # Even if none went, a job may be about to store one.
        if conversation_id == tx.conversation.id:
            await tx.revise(compaction_held=conversation.compaction_held)
        else:
            await db.conversations.revise(conversation_id, compaction_held=conversation.compaction_held)
            await db.open_jobs.restart(conversation_id)
    if holders:
        await db.signal("stop", everywhere=True)
        await db.signal("work", everywhere=True)
