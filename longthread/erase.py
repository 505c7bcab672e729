"""`longthread erase`: remove all that a person has said, or that was said in a channel."""

import re
import sys

import typer

from bot.deletion.erasure import Tally, erase_subject, tally
from bot.domain.erasure import Subject
from storage.db.database import Database
from storage.store import SqlStore

_SHAPES = {  # Slack's and Matrix's
    "person": (r"[UWB][A-Z0-9_]+", r"@[^\s:]+:\S+", "a member ID such as U012AB3CD, or @ann:example.org"),
    "channel": (r"[CGD][A-Z0-9_]+", r"!\S+", "a channel ID such as C012AB3CD, or a room's id (!…)"),
}


def subject_of(person: str | None, channel: str | None) -> Subject:
    """Raises BadParameter unless exactly one is given, and is an id."""
    if (person is None) == (channel is None):
        raise typer.BadParameter("give one of them", param_hint="--person or --channel")
    given = Subject("channel", channel or "") if person is None else Subject("person", person)
    (slack, matrix, example), text = _SHAPES[given.kind], given.id.strip()
    is_a_name = text.isalpha() and not text.isupper()
    if re.fullmatch(slack, text.upper()) and not is_a_name:
        return Subject(given.kind, text.upper())
    if re.fullmatch(matrix, text):
        return Subject(given.kind, text)
    advice = f"must be {example}. `longthread report --by {given.kind}` lists them"
    raise typer.BadParameter(advice, param_hint=f"--{given.kind}")


async def erase(database: Database, subject: Subject, *, dry_run: bool, confirmed: bool) -> int:
    """Returns the exit status."""
    store = SqlStore(database)
    found = await tally(store, subject)
    if dry_run or not confirmed:
        typer.echo(f"Would erase {_described(subject, found)}")
        if dry_run:
            return 0
        if not sys.stdin.isatty():
            typer.echo("Nothing was erased. Add --yes to do it without being asked.", err=True)
            return 2
        if not typer.confirm("This cannot be undone. Erase?"):
            typer.echo("Nothing was erased.")
            return 1
    await erase_subject(store, subject)
    is_purged = await store.purge_erased()
    typer.echo(f"Erased {_described(subject, found)}")
    if not is_purged:
        typer.echo("SQLite's files may still hold erased bytes: see docs/privacy.md.", err=True)
    return 0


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
