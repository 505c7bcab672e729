"""What the text after a cut needs, to read in a message of its own as it did in the whole."""

import re

from adapters.chat.outline import Container, Fence, Line, Table, cells

_NUMBERED = re.compile(r"^[> ]*+[0-9]+[.)] ", re.MULTILINE)
_END_OF_LIST = "\u200b"  # as a paragraph, it keeps two numbered lists from being counted as one


def reopening(line: Line, cut: int) -> str:
    """The fence, table header or quotation marks to repeat before the rest of this line."""
    quotes = "".join(each.prefix for each in line.containers if not each.is_item)
    block, said = line.block, line.text[: max(0, cut - line.start - len(line.marks))]
    repeated: tuple[str, ...] = ()
    columns = ""
    if isinstance(block, Fence) and block.start < cut:
        repeated = (block.indent + block.marker + block.language,)
    elif isinstance(block, Table) and block.body_start <= cut:
        repeated, columns = block.header, "| " * len(cells(f"{said}…"))
    return "".join(f"{quotes}{text}\n" for text in repeated) + (quotes + columns if cut > line.start else "")


def outside_items(end_of_line: str, rest: str, containers: tuple[Container, ...]) -> str:
    """The text after a cut, without the indentation of the list items that began before it.

    Left as it is, it would read as code, and a list whose items all say "1." would start again.
    """
    for depth, item in reversed(list(enumerate(containers))):
        if not item.is_item:
            continue
        outer = "".join(each.pattern for each in containers[:depth])
        end = _end_of_item(rest, 0, outer, item)
        inside = re.sub(rf"(?m)^({outer}){item.pattern}", r"\1", rest[:end])
        after = _renumbered(rest[end:], outer, item)
        if (end_of_line + inside).strip("> \n") and after and item.written is not None:
            prefix = "".join(each.prefix for each in containers[:depth])
            gap = ("", _END_OF_LIST, "") if _NUMBERED.search(inside) else ("",)
            inside += "".join(f"{prefix}{line}\n" for line in gap)
        rest = inside + after
    return end_of_line + rest


def _end_of_item(text: str, start: int, outer: str, item: Container) -> int:
    found = re.compile(rf"(?:{outer}{item.pattern}.*\n?|[> ]*+\n)*+").match(text, start)
    return found.end() if found else start


def _renumbered(text: str, outer: str, item: Container) -> str:
    """The items that follow this one and repeat its written number get those that they are shown with."""
    sibling = re.compile(rf"({outer} {{0,3}}){item.written}([.)] .*\n?)")
    indented = re.compile(rf"(?m)^{outer}(?= )")
    items: list[str] = []
    at = 0
    while item.written is not None and (found := sibling.match(text, at)):
        number = str(item.number + len(items) + 1)
        at = _end_of_item(text, found.end(), outer, item)
        wider = " " * (len(number) - len(str(item.written)))
        items.append(found[1] + number + found[2] + indented.sub(rf"\g<0>{wider}", text[found.end() : at]))
    return "".join(items) + text[at:]
