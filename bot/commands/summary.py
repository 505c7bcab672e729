"""!summary: show the summary that stands in for the older messages."""

from bot.commands.registry import command
from bot.domain.cards import Card
from bot.domain.tasks import Lane
from bot.elsewhere.citations import with_links
from bot.jobs.store import JobStore
from bot.wording import compaction as words


@command("summary", Lane.QUICK, words.SUMMARY_HELP, shows_history=True, bound_to="checkpoint_id")
async def summary(store: JobStore) -> Card:
    async with store.reading() as db:
        checkpoint = await db.checkpoints.get(store.conversation.checkpoint_id)
    if checkpoint is None:
        return Card(text=words.NO_SUMMARY())
    note = f"{words.PUT_BACK()}:\n{checkpoint.appendix}" if checkpoint.appendix else ""
    shown = await with_links(store, checkpoint.summary)
    return Card(title=words.SUMMARY(), markdown=shown, note=note, quotes=True)
