"""!remember, !memory and !forget: the notes that every conversation of a channel or DM gets."""

from collections.abc import Sequence
from datetime import datetime

from bot.commands.parsing import by_number
from bot.commands.registry import command
from bot.compaction.dropping import changing_note
from bot.context.context import Context
from bot.domain.cards import Card, Row
from bot.domain.errors import Refusal
from bot.domain.events import Place
from bot.domain.notes import Note
from bot.domain.tasks import Command, Lane
from bot.domain.text import one_line
from bot.jobs.context_loader import ContextLoader
from bot.jobs.notebook import Notebook
from bot.jobs.store import JobStore
from bot.wording import notes as words


@command("remember", Lane.TURN, words.REMEMBER_HELP, takes="TEXT")
async def remember(given: Command, store: JobStore, contexts: ContextLoader, notebook: Notebook) -> None:
    if not given.argument:
        raise Refusal(words.REMEMBER_WHAT())
    note = await notebook.draft(await contexts.load(), given.argument, given.source)
    async with store.writing() as tx:
        await tx.conclude(Card(text=words.REMEMBERED(number=await notebook.keep(tx, note))))


@command("memory", Lane.QUICK, words.MEMORY_HELP)
async def memory(place: Place, store: JobStore, contexts: ContextLoader) -> Card:
    async with store.reading() as db:
        notes = await db.notes.of(place)
    return _list(notes, await contexts.load())


@command("forget", Lane.TURN, words.FORGET_HELP, takes="N")
async def forget(number: str, place: Place, store: JobStore, contexts: ContextLoader) -> Card | None:
    async with store.reading() as db:
        notes = await db.notes.of(place)
    if note := by_number(notes, number):
        async with changing_note(store, note) as tx:
            await tx.db.notes.remove(note)
            await tx.audit("note", note.source, "removed")
            await tx.conclude(Card(text=words.FORGOTTEN(text=one_line(note.text, 200)), quotes=True))
        return None
    fault = words.NO_SUCH_NOTE(number=one_line(number, 20)) if number else words.FORGET_WHICH()
    return _list(notes, await contexts.load(), fault)


def _list(notes: Sequence[Note], context: Context, preface: str = "") -> Card:
    if not notes:
        return Card(text=words.NO_NOTES())
    zone = context.clock.zone
    rows = tuple(
        Row(f"{number}. {note.author} · {datetime.fromtimestamp(note.at, zone):%Y-%m-%d %H:%M}", note.text)
        for number, note in enumerate(notes, 1)
    )
    left_out = context.notes_left_out
    warning = words.LEFT_OUT(count=left_out, model=context.model.title) if left_out else ""
    return Card(title=words.NOTES(), text=preface, rows=rows, note=warning, quotes=True)
