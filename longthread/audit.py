"""`longthread audit`: who did what, where and when, as a table, CSV or JSON."""

import json
from collections.abc import Callable, Sequence
from dataclasses import astuple, dataclass, fields
from datetime import UTC, datetime

from rich.cells import cell_len, set_cell_size

from bot.domain.audit import AuditFilter
from longthread.output import named, print_csv, printable
from storage.db.database import Database
from storage.queries.audit import AuditLog


@dataclass(frozen=True)
class Line:
    time: str
    action: str
    person: str
    person_name: str
    platform: str
    channel: str
    channel_name: str
    thread: str
    subject: str
    outcome: str


async def lines_of(database: Database, wanted: AuditFilter) -> list[Line]:
    async with database.reading() as connection:
        events = await AuditLog(connection).events(wanted)
    lines = []
    for event, channel_name in events:
        person, place, at = event.person, event.place, datetime.fromtimestamp(event.at, UTC)
        who, where = (person.id, person.name), (place.platform, place.channel, channel_name, place.thread)
        lines.append(
            Line(f"{at:%Y-%m-%dT%H:%M:%SZ}", event.action, *who, *where, event.subject, event.outcome)
        )
    return lines


def _print_table(lines: Sequence[Line]) -> None:
    """One line for each event however narrow the terminal is, so that it can be searched."""
    if not lines:
        print("The audit log has no such event.")
        return
    rows = [("Time", "Action", "Who", "Subject", "Outcome", "Channel", "Thread")]
    for line in lines:
        who, channel = named(line.person_name, line.person), named(line.channel_name, line.channel)
        subject, thread = printable(line.subject), printable(line.thread)
        rows.append((line.time, line.action, who, subject, line.outcome, channel, thread))
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    print("\n".join("  ".join(map(set_cell_size, row, widths)).rstrip() for row in rows))


PRINTERS: dict[str, Callable[[Sequence[Line]], None]] = {
    "table": _print_table,
    "csv": lambda lines: print_csv((field.name for field in fields(Line)), map(astuple, lines)),
    "json": lambda lines: print(json.dumps(list(map(vars, lines)), indent=2)),
}
