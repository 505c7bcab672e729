"""Counting entries, once each, and cutting text down to a number of tokens."""

import asyncio
import math
from dataclasses import dataclass, replace
from functools import lru_cache

from bot.domain.conversation import Entry
from bot.domain.excerpts import Excerpt
from bot.ports.llm import Counter
from bot.wording import prompts, transcript

PER_MESSAGE = 4  # a role and its delimiters
PER_CALL = 12  # an id, and the JSON around name and arguments
_SLOW_CHARACTERS = 20_000
_MOST_CHARACTERS_PER_TOKEN = 8  # in ordinary text; only a starting point for cutting
_PIXELS_PER_TOKEN = 750
_LEAST_IMAGE_TOKENS = 258


@dataclass(frozen=True)
class Suffix:
    """Text at the end of one request, which is not stored."""

    text: str = ""
    tokens: int = 0
    items: int = 0
    excerpts: tuple[Excerpt, ...] = ()  # that the text quotes, best first
    is_from_channel: bool = False  # it also quotes other conversations, which `excerpts` does not list

    def plus(self, other: "Suffix") -> "Suffix":
        return Suffix(
            "\n\n".join(filter(None, (self.text, other.text))),
            self.tokens + other.tokens,
            self.items + other.items,
            self.excerpts + other.excerpts,
            self.is_from_channel or other.is_from_channel,
        )


NO_SUFFIX = Suffix()


async def count(counter: Counter, text: str) -> int:
    if len(text) < _SLOW_CHARACTERS:
        return counter.count(text)
    return await asyncio.to_thread(counter.count, text)


def count_often(counter: Counter, text: str) -> int:
    """Count a text of ours or of the config, which every request carries."""
    return _remembered(counter, counter.name, text)


@lru_cache(maxsize=2048)
def _remembered(counter: Counter, _method: str, text: str) -> int:
    """The method is part of the key because it changes when tiktoken has loaded."""
    return counter.count(text)


def suffix(counter: Counter, text: str) -> Suffix:
    return Suffix(text, PER_MESSAGE + counter.count(text))


async def counted(counter: Counter, entry: Entry) -> Entry:
    tokens = PER_MESSAGE + await count(counter, transcript.rendered(entry))
    for call in entry.calls:
        tokens += PER_CALL + await count(counter, call.name + call.arguments)
    return replace(entry, tokens=tokens + (PER_CALL if entry.call_id else 0))


async def with_excerpt_if_long(counter: Counter, entry: Entry, limit: int, excerpt_tokens: int) -> Entry:
    """Count the entry. Past `limit` it is still stored whole, but requests carry only its two ends."""
    entry = await counted(counter, replace(entry, excerpt=None))
    if entry.tokens <= limit:
        return entry
    half = min(limit, excerpt_tokens) // 2
    head = await asyncio.to_thread(start_of, counter, entry.text, half)
    tail = await asyncio.to_thread(_end_of, counter, entry.text[len(head) :], half)
    excerpt = head + prompts.gap(len(entry.text) - len(head) - len(tail)) + tail
    shortened = await counted(counter, replace(entry, excerpt=excerpt))
    return min(entry, shortened, key=lambda candidate: candidate.tokens)


def start_of(counter: Counter, text: str, tokens: int) -> str:
    part = text[: tokens * _MOST_CHARACTERS_PER_TOKEN]
    while part and (size := counter.count(part)) > tokens:
        part = part[: len(part) * tokens // size]
    return part


def _end_of(counter: Counter, text: str, tokens: int) -> str:
    part = text[max(0, len(text) - tokens * _MOST_CHARACTERS_PER_TOKEN) :]
    while part and (size := counter.count(part)) > tokens:
        part = part[len(part) - len(part) * tokens // size :]
    return part


def image_tokens(width: int, height: int) -> int:
    return max(_LEAST_IMAGE_TOKENS, math.ceil(width * height / _PIXELS_PER_TOKEN))
