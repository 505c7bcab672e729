"""Cutting long Markdown into chat messages, at places where a reader does not mind."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator
from itertools import islice

from adapters.chat.continuation import outside_items, reopening
from adapters.chat.outline import Fence, Line, Table, code_blocks, outline
from adapters.chat.repairs import with_plain_line_ends, with_sound_fences
from bot.domain.cards import Code

_BREAKS = ("\n\n", "\n", ". ", "。", " ")  # best first
# Code, a link or bold text, also if its end is out of sight.
_SPAN = re.compile(r"`[^`]*`?|!?\[[^\[\]]*+(?:\]\([^)]*\)?|\]?$)|\*\*.*?(?:\*\*|$)")
_FIRST_PROBE = 256
_START_OF_LINE = 200  # enough to tell what kind of line it is


def split_markdown(text: str, fits: Callable[[str], bool], most: int | None = None) -> list[str]:
    """Up to `most` parts that each fit and can be read alone; none for blank text.

    A code block moves whole to the next part; one too long for that is closed and reopened. A cut
    depends only on the text that would have fitted, so earlier parts stay the same as the text grows.
    """
    if not text:  # as most fields of a card are
        return []
    text = with_sound_fences(with_plain_line_ends(text))
    parts = (part.strip("\n") for part in _parts(text, fits) if part.strip())
    return list(islice(parts, most))


def split_code(markdown: str, parts: Iterable[str]) -> list[Code]:
    """The code blocks that none of these parts has whole."""

    def words(code: Code) -> str:  # a platform may have put marks between them
        return re.sub(r"\W+", "", code.text) or "".join(code.text.split())

    whole = {words(code) for part in parts for code in code_blocks(part)}
    blocks = code_blocks(with_plain_line_ends(markdown))
    return [code for code in blocks if code.text.strip() and words(code) not in whole]


def _parts(text: str, fits: Callable[[str], bool]) -> Iterator[str]:
    repeated = 0  # this much at the start of `text` was in the part before
    while (size := _longest_fitting(text, repeated, fits)) < len(text):
        lines = outline(text[:size])
        while True:
            cut = _best_cut(text[:size], lines, repeated)
            last = _line_at(lines, cut - 1)
            closing = _closing(last)
            part = text[:cut].removesuffix("\n") + closing if closing else text[:cut]
            if (fitting := fits(part)) or cut == repeated + 1:
                break
            size = max(repeated + 1, cut - max(1, len(closing)))
        yield part if fitting else text[:cut]
        start, rest = _after(text, cut, last)
        start = start if fits(start * 2) else ""  # it must leave room for something new
        text, repeated = start + rest, len(start)
    yield text


def _longest_fitting(text: str, repeated: int, fits: Callable[[str], bool]) -> int:
    """Probes grow from small, so that the work depends on a part's size and not on the text's."""

    def too_long(size: int) -> bool:
        return not fits(text[:size])

    size = _FIRST_PROBE
    while not too_long(size):
        if size >= len(text):
            return len(text)
        size *= 2
    return max(repeated + 1, bisect_left(range(size), True, key=too_long) - 1)


def _best_cut(window: str, lines: list[Line], repeated: int) -> int:
    half = (repeated + len(window)) // 2
    breaks = (found + len(mark) for mark in _BREAKS if (found := window.rfind(mark, half)) >= 0)
    cut = next(breaks, len(window))
    line = _line_at(lines, cut - 1)
    block, in_line = line.block, window[cut - 1] != "\n"
    earlier: list[int] = []  # better places, best first
    if isinstance(block, Fence):
        if in_line or _closing(line):
            earlier = [block.start, line.start] if in_line else [block.start]
    elif isinstance(block, Table):
        row_start = line.start if in_line else cut
        earlier = [block.start if block.start >= half or row_start <= block.body_start else row_start]
    elif in_line:
        spans = _SPAN.finditer(window, line.start)
        earlier = [span.start() for span in spans if half <= span.start() < cut <= span.end()]
    elif "|" in line.text and line.start >= half:  # it may turn out to be a table's header
        earlier = [line.start]
    cut = next((place for place in earlier if place > repeated), cut)
    items = (each.start for each in _line_at(lines, cut).containers if each.is_item)
    return next((start for start in items if max(half, repeated + 1) <= start < cut), cut)


def _line_at(lines: list[Line], position: int) -> Line:
    return lines[bisect_right(lines, position, key=lambda line: line.start) - 1]


def _closing(last: Line) -> str:
    """The fence that a part needs if this is its last line."""
    if not isinstance(fence := last.block, Fence) or fence.closed_at == last.start:
        return ""
    return f"\n{''.join(each.prefix for each in last.containers)}{fence.indent}{fence.marker}"


def _after(text: str, cut: int, last: Line) -> tuple[str, str]:
    """What the next part repeats, and the text that is left."""
    next_line = text.find("\n", cut - 1) + 1 or len(text)
    if next_line > cut:
        start = reopening(last, cut)
    else:  # only the next line tells whether a table or a code block goes on
        start = reopening(_line_at(outline(text[: cut + _START_OF_LINE]), cut), cut) if last.block else ""
    return start, outside_items(text[cut:next_line], text[next_line:], last.containers)
