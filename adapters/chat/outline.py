"""Where each line of Markdown stands: in which quotations and list items, and in which table or code block.

One quick pass, which never looks further than a table's second line, so it also suits a growing text.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from bot.domain.cards import Code

CODE_SPAN = r"(?<![`\\])(?P<ticks>`{1,8})(?!`).{1,1000}?(?<!`)(?P=ticks)(?!`)"
CITATION = r"\[(?:[0-9]{1,3}|\^[\w-]{1,50})\]"  # or a footnote's mark

_DEEPEST = 20
_MAY_OPEN = frozenset(" >-*+`~0123456789")
_LINE = re.compile(r"(.*)\n|(.+)")
_MARK = re.compile(r" {0,3}(?:(>) ?|(?:[-*+]|([0-9]{1,9})[.)])(?: {1,4}(?! )|[ \t]|$))")
_FENCE = re.compile(r"( {0,3})(`{3,}+(?!.*`)|~{3,}+)(.*)")
_BEFORE_FENCE = re.compile(r"^[ \t>*+0-9.)-]*+(?=```|~~~)")
LANGUAGE = re.compile(r"[\w+#.-]{1,20}(?![\w+#.-])", re.ASCII)
_HEADING_OR_RULE = re.compile(r" {0,3}(?:#{1,6}(?:\s|$)|([-*_])(?: *+\1){2,}+\s*$)")
_DELIMITER_ROW = re.compile(r" {0,3}\|?\s*+:?-++:?\s*+(?:\|\s*+:?-++:?\s*+)*+\|?\s*$")
_PIPE = re.compile(r"(?<!\\)\|")
_CODE_OR_FORMULA = re.compile(rf"{CODE_SPAN}|\$(?!\s)[^$]{{1,200}}(?<!\s)\$(?!\w)|\\\(.{{1,200}}?\\\)")


@dataclass(frozen=True)
class Container:
    """A quotation, or a list item."""

    start: int
    prefix: str  # what its later lines start with
    written: int | None = None  # an item's number
    number: int = 0  # the one that it is shown with: items that all say "1." count up

    @property
    def is_item(self) -> bool:
        return self.prefix.isspace()

    @property
    def pattern(self) -> str:
        return rf"(?:{self.prefix}| {{0,3}}\t)" if self.is_item else " {0,3}> ?"


@dataclass(eq=False)
class Fence:
    """A fenced code block."""

    start: int
    indent: str
    marker: str
    info: str
    closed_at: int | None = None  # the start of its closing line
    is_empty: bool = True
    margin: int | None = None  # where its code starts, if that is left of its list item's text
    open_inside: int = 0
    longest_inside: int = 0  # of the fences in it that Markdown would take for its end

    @property
    def language(self) -> str:
        return found[0] if (found := LANGUAGE.match(self.info)) else ""

    def read(self, start: int, text: str) -> None:
        """Models nest fences of one length, which Markdown cannot. The inner ones name a language."""
        self.is_empty &= not text.strip()
        if not (found := _FENCE.match(text)) or not found[2].startswith(self.marker):
            return
        if info := found[3].strip():
            self.open_inside += bool(LANGUAGE.fullmatch(info))
        elif self.open_inside:
            self.open_inside -= 1
            self.longest_inside = max(self.longest_inside, len(found[2]))
        else:
            self.closed_at = start


@dataclass(frozen=True)
class Table:
    start: int
    body_start: int
    header: tuple[str, str]
    width: int


class Line(NamedTuple):
    start: int
    marks: str  # those of its containers, as they should have been written
    text: str
    containers: tuple[Container, ...]
    block: Fence | Table | None

    @property
    def is_code(self) -> bool:
        """Whether it is between a code block's fences."""
        return isinstance(self.block, Fence) and self.start not in (self.block.start, self.block.closed_at)


def outline(markdown: str) -> list[Line]:
    lines = [Line(0, "", "", (), None)]
    for found in _LINE.finditer(markdown):
        before, line = lines[-1], _line(found.start(), found[1] or found[2] or "", lines[-1])
        if table := _table(before, line, found.end()):
            lines[-1], line = before._replace(block=table), line._replace(block=table)
        lines.append(line)
    return lines[1:]


def code_blocks(markdown: str) -> Iterator[Code]:
    blocks: dict[Fence, list[str]] = {}
    for line in outline(markdown):
        if isinstance(fence := line.block, Fence) and line.is_code:
            indent = min(len(fence.indent), len(line.text) - len(line.text.lstrip(" ")))
            blocks.setdefault(fence, []).append(f"{line.text[indent:]}\n")
    return (Code(fence.language, "".join(lines)) for fence, lines in blocks.items())


def has_fence(markdown: str) -> bool:
    return "```" in markdown or "~~~" in markdown


def without_code(markdown: str) -> str:
    if not has_fence(markdown):
        return markdown
    return "\n".join(
        line.marks + line.text for line in outline(markdown) if not isinstance(line.block, Fence)
    )


def cells(row: str) -> list[str]:
    """As Markdown reads them: any pipe without a backslash ends one."""
    found = _PIPE.split(row.strip())
    return found[not found[0] : len(found) - (not found[-1])]


def with_escaped_code(row: str) -> str:
    """The row, with no pipe in code or in a formula that would end a cell."""
    return _CODE_OR_FORMULA.sub(lambda span: _PIPE.sub(r"\\|", span[0]), row)


def _line(start: int, text: str, before: Line) -> Line:
    if not (before.containers or before.block) and text[:1] not in _MAY_OPEN:  # most lines
        return Line(start, "", text, (), None)
    if "\t" in text and (before.containers or not _open_fence(before)):
        text = _BEFORE_FENCE.sub(lambda marks: marks[0].expandtabs(4), text)
    at, kept = _continued(text, before.containers)
    inside = len(kept) == len(before.containers)
    if fence := _open_fence(before):
        if (code := _outdented(text, fence, before.containers, inside)) is not None:
            fence.read(start, code)
            marks = "".join(each.prefix for each in before.containers)
            return Line(start, marks, code, before.containers, fence)
        if inside:
            fence.read(start, text[at:])
            return Line(start, text[:at], text[at:], kept, fence)
    in_paragraph = not before.block and bool(before.text.strip()) and not _HEADING_OR_RULE.match(before.text)
    containers = kept
    while len(containers) < _DEEPEST and (mark := _MARK.match(text, at)):
        first = containers is kept
        if _HEADING_OR_RULE.match(text, at) or (first and inside and in_paragraph and int(mark[2] or 1) != 1):
            break
        containers += (
            _container(start, mark, before.containers[len(kept)] if first and not inside else None),
        )
        at = mark.end()
    marks, text = text[:at], text[at:]
    if found := _FENCE.match(text):
        return Line(start, marks, text, containers, Fence(start, found[1], found[2], found[3].strip()))
    if containers is kept and text.strip() and not _HEADING_OR_RULE.match(text):
        if in_paragraph:  # it goes on even without its containers' marks
            return Line(start, marks, text, before.containers, None)
        if inside and isinstance(before.block, Table):
            return Line(start, marks, text, kept, before.block)
    return Line(start, marks, text, containers, None)


def _open_fence(line: Line) -> Fence | None:
    return line.block if isinstance(line.block, Fence) and line.block.closed_at is None else None


def _outdented(text: str, fence: Fence, containers: tuple[Container, ...], inside: bool) -> str | None:
    """Models indent a fence under a list item, and forget to indent its code or its closing fence."""
    if (inside and fence.margin is None) or not all(each.is_item for each in containers):
        return None
    if text.strip() == fence.marker:
        return fence.marker
    indent = len(text) - len(text.lstrip(" "))
    if fence.is_empty:
        fence.margin = indent
    return None if fence.margin is None else text[min(indent, fence.margin) :]


def _continued(text: str, containers: tuple[Container, ...]) -> tuple[int, tuple[Container, ...]]:
    """The containers that the line stays in, and where their marks end."""
    at = 0
    for depth, container in enumerate(containers):
        if text.startswith(container.prefix, at):
            at += len(container.prefix)
        elif found := re.match(container.pattern, text[at:]):
            at += found.end()
        elif not container.is_item or text[at:].strip():
            return at, containers[:depth]
    return at, containers


def _container(start: int, mark: re.Match[str], sibling: Container | None) -> Container:
    if mark[1]:
        return Container(start, "> ")
    prefix = " " * (len(mark[0]) + (not mark[0][-1].isspace()))
    if not mark[2]:
        return Container(start, prefix)
    written = int(mark[2])
    counts_on = sibling and sibling.written == written
    return Container(start, prefix, written, sibling.number + 1 if sibling and counts_on else written)


def _table(header: Line, line: Line, end: int) -> Table | None:
    if "|" not in header.text or header.block or line.block or header.containers != line.containers:
        return None
    if not _DELIMITER_ROW.match(line.text):
        return None
    width = len(cells(line.text))
    matches = any(len(cells(row)) == width for row in (header.text, with_escaped_code(header.text)))
    return Table(header.start, end, (header.text, line.text), width) if matches else None
