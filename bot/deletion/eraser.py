"""A deletion, from its arrival to the last copy. It is no job, so it waits for none."""

from bot.deletion.history import erase_history
from bot.deletion.jobs import erase_from_jobs
from bot.deletion.target import Target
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
    platform, channel = target.platform, target.channel
    holders = {
        *await db.origins.holders(platform, channel, target.message_id, target.keys),
        *await db.open_jobs.conversations_naming(platform, channel, target.message_id),
    }
    for conversation_id in await db.origins.lock(holders):
        conversation = await db.conversations.get(conversation_id)
        erased = await erase_history(db, conversation, target)
        await erase_from_jobs(db, conversation, target, erased)
        if target.is_whole:
            await db.origins.erase_buttons(conversation_id, target.message_id)
    return bool(holders)
