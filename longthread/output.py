"""Printing names that people chose, so that neither a terminal nor a spreadsheet acts on them."""

import csv
import sys
from collections.abc import Iterable

_FORMULA_STARTS = tuple("=+-@＝＋－＠")


def printable(text: str) -> str:
    return "".join(filter(str.isprintable, text))


def named(name: str, key: str) -> str:
    return printable(f"{name} ({key})" if name and name != key else key)


def print_csv(header: Iterable[str], rows: Iterable[Iterable[object]]) -> None:
    writer = csv.writer(sys.stdout)
    writer.writerow(header)
    writer.writerows(map(_as_text, row) for row in rows)


def _as_text(cell: object) -> object:
    """A spreadsheet would run a name such as =1+1."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(_FORMULA_STARTS) else cell
