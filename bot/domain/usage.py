"""Model calls and their sums."""

from collections.abc import Iterable
from dataclasses import astuple, dataclass
from datetime import UTC, datetime
from typing import Literal, get_args

from bot.domain.events import Person
from bot.domain.llm import Usage
from bot.domain.settings import Prices

Purpose = Literal["answer", "summary", "subagent", "embedding"]
Grouping = Literal["person", "channel", "model", "day"]
GROUPINGS: tuple[Grouping, ...] = get_args(Grouping)


@dataclass(frozen=True)
class Call:
    at: float
    purpose: Purpose
    model: str
    person: Person
    usage: Usage
    seconds: float
    cost: float
    estimated: bool
    local_input: int | None = None  # our own count, where the provider's can be compared with it


@dataclass(frozen=True)
class Totals:
    calls: int = 0
    estimated_calls: int = 0
    cache_reports: int = 0
    input: int = 0
    cached: int = 0
    output: int = 0
    seconds: float = 0.0
    cost: float = 0.0
    cache_write: int = 0
    embedded: int = 0  # the part of the input that went to an embedding model

    @classmethod
    def of(cls, call: Call) -> "Totals":
        usage = call.usage
        return cls(
            calls=1,
            estimated_calls=int(call.estimated),
            cache_reports=int(usage.cached is not None),
            input=usage.input,
            cached=usage.cached or 0,
            output=usage.output,
            seconds=call.seconds,
            cost=call.cost,
            cache_write=usage.cache_write or 0,
            embedded=usage.input if call.purpose == "embedding" else 0,
        )

    @classmethod
    def sum(cls, parts: Iterable["Totals"]) -> "Totals":
        return cls(*map(sum, zip(*map(astuple, parts), strict=True)))


@dataclass(frozen=True)
class Spend:
    """An amount, in both measures that a budget may have."""

    tokens: int
    cost: float

    def __add__(self, other: "Spend") -> "Spend":
        return Spend(self.tokens + other.tokens, self.cost + other.cost)

    def __sub__(self, other: "Spend") -> "Spend":
        return Spend(self.tokens - other.tokens, self.cost - other.cost)


NOTHING = Spend(0, 0.0)


@dataclass(frozen=True)
class UsageFilter:
    """Which calls to sum. Days are UTC, as 2026-12-26, and both ends count."""

    conversation_id: int | None = None
    person_id: str | None = None
    channel: str | None = None
    since: str | None = None
    until: str | None = None


@dataclass(frozen=True)
class Group:
    key: str
    name: str  # a person's or a channel's, if it is known; otherwise the key again
    totals: Totals


def day_of(at: float) -> str:
    return datetime.fromtimestamp(at, UTC).date().isoformat()


def uncached(tokens: int, output: int) -> Usage:
    """The usage of a request that the provider's cache has not seen, and so takes in whole."""
    return Usage(tokens, output, cache_write=tokens)


def cost_of(usage: Usage, prices: Prices | None) -> float:
    """What the provider says that the call cost, or else what the prices make of its tokens."""
    if usage.cost is not None:
        return usage.cost
    if prices is None:
        return 0.0
    cached, written = usage.cached or 0, usage.cache_write or 0
    return (
        max(0, usage.input - cached - written) * prices.input
        + cached * (prices.input if prices.cached is None else prices.cached)
        + written * (prices.input if prices.cache_write is None else prices.cache_write)
        + usage.output * prices.output
    ) / 1e6
