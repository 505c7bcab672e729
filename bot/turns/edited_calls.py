"""A message that an edit has turned into a call."""

from dataclasses import replace

from bot.context.context import Context
from bot.domain.conversation import Kind
from bot.domain.events import Message
from bot.jobs.store import JobStore
from bot.wording import prompts


async def as_new_question(store: JobStore, context: Context, message: Message) -> Message | None:
    """What to add to the history, so that the message is its latest. None if it has had its answer."""
    async with store.reading() as db:
        stored = await db.entries.from_source(store.conversation.id, message.id)
    if not stored:
        return message
    if any(entry.kind is Kind.ASSISTANT for entry in stored):
        return None
    if stored[0].seq > context.upto:  # requests carry its files already
        message = replace(message, files=(), quotes=())
    return replace(message, text=prompts.edited(message.text or prompts.NO_TEXT))
