"""Erasing the notes that a message made. They belong to its channel, and to no conversation."""

from dataclasses import replace

from bot.commands.parsing import argument_of
from bot.deletion.target import Target
from bot.domain.events import key_of
from bot.ports.store import Records


async def erase_notes(db: Records, target: Target) -> bool:
    """False if there were none. If only an edit is gone, a typed note reads as its message now does."""
    if target.files_left is not None:
        return False
    notes = await db.notes.made_by(key_of(target.platform, target.channel, target.message_id))
    for note in notes:
        if note.key == note.origin and (text := argument_of("remember", target.text_left or "")):
            longer_by = max(0, len(text.encode()) - len(note.text.encode()))  # counting takes time
            await db.notes.rewrite(replace(note, text=text, tokens=note.tokens + longer_by // 3))
        else:
            await db.notes.remove(note)
            await db.audit.record(target.removal_of("note"))
    return bool(notes)
