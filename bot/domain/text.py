"""Making outside text safe to store, easy to compare, and short enough to show."""

import re
import unicodedata
from dataclasses import replace

from bot.domain.events import File, Message

# Lone surrogates cannot be encoded, and PostgreSQL refuses NUL.
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
_NAME_CHARACTERS = 200


def storable(text: str) -> str:
    return _UNSTORABLE.sub("\ufffd", text)


def storable_message(message: Message, characters: int) -> Message:
    return replace(
        message,
        text=storable(message.text.strip()[:characters]),
        sender=replace(message.sender, name=one_line(storable(message.sender.name), _NAME_CHARACTERS)),
        files=_storable_files(message.files),
        quotes=tuple(
            replace(
                quote,
                author=storable(quote.author),
                text=storable(both_ends(quote.text.strip(), characters)),
                files=_storable_files(quote.files),
            )
            for quote in message.quotes
        ),
    )


def _storable_files(files: tuple[File, ...]) -> tuple[File, ...]:
    return tuple(replace(file, name=one_line(storable(file.name), _NAME_CHARACTERS)) for file in files)


def plain(typed: str, stray: str = "") -> str:
    """Typed words in one case, width and spacing, without quotes or `stray` characters at their ends."""
    return " ".join(unicodedata.normalize("NFKC", typed).casefold().split()).strip("\"'`“”‘’ " + stray)


def around(text: str, words: str, limit: int) -> str:
    """The part of a text in which the longest of these words is found."""
    folded = text.lower()
    places = (folded.find(word) for word in sorted(words.lower().split()[:20], key=len, reverse=True))
    start = max(0, min(next((place for place in places if place >= 0), 0) - limit // 3, len(text) - limit))
    return ("…" if start else "") + one_line(text[start:], limit)


def both_ends(text: str, limit: int) -> str:
    """Shorten a text to its start and its end, since a long paste has its question at one of them."""
    return text if len(text) <= limit else f"{text[: limit // 2]}\n…\n{text[-(limit // 2 - 3) :]}"


def one_line(text: str, limit: int) -> str:
    line = " ".join(text[: limit * 4].split())
    return line if len(line) <= limit and len(text) <= limit * 4 else line[: limit - 1] + "…"
