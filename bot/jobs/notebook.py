"""Changing a channel's notes, for the commands, edits and the model's tool alike."""

import time
from dataclasses import replace

from bot.context.context import Context
from bot.context.counting import counted
from bot.domain.errors import Refusal
from bot.domain.events import Person, Place, key_of
from bot.domain.notes import Note
from bot.jobs.injector import injectable
from bot.jobs.store import Transaction
from bot.ports.llm import Counter
from bot.wording import notes as words
from bot.wording import turns as turn_words


@injectable
class Notebook:
    place: Place
    asker: Person
    counter: Counter

    async def draft(self, context: Context, text: str, message_id: str, key: str = "") -> Note:
        """The asker's note, which goes with that message. `key` tells several from one message apart."""
        origin = key_of(self.place.platform, self.place.channel, message_id)
        note = Note(key or origin, origin, self.asker.id, context.name_of(self.asker), time.time(), text)
        return await self.sized(context, note)

    async def sized(self, context: Context, note: Note) -> Note:
        """The note, counted. Raises Refusal if notes and pins would take more than their share."""
        entry = await counted(self.counter, note.entry(context.clock.zone))
        if entry.tokens > (room := context.room_for_standing(entry)):
            to_provider = context.token_limits.to_provider
            raise Refusal(words.TOO_LARGE(size=to_provider(entry.tokens), room=to_provider(room)))
        return replace(note, tokens=entry.tokens)

    async def keep(self, tx: Transaction, note: Note) -> int:
        """Store the note, and return its number. Raises Refusal if its message was deleted meanwhile."""
        if await tx.db.origins.deleted([note.origin]):
            raise Refusal(turn_words.DELETED_MEANWHILE())
        await tx.db.notes.add(tx.conversation, note)
        await tx.audit("note", note.source, "added", part=note.key)
        keys = [each.key for each in await tx.db.notes.of(self.place)]
        return keys.index(note.key) + 1
