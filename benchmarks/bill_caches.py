"""Simulated prompt caches, which price the input of a request in multiples of the plain input price."""

import re
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

READ_PRICE = 0.1
LEAST_CACHED = {"prefix": 1024, "openai": 1024, "anthropic": 4096}  # the largest among Claude's models
LOOKBACK = 20
LIVES = {"5m": (300, 1.25), "1h": (3600, 2), "30m": (1800, 1.25), "12h": (43_200, 2.5)}  # and a write's price


class StandInCounter:
    """Counts `<300 tokens>` as so many, and other text by its length."""

    name = "stand-in"

    @staticmethod
    @lru_cache(maxsize=4096)
    def count(text):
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


def blocks_of(body, by_paragraph):
    """The role, text and mark of each content part, in any of the three APIs."""
    system = [{"role": "system", "content": body["system"]}] if "system" in body else []
    for message in system + (body.get("messages") or body["input"]):
        content = message["content"]
        for part in [{"text": content}] if isinstance(content, str) else content:
            mark = part.get("cache_control") or part.get("prompt_cache_breakpoint")
            for text in part["text"].split("\n\n") if by_paragraph else [part["text"]]:
                yield message["role"], text, mark


def prefixes_of(blocks):
    keys = accumulate((hash(block[:2]) for block in blocks), lambda *pair: hash(pair))
    sizes = accumulate(COUNTER.count(text) for _, text, _ in blocks)
    return [Prefix(key, size, block[2]) for key, size, block in zip(keys, sizes, blocks, strict=True)]


class Cache:
    """`kind` is as in the config. `seconds` is the life of a prefix cache, which takes no marks."""

    def __init__(self, kind, seconds=None):
        self.kind, self.seconds = kind, seconds
        self._expiry = {}

    def charge(self, body, now):
        prefixes = prefixes_of(list(blocks_of(body, by_paragraph=self.kind == "prefix")))
        readable, written = ([prefixes[at] for at in sorted(each)] for each in self._places(prefixes, body))
        ttl = next((prefix.mark.get("ttl") for prefix in prefixes if prefix.mark), None)
        usual = "5m" if self.kind == "anthropic" else "30m"
        life, write_price = (self.seconds, 1) if self.kind == "prefix" else LIVES[ttl or usual]

        hits = [prefix for prefix in readable if self._expiry.get(prefix.key, 0) > now][-1:]
        written = [prefix for prefix in written if prefix.tokens >= LEAST_CACHED[self.kind]]
        self._expiry |= {prefix.key: now + life for prefix in hits + written}
        read = hits[0].tokens if hits else 0
        covered = max([read, *(prefix.tokens for prefix in written)])
        tokens = prefixes[-1].tokens
        return Charge(tokens, read, read * READ_PRICE + (covered - read) * write_price + tokens - covered)

    def _places(self, prefixes, body):
        """The blocks at which the request may find an earlier one, and those that it writes."""
        everywhere = range(len(prefixes))
        marks = [at for at in everywhere if prefixes[at].mark]
        if self.kind == "prefix":
            return everywhere, everywhere
        if self.kind == "anthropic":
            return {at for mark in marks for at in everywhere[: mark + 1][-LOOKBACK:]}, marks
        if body.get("prompt_cache_options", {}).get("mode") == "explicit":
            return marks, marks[-4:]
        # OpenAI's own mark is at the end, and only that one looks back.
        return {*marks, *everywhere[-LOOKBACK:]}, {*marks[-3:], everywhere[-1]}
