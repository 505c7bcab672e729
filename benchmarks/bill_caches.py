"""Simulated prompt caches, which price the input of a request in multiples of the plain input price."""

import re
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple

READ_PRICE = 0.1
LEAST_CACHED = 1024
ANTHROPIC_LOOKBACK = 20
# Seconds, and the price of a write. No price was found for OpenAI's 12 hours, so it gets Anthropic's for 1.
LIVES = {"5m": (300, 1.25), "1h": (3600, 2), "30m": (1800, 1.25), "12h": (43_200, 2)}


class StandInCounter:
    """Counts `<300 tokens>` as so many, and other text by its length."""

    name = "stand-in"

    def count(self, text):
        return len(text) // 4 + sum(map(int, re.findall(r"<(\d+) tokens>", text)))


COUNTER = StandInCounter()


class Prefix(NamedTuple):
    """A request up to the end of one of its blocks."""

    key: int
    tokens: int
    mark: dict | None


@dataclass
class Charge:
    tokens: int
    read: int
    cost: float


def prefixes_of(body):
    """A block is a content part. A plain text has one for each paragraph, since it may match in part."""
    blocks = []
    for message in body["messages"]:
        parts = message["content"]
        for part in [{"text": text} for text in parts.split("\n\n")] if isinstance(parts, str) else parts:
            mark = part.get("cache_control") or part.get("prompt_cache_breakpoint")
            blocks.append((message["role"], part["text"], mark))
    keys = accumulate((hash(block[:2]) for block in blocks), lambda *pair: hash(pair))
    sizes = accumulate(COUNTER.count(text) for _, text, _ in blocks)
    return [Prefix(key, size, block[2]) for key, size, block in zip(keys, sizes, blocks, strict=True)]


class Cache:
    """`kind` is as in the config. `seconds` is the life of a prefix cache, which takes no marks."""

    def __init__(self, kind, seconds=None):
        self.kind, self.seconds = kind, seconds
        self._expiry = {}

    def charge(self, body, now):
        prefixes = prefixes_of(body)
        readable, written = self._places(prefixes, body)
        ttl = next((prefix.mark.get("ttl") for prefix in prefixes if prefix.mark), None)
        usual = "5m" if self.kind == "anthropic" else "30m"
        life, write_price = (self.seconds, 1) if self.kind == "prefix" else LIVES[ttl or usual]

        hits = [prefix for prefix in readable if self._expiry.get(prefix.key, 0) > now][-1:]
        written = [prefix for prefix in written if prefix.tokens >= LEAST_CACHED]
        self._expiry |= {prefix.key: now + life for prefix in hits + written}
        read = hits[0].tokens if hits else 0
        covered = max([read, *(prefix.tokens for prefix in written)])
        tokens = prefixes[-1].tokens
        return Charge(tokens, read, read * READ_PRICE + (covered - read) * write_price + tokens - covered)

    def _places(self, prefixes, body):
        """Where the request may find an earlier one, and where a later one may find it."""
        marks = [at for at, prefix in enumerate(prefixes) if prefix.mark]
        if self.kind == "prefix":
            return prefixes, prefixes
        if self.kind == "anthropic":
            near = {at for mark in marks for at in range(max(0, mark - ANTHROPIC_LOOKBACK), mark + 1)}
            return [prefixes[at] for at in sorted(near)], [prefixes[at] for at in marks]
        if body.get("prompt_cache_options", {}).get("mode") != "explicit":
            marks = [*marks[-3:], len(prefixes) - 1]
        return prefixes[: marks[-1] + 1] if marks else [], [prefixes[at] for at in marks]
