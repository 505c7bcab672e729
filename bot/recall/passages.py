"""Cutting a long entry into passages that can be found, and quoted, on their own."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

# Bytes, because they cost about the same number of tokens in every script.
PASSAGE_BYTES = 800

# Where a cut does least harm, best first. The last ones serve text without spaces, such as JSON.
_BREAKS = [
    re.compile(b".*(?:%b)" % pattern.encode(), re.DOTALL)
    for pattern in (r"\n\r?\n", r"\n", r"[.!?] |。|！|？", r"\s|，|；|、", r"[,;|&>]")
]


@dataclass(frozen=True)
class Passage:
    text: str
    offset: int  # characters into the entry
    last: bool


def passages(text: str) -> Iterator[Passage]:
    """Cut a text into passages.

    Joined, they are the text again. Changing the cuts needs a migration that empties the index.
    """
    data = text.encode()
    start = offset = 0
    while start < len(data):
        end = _cut(data, start)
        piece = data[start:end].decode()
        yield Passage(piece, offset, last=end == len(data))
        start, offset = end, offset + len(piece)


def _cut(data: bytes, start: int) -> int:
    end = start + PASSAGE_BYTES
    if end >= len(data):
        return len(data)
    for pattern in _BREAKS:
        if match := pattern.match(data, start + PASSAGE_BYTES // 2, end):
            return match.end()
    while data[end] & 0xC0 == 0x80:  # inside a character
        end -= 1
    return end
