"""Model calls and their sums."""

from collections.abc import Iterable
from dataclasses import astuple, dataclass
from datetime import UTC, datetime
from typing import Literal, get_args

from bot.domain.events import Person
from bot.domain.llm import Usage
from bot.domain.settings import Prices

Purpose = Literal["answer", "summary", "subagent"]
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
    local_input: int | None  # our own count, where the provider's can be compared with it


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
        )

    @classmethod
    def sum(cls, parts: Iterable["Totals"]) -> "Totals":
        return cls(*map(sum, zip(*map(astuple, parts), strict=True)))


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
    name: str  # a person's display name; otherwise the key again
    totals: Totals


def day_of(at: float) -> str:
    return datetime.fromtimestamp(at, UTC).date().isoformat()


def cost_of(usage: Usage, prices: Prices | None) -> float:
    if prices is None:
        return 0.0
    cached = usage.cached or 0
    cached_price = prices.input if prices.cached is None else prices.cached
    return (
        (usage.input - cached) * prices.input + cached * cached_price + usage.output * prices.output
    ) / 1e6
