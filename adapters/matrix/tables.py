"""Tables without HTML's: Element X runs all their cells together."""

from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from unicodedata import category, east_asian_width

from adapters.chat.bounded_parser import TooComplex

_WIDEST_GRID = 60  # columns of a fixed-width font; wider lines wrap, or go out of sight
_MOST_REPEATED_CHARACTERS = 200_000


@dataclass(frozen=True)
class Cell:
    text: str
    html: str
    to_the_right: bool


def table_html(rows: Sequence[Sequence[Cell]]) -> str:
    """Aligned columns if they are narrow and have no link. Otherwise a list, with one item for each row."""
    widths = [max(_width(cell.text) for cell in column) for column in zip(*rows, strict=True)]
    needs_html = any("<a " in cell.html or "<br>" in cell.html for row in rows for cell in row)
    if needs_html or sum(widths) + 3 * (len(widths) - 1) > _WIDEST_GRID:
        return _list(rows[0], rows[1:])
    lines = [" | ".join(map(_padded, row, widths)).rstrip() for row in rows]
    lines.insert(1, "-+-".join("-" * width for width in widths))
    grid = "\n".join(lines)
    return f'<pre><code class="language-text">{escape(grid, quote=False)}\n</code></pre>\n'


def _list(header: Sequence[Cell], rows: Sequence[Sequence[Cell]]) -> str:
    labels = [f"<strong>{cell.html}</strong>: " if cell.html else "" for cell in header]
    if len(rows) * sum(map(len, labels)) > _MOST_REPEATED_CHARACTERS:
        raise TooComplex
    items = (
        "<br>".join(label + cell.html for label, cell in zip(labels, row, strict=True))
        for row in rows or [[Cell("", "", False)] * len(header)]
    )
    return f"<ul>{''.join(f'<li><p>{item}</p></li>' for item in items)}</ul>\n"


def _padded(cell: Cell, width: int) -> str:
    padding = " " * (width - _width(cell.text))
    return padding + cell.text if cell.to_the_right else cell.text + padding


def _width(text: str) -> int:
    visible = (character for character in text if category(character) not in ("Mn", "Cf"))
    return sum(2 if east_asian_width(character) in "WF" else 1 for character in visible)
