import asyncio

import pytest

from adapters.chat.retry import RetryLater, keep_trying, wait_for_signal
from bot.domain.errors import Undeliverable
from tests.support.virtual_time import in_virtual_time, now


@pytest.mark.parametrize(
    ("asked", "times"),
    [
        ([], [0]),
        ([None] * 5, [0, 0.5, 1.5, 3.5, 6.5, 9.5]),
        ([0, 100, None], [0, 0, 100, 102]),
    ],
)
def test_pauses_double_up_to_the_longest_unless_the_error_names_one(asked, times):
    tried = []

    async def attempt():
        tried.append(now())
        if len(tried) <= len(asked):
            raise RetryLater(asked[len(tried) - 1])
        return "done"

    assert in_virtual_time(keep_trying)(attempt, longest_pause=3) == "done"
    assert tried == times


@pytest.mark.parametrize("error", [Undeliverable, asyncio.CancelledError])
def test_any_other_error_ends_the_trying(error):
    async def attempt():
        raise error

    with pytest.raises(error):
        in_virtual_time(keep_trying)(attempt)


@in_virtual_time
async def test_a_wait_ends_with_its_time_or_its_signal():
    signal = asyncio.Event()
    asyncio.get_running_loop().call_later(3, signal.set)
    assert (await wait_for_signal(signal, 2), now()) == (False, 2)
    assert (await wait_for_signal(signal, 2), now()) == (True, 3)
