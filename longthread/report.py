"""`longthread report`: usage and cost, as a table, CSV or JSON."""

import json
from collections.abc import Callable, Sequence
from dataclasses import asdict, astuple, dataclass, fields
from itertools import groupby

from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from bot.domain.usage import Grouping, UsageFilter
from bot.wording.formatting import money
from longthread.output import named, print_csv
from storage.db.database import Database
from storage.queries.ledger import Ledger

_CURRENCY_AT = 8  # in JSON, after `cost`; programs may rely on the order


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
    cache_write: int
    estimated_calls: int
    channel_name: str  # not in `name`, which programs know to repeat a channel's id


async def lines_of(database: Database, groupings: Sequence[Grouping], scope: UsageFilter) -> list[Line]:
    lines = []
    async with database.reading() as connection:
        for by in groupings:
            for group in await Ledger(connection).by(by, scope):
                sums = group.totals
                numbers = (sums.calls, sums.input, sums.cached, sums.output, round(sums.cost, 6))
                later = (sums.cache_write, sums.estimated_calls)
                if by == "channel" and group.name != group.key:
                    lines.append(Line(by, group.key, group.key, *numbers, *later, group.name))
                else:
                    lines.append(Line(by, group.key, group.name, *numbers, *later, ""))
    return lines


def _print_table(lines: Sequence[Line], currency: str) -> None:
    console = Console(highlight=False)
    if not lines:
        console.print("No model was called in that time.")
    for by, section in groupby(lines, key=lambda line: line.by):
        numbers = (
            Column(name, justify="right", no_wrap=True)
            for name in ("Calls", "Input", "Cached", "Output", "Cost", "Cache write")
        )
        table = Table(Column(by.title(), overflow="fold"), *numbers)
        for line in section:
            about = "~" if line.estimated_calls else ""
            counts = (
                f"{line.calls:,}",
                f"{about}{line.input:,}",
                f"{line.cached:,}",
                f"{about}{line.output:,}",
            )
            table.add_row(
                Text(named(line.channel_name or line.name, line.key)),
                *counts,
                Text(money(line.cost, currency)),
                f"{line.cache_write:,}",
            )
        console.print(table)


def _print_csv(lines: Sequence[Line], _: str) -> None:
    print_csv((field.name for field in fields(Line)), map(astuple, lines))


def _print_json(lines: Sequence[Line], currency: str) -> None:
    rows = []
    for line in lines:
        cells = list(asdict(line).items())
        cells.insert(_CURRENCY_AT, ("currency", currency))
        rows.append(dict(cells))
    print(json.dumps(rows, indent=2))


PRINTERS: dict[str, Callable[[Sequence[Line], str], None]] = {
    "table": _print_table,
    "csv": _print_csv,
    "json": _print_json,
}
