"""The bill of a long thread, by one run of its benchmark, and the simulated caches that price it."""

import pytest

from benchmarks.bill import play, setting_of
from benchmarks.bill_caches import Cache
from longthread.presets import PRESETS

PAUSES = (20, 60, 120, 200, 280, 400, 700, 1200, 2500, 20_000)


@pytest.mark.parametrize("provider", ["anthropic", "openai"])
def test_a_preset_pays_a_fraction_of_the_baseline(provider):
    kind, keys = setting_of(PRESETS[provider])
    ours = play(PAUSES, 0, kind, **keys)
    assert ours.cost < 0.35 * play(PAUSES, 0, kind, is_baseline=True).cost
    unbroken = play((0,), 0, kind, **keys)
    assert unbroken.late_read > 0.75 * unbroken.late_tokens


def body(blocks, marked, kind, ttl=None):
    """A request whose first block has 5,000 tokens, with one mark."""
    parts = [{"text": f"<{4997 if at == 0 else 1000} tokens>"} for at in range(blocks)]
    parts[marked]["cache_control" if kind == "anthropic" else "prompt_cache_breakpoint"] = {"ttl": ttl}
    return {"messages": [{"role": "user", "content": parts}], "prompt_cache_options": {"mode": "explicit"}}


@pytest.mark.parametrize(
    ("kind", "ttl", "write_price", "later", "marked", "is_read"),
    [
        ("anthropic", None, 1.25, 299, 19, True),
        ("anthropic", None, 1.25, 299, 20, False),
        ("anthropic", None, 1.25, 301, 0, False),
        ("anthropic", "1h", 2, 3599, 0, True),
        ("openai", None, 1.25, 1799, 0, True),
        ("openai", None, 1.25, 1799, 1, False),
        ("openai", None, 1.25, 1801, 0, False),
        ("openai", "12h", 2.5, 43_199, 0, True),
    ],
)
def test_a_write_is_found_only_near_a_mark_and_in_time(kind, ttl, write_price, later, marked, is_read):
    cache = Cache(kind)
    assert cache.charge(body(1, 0, kind, ttl), 0).cost == 5000 * write_price
    assert cache.charge(body(30, marked, kind, ttl), later).read == 5000 * is_read
