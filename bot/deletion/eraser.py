"""A deletion, from its arrival to the last copy. It is no job, so it waits for none."""

from collections.abc import Collection
from dataclasses import replace

from bot.deletion.history import erase_entries, erase_history
from bot.deletion.jobs import erase_from_jobs
from bot.deletion.notes import erase_notes
from bot.deletion.schedules import erase_schedule
from bot.deletion.target import Target
from bot.domain.events import channel_key
from bot.ports.store import Records, Store


async def erase(store: Store, target: Target) -> bool:
    """Erase all that came from the target. False if no conversation has had anything to do with it.

    The tombstone is committed first. Whoever stores text looks for one in the same transaction, so each copy
    is either refused, or there to be found. It is harmless to do this again, as after a crash.
    """
    async with store.writing() as db:
        await db.origins.mark_deleted(target.key)
    async with store.writing() as db:
        found = await erase_stored(db, target)
    if found:
        await store.purge_journal()
    return found


async def erase_stored(db: Records, target: Target) -> bool:
    had_notes = await erase_notes(db, target)
    # Any job of the channel may have read a note.
    readers = (
        await db.open_jobs.conversations_naming(target.platform, target.channel, "") if had_notes else []
    )
    holders: set[int] = set()
    # A fork may be made while its parent's lock is awaited.
    while more := {*readers, *await _holders(db, target)} - holders:
        holders |= more
        await db.origins.lock(more)
    had_outside = await erase_schedule(db, target) or had_notes  # under the lock that its run takes
    for conversation_id in sorted(holders):
        conversation = await db.conversations.get(conversation_id)
        erased = await erase_history(db, conversation, target)
        await erase_from_jobs(db, conversation, target, replace(erased, outside=had_outside))
        if target.is_whole:
            await db.origins.erase_buttons(conversation_id, target.message_id)
    return had_outside or bool(holders)


async def _holders(db: Records, target: Target) -> set[int]:
    platform, channel = target.platform, target.channel
    return {
        *await db.origins.holders(platform, channel, target.message_id, target.keys),
        *await db.open_jobs.conversations_naming(platform, channel, target.message_id),
    }


async def erase_copies(db: Records, conversation_id: int, channels: Collection[str]) -> bool:
    """Erase one conversation's copies from these channels, whose originals stay. False if it had none."""
    await db.origins.lock([conversation_id])
    found = False
    for channel in channels:
        conversation = await db.conversations.get(conversation_id)
        platform, left = conversation.place.platform, dict(conversation.copied_from)
        traced = await db.origins.traced_to(conversation_id, [channel_key(platform, channel)])
        erased = await erase_entries(db, conversation, [seq for _, seq in traced])
        await erase_from_jobs(db, conversation, Target.nothing(), erased)
        left.pop(channel, None)
        await db.conversations.change(conversation_id, copied_from=left)
        found |= bool(erased)
    return found
