"""Tables and quotations as Markdown, for reading messages whose text alone has lost their shape."""

import textwrap
from collections.abc import Iterable, Sequence


def table(rows: Iterable[Sequence[str]]) -> str:
    """The first row is the header. The caller escapes the cells' pipes, since it knows its own markup."""
    lines = [[" ".join(cell.split()) for cell in row] for row in rows if row]
    if not lines:
        return ""
    width = max(map(len, lines))
    lines[0] += [""] * (width - len(lines[0]))
    lines.insert(1, ["---"] * width)
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def quotation(text: str, mark: str = ">") -> str:
    return textwrap.indent(text, f"{mark} ", lambda _: True)


def code_block(code: str, language: str = "") -> str:
    fence = "````" if "```" in code else "```"
    return f"{fence}{language}\n{code.strip(chr(10))}\n{fence}"
