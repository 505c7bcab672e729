"""!stop: end the running answer or compaction, or the posting of a long answer."""

from bot.commands.registry import command
from bot.domain.cards import Card
from bot.domain.tasks import Lane
from bot.jobs.store import JobStore
from bot.wording import turns as words


@command("stop", Lane.QUICK, words.STOP_HELP)
async def stop(store: JobStore) -> None:
    async with store.writing() as tx:
        if await tx.db.inbox.stop(store.conversation.id, Lane.TURN, before=store.claim.id):
            await tx.db.signal("stop", everywhere=True)
            await tx.conclude()  # the turn itself says that it has stopped
        elif await tx.stop_draft():
            await tx.conclude(Card(text=words.DRAFT_STOPPED()))
        else:
            await tx.conclude(Card(text=words.NOTHING_RUNNING()))
