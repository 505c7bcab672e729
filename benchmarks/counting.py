"""Tokens on record against tokens served, under stops, timeouts and kills: `python -m benchmarks.counting`.

In each round, every thread asks at once, and every first call meets the same fault at a random moment.
"""

import asyncio
import random
from dataclasses import dataclass

from benchmarks.rig import report, running
from tests.support.endpoint import Reply
from tests.support.waiting import until

THREADS, WARM_TURNS, TIMEOUT = 10, 3, 8
BUDGET = 10_000
SCALE = 1.25  # of the provider's tokens to the bot's, since their tokenizers differ
SENTENCE = "The team looked at the release plan again, and moved two of its tasks to Friday. "  # 20 tokens
MODELS = {"Large": {"id": "large", "context_window": 128_000, "timeout_seconds": TIMEOUT}}


@dataclass
class Metered(Reply):
    """Counts what the stand-in has sent of it."""

    sent: int = 0

    @property
    def chunks(self):
        reply = self

        class Chunks(list):
            def __iter__(self):
                reply.sent = 0  # the stand-in also reads them before it sends any
                for chunk in super().__iter__():
                    reply.sent += len(chunk) / 4 * SCALE
                    yield chunk

        return Chunks(super().chunks)


class Run:
    def __init__(self, rig, seed):
        self.rig, self.random = rig, random.Random(seed)
        self.served, self.faults = [], []
        rig.endpoint.respond, rig.endpoint.scale = self.respond, SCALE

    async def respond(self, request):
        fault = self.faults.pop() if self.faults else {}
        reply = Metered(**{"text": [SENTENCE] * 35} | fault.get("reply", {}))
        self.served.append((request, reply))
        await asyncio.sleep(fault.get("silence", 0))
        return reply

    def slow(self):
        """700 tokens in 7 s, after a silence of up to 3 s."""
        return {"silence": self.random.uniform(0, 3), "reply": {"pause": 0.2}}

    async def ask_all(self, threads, fault=None):
        before = len(self.served)
        self.faults = [fault() for _ in threads] if fault else []
        for thread in threads:
            await self.rig.chat.say(thread, SENTENCE * 15)
        await until(lambda: len(self.served) >= before + len(threads))

    async def stop(self, threads):
        async def stop_soon(thread):
            await asyncio.sleep(self.random.uniform(0, 5))
            await self.rig.chat.say(thread, "!stop")

        await self.ask_all(threads, self.slow)
        await asyncio.gather(*map(stop_soon, threads))

    async def timeout(self, threads):
        await self.ask_all(threads, lambda: self.slow() | {"silence": self.random.uniform(2, 12)})

    async def broken_stream(self, threads):
        await self.ask_all(
            threads, lambda: {"reply": {"text": [SENTENCE] * self.random.randrange(20), "cut": True}}
        )

    async def kill(self, threads):
        await self.ask_all(threads, self.slow)
        await asyncio.sleep(self.random.uniform(2, 6))
        await self.rig.bot.kill()
        await self.rig.bot.start()

    async def measure(self, fault, threads):
        """Prints the figures for the calls that were cut short, and for all of the round's."""
        bot, first = self.rig.bot, len(self.served)
        ((last_id,),) = await bot.sql("SELECT max(id) FROM calls")
        await fault(threads)
        await self.rig.chat.slack.settled()
        await bot.settled()
        rows = await bot.sql("SELECT input + output, estimated FROM calls WHERE id > :id", id=last_id)
        served = [(r.tokens + reply.sent, reply.cut or not r.finished) for r, reply in self.served[first:]]
        cut_short = [sum(tokens for tokens, is_cut in side if is_cut) for side in (rows, served)]
        in_all = [sum(tokens for tokens, _ in side) for side in (rows, served)]
        report(
            fault=fault.__name__,
            calls_served=len(served),
            calls_recorded=len(rows),
            tokens_served=round(in_all[1]),
            percent_off=100 * (in_all[0] / in_all[1] - 1),
            percent_off_in_cut_calls=100 * (cut_short[0] / cut_short[1] - 1),
        )


async def fifty_at_once(postgresql, replicas):
    """How far fifty questions at once pass a budget that has room for about ten."""
    limits = {"budgets": [{"per": "overall", "period": "day", "tokens": BUDGET}]}
    models = {"Large": MODELS["Large"] | {"max_output_tokens": 1000}}
    async with running(postgresql=postgresql, replicas=replicas, models=models, limits=limits) as rig:

        async def respond(_):
            return Reply([SENTENCE] * 35, pause=0.02)

        rig.endpoint.respond = respond
        await asyncio.gather(*(rig.turn(None, SENTENCE * 15) for _ in range(50)))
        await rig.bot.settled()
        ((calls, spent),) = await rig.bot.sql("SELECT count(*), sum(input + output) FROM calls")
        report(replicas=replicas, answers=calls, past_the_budget=spent - BUDGET, one_answer=spent // calls)


async def main():
    async with running(models=MODELS) as rig:
        run = Run(rig, seed=1)
        threads = [(await rig.turn(None, SENTENCE * 15))[0] for _ in range(THREADS)]
        for _ in range(WARM_TURNS):
            await rig.bot.settled()
            await run.ask_all(threads)
        await rig.bot.settled()
        for fault in (run.stop, run.timeout, run.broken_stream, run.kill, run.kill, run.kill):
            await run.measure(fault, threads)


if __name__ == "__main__":
    asyncio.run(main())
    asyncio.run(fifty_at_once(postgresql=False, replicas=1))
    asyncio.run(fifty_at_once(postgresql=True, replicas=3))
