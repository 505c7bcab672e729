"""A mention that comes a second time, now with its files. Slack may send it so, and to two replicas."""

from dataclasses import replace

from bot.domain.conversation import Conversation, Kind
from bot.domain.events import Message, key_of
from bot.domain.tasks import Lane
from bot.ports.store import Records


async def add_late_files(db: Records, conversation: Conversation, message: Message) -> bool:
    """Add the files that an earlier copy of this message lacked. False if no such copy has come."""
    if not (message.mentioned and message.files):
        return False
    key = key_of(message.place.platform, message.place.channel, message.id)
    await db.origins.lock([conversation.id])
    if (unbegun := await db.inbox.unbegun(key)) and isinstance(waiting := unbegun[1], Message):
        await db.inbox.replace(unbegun[0], Lane.TURN, replace(waiting, files=waiting.files or message.files))
        return True
    running = [job.task for job in await db.open_jobs.of(conversation.id) if job.key == key]
    stored = await db.entries.from_source(conversation.id, message.id)
    kinds = {entry.kind for entry in stored}
    if running:
        lacked = isinstance(running[0], Message) and not running[0].files
    else:
        lacked = Kind.USER in kinds and kinds.isdisjoint((Kind.ATTACHMENT, Kind.IMAGE))
    if lacked:  # as files that follow their caption: an answer under way starts again with them
        files = replace(message, text="", quotes=())
        await db.inbox.add(conversation.id, f"{key} files", Lane.TURN, files, at=message.sent_at)
    return lacked
