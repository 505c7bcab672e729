"""Rewriting what models write, where Markdown would drop some of it or take code for prose."""

from collections.abc import Callable

from adapters.chat.outline import Fence, Line, Table, cells, has_fence, outline, with_escaped_code


def rewritten(markdown: str, rewrite: Callable[[Line], str]) -> str:
    """`rewrite` gives each line's new text."""
    markdown = with_plain_line_ends(markdown)
    lines = [line.marks + rewrite(line) for line in outline(markdown)]
    return "\n".join(lines) + "\n" * markdown.endswith("\n")


def with_plain_line_ends(markdown: str) -> str:
    return markdown.replace("\r\n", "\n").replace("\r", "\n")


def with_sound_fences(markdown: str) -> str:
    """A code block that holds fences gets longer ones, and one in a list item all its indentation."""
    return rewritten(markdown, _with_longer_fence) if has_fence(markdown) else markdown


def with_repairs(markdown: str) -> str:
    if "|" in markdown:
        return rewritten(markdown, repaired)
    return with_sound_fences(with_plain_line_ends(markdown))


def repaired(line: Line) -> str:
    return (
        _with_all_cells(line.text, line.block.width)
        if isinstance(line.block, Table)
        else _with_longer_fence(line)
    )


def _with_longer_fence(line: Line) -> str:
    fence = line.block
    if not isinstance(fence, Fence) or line.is_code or not fence.longest_inside:
        return line.text
    mark = fence.marker[0]
    indent, _, rest = line.text.partition(mark)
    return indent + mark * (fence.longest_inside + 1) + rest.lstrip(mark)


def _with_all_cells(row: str, width: int) -> str:
    """Markdown drops the cells that the header has no column for. They join the last one."""
    if len(cells(row)) == width:
        return row
    row = with_escaped_code(row)
    if len(found := cells(row)) <= width:
        return row
    return "|".join(["", *found[: width - 1], " \\| ".join(cell.strip() for cell in found[width - 1 :]), ""])
