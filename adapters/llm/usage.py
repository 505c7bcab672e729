"""Reading the usage that comes with a reply, in the forms that providers of OpenAI's two APIs give it."""

import math
from typing import Any

from bot.domain.llm import Json, Usage

_TICKS_PER_DOLLAR = 1e10


def usage_of(reported: Json, sent: int, written: int, input_details: Json | None) -> Usage:
    details = input_details or {}
    cached = _count(
        reported.get("prompt_cache_hit_tokens"),  # DeepSeek
        details.get("cached_tokens"),
        reported.get("num_cached_tokens"),  # Mistral
        reported.get("cached_tokens"),  # Moonshot, Together
    )
    cache_write = _count(
        details.get("cache_write_tokens"),
        details.get("cache_creation_input_tokens"),  # DashScope
        reported.get("cache_creation_input_tokens"),  # LiteLLM
    )
    return Usage(sent, written, cached, cache_write, _cost(reported))


def _count(*candidates: Any) -> int | None:
    """The largest, since a provider may fill one field and leave a zero in another."""
    return max((int(count) for count in candidates if is_amount(count)), default=None)


def _cost(reported: Json) -> float | None:
    cost: Any = reported.get("cost")
    if isinstance(cost, dict):  # Perplexity
        cost = cost.get("total_cost")
    elif is_amount(reported.get("cost_in_usd_ticks")):  # xAI
        cost = reported["cost_in_usd_ticks"] / _TICKS_PER_DOLLAR
    parts = [cost]
    if reported.get("is_byok"):  # with one's own key, OpenRouter's `cost` is only its fee
        parts.append((reported.get("cost_details") or {}).get("upstream_inference_cost"))
    return math.fsum(parts) if all(map(is_amount, parts)) else None


def is_amount(value: Any) -> bool:
    return isinstance(value, int | float) and 0 <= value < math.inf
