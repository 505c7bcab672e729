"""The rate budget, alone and under a streamed reply, on a clock that jumps instead of waiting."""

import asyncio
import random

import pytest

from adapters.chat import rate_limiter
from adapters.chat.rate_limiter import SLOWDOWN_SECONDS, RateLimiter
from adapters.chat.retry import RetryLater
from adapters.matrix.client import MatrixError
from adapters.matrix.outbox import Outbox
from adapters.matrix.reply import MatrixReply
from adapters.matrix.rooms import Room
from bot.domain.cards import Card
from bot.domain.events import Place
from tests.support.matrix_adapter import SentMessages
from tests.support.virtual_time import in_virtual_time, now


@pytest.fixture(autouse=True)
def _virtual_clock(monkeypatch):
    monkeypatch.setattr(rate_limiter, "monotonic", now)


async def times_of(limiter, finals):
    times = []
    for _ in range(finals):
        await limiter.take()
        times.append(round(now(), 3))
    return times


@in_virtual_time
async def test_a_known_rate_is_kept_after_its_burst():
    assert await times_of(RateLimiter(2, 3), 5) == [0, 0, 0, 0.5, 1]


@in_virtual_time
async def test_a_replica_keeps_to_its_share():
    assert await times_of(RateLimiter(2, 4, lambda: 0.5), 4) == [0, 0, 1, 2]


@in_virtual_time
async def test_an_unknown_rate_is_learned_and_forgotten():
    limiter = RateLimiter(None, 10)
    assert set(await times_of(limiter, 100)) == {0}
    limiter.throttled(5)
    limiter.throttled(5)  # a send that was under way
    assert await times_of(limiter, 3) == [5, 10, 15]
    await asyncio.sleep(SLOWDOWN_SECONDS)
    assert len(set(await times_of(limiter, 100))) == 1


@in_virtual_time
async def test_previews_leave_some_of_the_burst_and_give_way_to_finals():
    limiter = RateLimiter(1, 9)
    for _ in range(7):
        limiter.take_spare()
    with pytest.raises(RetryLater) as refusal:
        limiter.take_spare()
    assert refusal.value.seconds == pytest.approx(1)
    assert await times_of(limiter, 3) == [0, 0, 1]


class LimitedServer:
    """Synapse's `rc_message` rule, in place of the client and its rooms."""

    def __init__(self, per_second=0.2, burst=10):
        self.per_second, self.burst = per_second, burst
        self.spent, self.counted_at = 0.0, 0.0
        self.sent, self.refused = [], 0
        self.joined = {"!room": Room("!room")}

    async def call(self, method, path, content):
        await asyncio.sleep(0.02)
        self.spent = max(0.0, self.spent - (now() - self.counted_at) * self.per_second)
        self.counted_at = now()
        if self.spent + 1 > self.burst:
            self.refused += 1
            raise MatrixError(429, "M_LIMIT_EXCEEDED", (self.spent + 1 - self.burst) / self.per_second)
        self.spent += 1
        self.sent.append(content.get("m.new_content", content)["body"])
        return {"event_id": f"${len(self.sent)}"}


async def answer(outbox, seconds, final="done"):
    """How late the final text is."""
    reply = MatrixReply(outbox, Place("matrix", "!room"), SentMessages())
    for tick in range(seconds * 5):
        reply.show(Card(text=str(tick)))
        await asyncio.sleep(0.2)
    ended = now()
    await reply.finish(Card(text=final))
    return now() - ended


@pytest.mark.parametrize(("seconds", "most_events"), [(20, 8), (600, 125)])
def test_an_answer_under_the_default_limit_has_few_edits_and_ends_on_time(seconds, most_events):
    server = LimitedServer()
    late = in_virtual_time(answer)(Outbox(server, None, server), seconds)
    assert late < 0.1
    assert 4 < len(server.sent) <= most_events
    assert server.sent[-1] == "done"


@in_virtual_time
async def test_previews_do_not_pile_up_on_a_busy_server():
    server = LimitedServer(burst=10_000)
    outbox = Outbox(server, None, server)
    await asyncio.gather(*(answer(outbox, 2) for _ in range(50)))
    assert server.sent.count("done") == 50
    assert 50 < len(server.sent) < 60


@in_virtual_time
async def test_a_crowd_gets_every_final_text_with_few_refusals():
    server, chance = LimitedServer(), random.Random(1)
    outbox = Outbox(server, None, server)

    async def ask(number):
        await asyncio.sleep(chance.uniform(0, 200))
        return await answer(outbox, chance.randint(1, 20), f"done {number}")

    late = await asyncio.gather(*map(ask, range(20)))
    assert sorted(text for text in server.sent if "done" in text) == sorted(f"done {n}" for n in range(20))
    assert server.refused <= 5
    assert max(late) < 15
