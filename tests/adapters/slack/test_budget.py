import asyncio

import pytest

from adapters.patience import NotNow
from adapters.slack.budget import Budget
from tests.support.slack.web_api import METHODS


async def spend_all(budget):
    for spent in range(1_000):
        try:
            await budget.take_spare()
        except NotNow:
            return spent
    raise AssertionError("previews have no limit")


@pytest.mark.parametrize("replicas", [1, 3])
@pytest.mark.parametrize("method", [m for m in METHODS if m.startswith(("chat.", "reactions.", "conv"))])
async def test_previews_of_all_replicas_stay_within_slacks_limit(method, replicas, monkeypatch):
    now = 0
    monkeypatch.setattr("adapters.pacing.monotonic", lambda: now)
    budget, spent = Budget(method, lambda: 1 / replicas), 0
    while now <= 60:
        spent += await spend_all(budget)
        now += 1
    assert METHODS[method][1] / 3 <= spent * replicas <= METHODS[method][1]


async def test_only_a_429_holds_final_calls_and_then_they_go_first_and_in_order():
    budget, order = Budget("chat.update", lambda: 1.0), []

    async def final(number):
        async with budget.turn(final=True):
            order.append(number)

    await spend_all(budget)
    await final(0)
    budget.throttled(0.5)
    waiting = asyncio.gather(*map(final, (1, 2, 3)))
    await asyncio.sleep(0)
    assert order == [0]
    assert await spend_all(budget) == 0
    await waiting
    assert order == [0, 1, 2, 3]
