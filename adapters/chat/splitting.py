"""Cutting long Markdown into chat messages, at places where a reader does not mind."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice

from adapters.chat.render_threads import give_way

_FENCE_LINE = re.compile(r"^( {0,12})(`{3,12}(?=[^`\n]*$)|~{3,12}(?!~))(.*)$", re.MULTILINE)
_LONGEST_CLOSING = f"\n{' ' * 12}{'`' * 12}"
_BREAKS = ("\n\n", "\n", ". ", "。", " ")  # best first
_FIRST_PROBE = 1024


@dataclass(frozen=True)
class Fence:
    """The fence of a Markdown code block, to close the block in one message and reopen it in the next."""

    start: int
    indent: str
    marker: str
    language: str

    @property
    def opening(self) -> str:
        return f"{self.indent}{self.marker}{self.language}\n"

    @property
    def closing(self) -> str:
        return f"\n{self.indent}{self.marker}"


def split_markdown(text: str, fits: Callable[[str], bool], most: int | None = None) -> list[str]:
    """Up to `most` parts that each fit; none for blank text. Only line ends at a cut are dropped.

    A code block moves whole to the next part; one too long for that is closed and reopened. A cut
    depends only on the text that would have fitted, so earlier parts stay the same as the text grows.
    """
    parts = (part.strip("\n") for part in _parts(text, fits) if part.strip())
    return list(islice(parts, most))


def _parts(text: str, fits: Callable[[str], bool]) -> Iterator[str]:
    start, reopened = 0, ""
    while start < len(text):
        window = _longest_fitting(text, start, reopened, fits)
        if start + len(window) - len(reopened) == len(text):
            yield window
            break
        head = _up_to_best_break(window, len(reopened))
        while not fits(_closed(head)) and len(head) > len(reopened) + 1:  # less Markdown can be more HTML
            head = _up_to_best_break(head[:-1], len(reopened))
        yield _closed(head)
        start += len(head) - len(reopened)
        reopened = fence.opening if (fence := open_fence(head)) else ""


def open_fence(text: str) -> Fence | None:
    """The code block in which the text ends."""
    return next((fence for fence, end in _code_blocks(text) if end is None), None)


def without_code(text: str) -> str:
    prose, start = [], 0
    for fence, end in _code_blocks(text):
        prose.append(text[start : fence.start])
        start = end or len(text)
    return "".join(prose) + text[start:]


def _code_blocks(text: str) -> Iterator[tuple[Fence, int | None]]:
    """Each with its end, if it has one."""
    fence = None
    for line in _FENCE_LINE.finditer(text):
        give_way()
        indent, marker, words = line[1], line[2], line[3].split(maxsplit=1)
        if fence is None:
            fence = Fence(line.start(), indent, marker, words[0][:20] if words else "")
        elif marker.startswith(fence.marker) and not words:
            yield fence, line.end()
            fence = None
    if fence:
        yield fence, None


def _closed(text: str) -> str:
    give_way()
    fence = open_fence(text)
    return text.removesuffix("\n") + fence.closing if fence else text


def _longest_fitting(text: str, start: int, reopened: str, fits: Callable[[str], bool]) -> str:
    """Probes grow from small, so that the work depends on a part's size and not on the text's."""

    def window(size: int) -> str:
        return reopened + text[start : start + size]

    def too_long(size: int) -> bool:
        # Finding the open fence reads the whole window, so that is done only where it decides the matter.
        probe = window(size)
        return not (fits(probe) and (fits(probe + _LONGEST_CLOSING) or fits(_closed(probe))))

    size = _FIRST_PROBE
    while not too_long(size):
        if start + size >= len(text):
            return window(size)
        size *= 2
    return window(max(1, bisect_left(range(size), True, key=too_long) - 1))


def _up_to_best_break(window: str, reopened: int) -> str:
    head = window
    for mark in _BREAKS:
        if (found := window.rfind(mark, (reopened + len(window)) // 2)) >= 0:
            head = window[: found + len(mark)]
            break
    fence = open_fence(head)
    return head[: fence.start] if fence and fence.start > reopened else head
