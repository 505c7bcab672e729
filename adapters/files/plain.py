"""Text files, however an editor saved them."""

import re

import webencodings

from adapters.files.source import Source
from bot.domain.text import storable
from bot.wording import files as wording

BYTES_PER_BAD_ONE = 10_000
_HEAD = 8_192  # a NUL here marks binary data, as for git; a log may have a run of them further on
_BAD = re.compile("[\0\udc80-\udcff]")


def decode_text(data: bytes) -> str:
    """UTF-8, or UTF-16 with a BOM. Raises UnicodeError: a guess at an older encoding can silently misread."""
    text, _ = webencodings.decode(data, "utf-8", errors="strict")
    if "\0" in text[:_HEAD]:
        raise UnicodeError("binary data")
    return tidy(text)


def decode_with_note(source: Source, charset: str | None = None) -> tuple[str, str]:
    """As `decode_text`, but a rare bad byte passes, with a note. `charset` is what the file declares."""
    encoding = webencodings.lookup(charset or "") or webencodings.UTF8
    text, _ = webencodings.decode(source.data, encoding, errors="surrogateescape")
    undecoded = len(text.encode(errors="replace")) - len(text.encode(errors="ignore"))
    if undecoded + text.count("\0", 0, _HEAD) > max(1, len(source.data) // BYTES_PER_BAD_ONE):
        raise UnicodeError("not text")
    text = _with_line_feeds(text)
    count = undecoded + text.count("\0")
    if not (count and (first := _BAD.search(text))):
        return text, ""
    line = text.count("\n", 0, first.start()) + 1
    return text, source.note(wording.BAD_BYTES(name=source.name, count=count, line=line))


def tidy(text: str) -> str:
    return _with_line_feeds(storable(text))


def _with_line_feeds(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")
