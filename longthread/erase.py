"""`longthread erase`: remove all that a person has said, or that was said in a channel."""

import sys
from dataclasses import replace

import typer

from bot.deletion.erasure import Tally, erase_subject, tally
from bot.domain.audit import NOWHERE, AuditEvent
from bot.domain.erasure import Subject
from bot.domain.events import Place
from longthread.ids import operator, read_id
from storage.db.database import Database
from storage.store import SqlStore


def subject_of(person: str | None, channel: str | None) -> Subject:
    """Raises BadParameter unless exactly one is given, and is an id."""
    if (person is None) == (channel is None):
        raise typer.BadParameter("give one of them", param_hint="--person or --channel")
    given = Subject("channel", channel or "") if person is None else Subject("person", person)
    return Subject(given.kind, read_id(given.kind, given.id))


async def preview(database: Database, subject: Subject) -> None:
    typer.echo(f"Would erase {_described(subject, await tally(SqlStore(database), subject))}")


def confirm() -> None:
    """Exits unless the answer is yes. Call it outside the event loop, which would hold back a Ctrl-C."""
    if not sys.stdin.isatty():
        typer.echo("Nothing was erased. Add --yes to do it without being asked.", err=True)
        raise typer.Exit(2)
    if not typer.confirm("This cannot be undone. Erase?"):
        typer.echo("Nothing was erased.")
        raise typer.Exit(1)


async def erase(database: Database, subject: Subject) -> None:
    store = SqlStore(database)
    found = await tally(store, subject)
    place = Place("", subject.id) if subject.kind == "channel" else NOWHERE
    event = AuditEvent("erasure", operator(), place, subject.label, "begun")
    key = f"erasure {event.subject} {event.at}"
    async with store.writing() as db:
        await db.audit.record(event, key)
    await erase_subject(store, subject)
    async with store.writing() as db:
        await db.audit.record(replace(event, outcome=f"erased {found.messages}"), key)
    is_purged = await store.purge_erased()
    typer.echo(f"Erased {_described(subject, found)}")
    if not is_purged:
        typer.echo("SQLite's files may still hold erased bytes: see docs/privacy.md.", err=True)


def _described(subject: Subject, found: Tally) -> str:
    def some(count: int, one: str, many: str = "") -> str:
        return f"{count:,} {one if count == 1 else many or one + 's'}"

    lines = [
        f"{subject.kind} {subject.id}:",
        f"  {some(found.messages, 'message')} and {some(found.copies, 'copy', 'copies')},"
        f" in {some(found.conversations, 'conversation')}, with their answers and summaries",
        f"  {some(found.notes, 'note')} and {some(found.schedules, 'schedule')}",
        f"  the name on {some(found.calls, 'model call')}, whose totals stay",
    ]
    if not any(vars(found).values()):
        lines.append("Nothing is stored under this id. Check that it is the right one.")
    return "\n".join(lines)
