import asyncio

import pytest

from adapters.chat.retry import RetryLater
from adapters.slack.rate_limits import MethodRateLimiter
from tests.support.slack.web_api import METHODS
from tests.support.virtual_time import in_virtual_time, now


@pytest.fixture(autouse=True)
def _virtual_clock(monkeypatch):
    monkeypatch.setattr("adapters.chat.rate_limiter.monotonic", now)


def spend_all(budget):
    for spent in range(1_000):
        try:
            budget.take_spare()
        except RetryLater:
            return spent
    raise AssertionError("previews have no limit")


@pytest.mark.parametrize("replicas", [1, 3])
@pytest.mark.parametrize("method", [m for m in METHODS if m.startswith(("chat.", "reactions.", "conv"))])
def test_previews_of_all_replicas_stay_within_slacks_limit(method, replicas, monkeypatch):
    second = 0
    monkeypatch.setattr("adapters.chat.rate_limiter.monotonic", lambda: second)
    budget, spent = MethodRateLimiter(method, lambda: 1 / replicas), 0
    while second <= 60:
        spent += spend_all(budget)
        second += 1
    assert METHODS[method][1] / 3 <= spent * replicas <= METHODS[method][1]


def test_a_final_call_leaves_less_for_previews():
    async def final(budget):
        async with budget.acquire(final=True):
            return spend_all(budget)

    unused, used = (MethodRateLimiter("chat.update", lambda: 1.0) for _ in range(2))
    assert in_virtual_time(final)(used) == spend_all(unused) - 1


@in_virtual_time
async def test_only_a_429_holds_final_calls_and_then_they_go_first_and_one_by_one():
    budget, order = MethodRateLimiter("chat.update", lambda: 1.0), []

    async def final(number):
        async with budget.acquire(final=True):
            order.append((number, now()))
            await asyncio.sleep(100)

    spend_all(budget)
    await final(0)
    budget.throttled(5)
    waiting = asyncio.gather(*map(final, (1, 2, 3)))
    await asyncio.sleep(150)  # time enough to refill the bucket
    assert spend_all(budget) == 0
    await waiting
    assert order == [(0, 0), (1, 105), (2, 205), (3, 305)]
