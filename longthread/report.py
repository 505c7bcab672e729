"""`longthread report`: usage and cost, as a table, CSV or JSON."""

import csv
import json
import sys
from collections.abc import Callable, Sequence
from dataclasses import asdict, astuple, dataclass, fields
from itertools import groupby

from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from bot.domain.usage import Grouping, UsageFilter
from bot.wording.formatting import money
from storage.db.database import Database
from storage.queries.ledger import Ledger

_FORMULA_STARTS = tuple("=+-@＝＋－＠")


@dataclass(frozen=True)
class Line:
    by: str
    key: str
    name: str
    calls: int
    input: int
    cached: int
    output: int
    cost: float


async def lines_of(database: Database, groupings: Sequence[Grouping], scope: UsageFilter) -> list[Line]:
    lines = []
    async with database.reading() as connection:
        for by in groupings:
            for group in await Ledger(connection).by(by, scope):
                sums = group.totals
                numbers = (sums.calls, sums.input, sums.cached, sums.output, round(sums.cost, 6))
                lines.append(Line(by, group.key, group.name, *numbers))
    return lines


def _print_table(lines: Sequence[Line], currency: str) -> None:
    console = Console(highlight=False)
    if not lines:
        console.print("No model was called in that time.")
    for by, section in groupby(lines, key=lambda line: line.by):
        numbers = (
            Column(name, justify="right", no_wrap=True)
            for name in ("Calls", "Input", "Cached", "Output", "Cost")
        )
        table = Table(Column(by.title(), overflow="fold"), *numbers)
        for line in section:
            name = line.name if line.name == line.key else f"{line.name} ({line.key})"
            counts = (f"{count:,}" for count in (line.calls, line.input, line.cached, line.output))
            table.add_row(
                Text("".join(filter(str.isprintable, name))), *counts, Text(money(line.cost, currency))
            )
        console.print(table)


def _print_csv(lines: Sequence[Line], _: str) -> None:
    writer = csv.writer(sys.stdout)
    writer.writerow(field.name for field in fields(Line))
    writer.writerows(map(_as_text, astuple(line)) for line in lines)


def _as_text(cell: object) -> object:
    """A spreadsheet would run a name such as =1+1."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(_FORMULA_STARTS) else cell


def _print_json(lines: Sequence[Line], currency: str) -> None:
    print(json.dumps([asdict(line) | {"currency": currency} for line in lines], indent=2))


PRINTERS: dict[str, Callable[[Sequence[Line], str], None]] = {
    "table": _print_table,
    "csv": _print_csv,
    "json": _print_json,
}
