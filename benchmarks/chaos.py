"""Replicas on PostgreSQL, through kills, freezes and failures: `python -m benchmarks.chaos [--seed N]`.

The seed fixes the blows and the failures. Where each one lands depends on timing as well.
"""

import argparse
import asyncio
import random
import re
import signal
import sys
from collections import Counter
from contextlib import AsyncExitStack
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.rig import report
from tests.support.bot import SMALL, Process, filler, is_summary, write_config
from tests.support.endpoint import Endpoint, Reply
from tests.support.postgres import Postgres
from tests.support.slack.chat import SlackChat
from tests.support.slack.records import ANN
from tests.support.slack.workspace import Slack
from tests.support.waiting import until

LEASE_SECONDS = 4
BLOWS = ("kill", "freeze", "database restart", "terminate")
WITHOUT_EPOCH_CHECK = (
    "import asyncio, longthread.cli, storage.leases;"
    "storage.queries.leases.Leases.fence = lambda *_: asyncio.sleep(0); longthread.cli.app()"
)


@dataclass(frozen=True)
class Plan:
    seed: int = 1
    threads: int = 200
    messages: int = 2000
    replicas: int = 3
    rounds: int = 5  # of each kind of blow
    epoch_check: bool = True


@dataclass
class Outcome:
    blows: Counter = field(default_factory=Counter)
    calls: int = 0
    failed_calls: int = 0
    errors_shown: int = 0  # every try failed, so the message's one reply was an error with Retry
    checkpoints: int = 0
    faults: list[str] = field(default_factory=list)


class Provider:
    """Fails one call in ten. A summary names the last message that it covers, so a gap would show."""

    def __init__(self, seed, outcome):
        self._chance, self._outcome = random.Random(seed), outcome

    async def __call__(self, request):
        chance, outcome = self._chance, self._outcome
        history = request.text.partition("[Excerpts from earlier")[0]
        covered = re.search(r"Covers up to (\d+)", history)
        first = int(covered[1]) + 1 if covered else 0
        # A replica that is slow to learn Ann's name uses her id.
        numbers = [int(number) for number in re.findall(rf"(?:Ann|{ANN}): Question (\d+)", history)]
        if numbers != list(range(first, first + len(numbers))):
            outcome.faults.append(f"a request has a summary up to {first - 1} and then {numbers}")
        outcome.calls += 1
        if chance.random() < 0.1:
            outcome.failed_calls += 1
            error = "No summary" if is_summary(request) else f"Reply {numbers[-1]} failed"
            return chance.choice(
                [Reply(status=500, error=error), Reply("Half", stream_error=f"{error}: overloaded")]
            )
        words = ["Covers up to "] if is_summary(request) else ["Reply "]
        return Reply([*words, f"{numbers[-1]} ", "is ", "whole."], pause=chance.uniform(0, 0.5))


async def send_all(chat, threads, numbers):
    """A thread's next message goes out when Slack has had the last one acknowledged, answered or not."""
    under_way = chat.slack.delivery.under_way

    async def send(thread, own):
        for number in own:
            before = set(under_way)
            posted = await chat.say(threads[thread], filler(600, f"Question {number}"), mention=True)
            threads[thread] = threads[thread] or posted
            await asyncio.wait(under_way - before, return_when=asyncio.FIRST_COMPLETED)

    by_thread = {}
    for thread, number in numbers:
        by_thread.setdefault(thread, []).append(number)
    await asyncio.gather(*(send(thread, own) for thread, own in by_thread.items()))


async def strike(blow, bots, postgres):
    if blow == "database restart":
        await asyncio.to_thread(postgres.restart, "immediate")
        await asyncio.gather(*(bot.becomes(200) for bot in bots))
        return
    owners = " ".join(
        owner for (owner,) in await bots[0].sql("SELECT owner FROM leases WHERE owner IS NOT NULL")
    )
    busiest = max(bots, key=lambda bot: owners.count(f" {bot.process.pid} "))
    if blow == "freeze":
        busiest.process.send_signal(signal.SIGSTOP)
        await asyncio.sleep(LEASE_SECONDS * 2)
        busiest.process.send_signal(signal.SIGCONT)
    else:
        await (busiest.kill() if blow == "kill" else busiest.stop())
        await busiest.start()


async def inspect(chat, bot, threads, each, outcome):
    for thread in threads:
        shown = [message.text for message in chat.shown(thread)]
        cards = [text for text in shown if text.startswith(("Conversation checkpoint", "Compaction failed"))]
        replies = [
            re.search(r"Reply (\d+) (is whole\.|failed)|$", text) for text in shown if text not in cards
        ]
        if [reply[1] for reply in replies] != [str(number) for number in range(each)]:
            outcome.faults.append(f"thread {thread} shows {[text[:30] for text in shown]}")
        outcome.errors_shown += sum(reply[2] == "failed" for reply in replies)

        ((number, live),) = await bot.sql(
            "SELECT id, checkpoint_id FROM conversations WHERE thread = :t", t=thread
        )
        log = await bot.sql("SELECT text FROM entries WHERE conversation_id = :c ORDER BY seq", c=number)
        expected = []
        for reply in replies:
            expected += [f"Question {reply[1]}", f"Reply {reply[1]}"][: 1 if reply[2] == "failed" else 2]
        if (stored := [" ".join(text.split()[:2]) for (text,) in log]) != expected:
            outcome.faults.append(f"thread {thread} has the history {stored}")

        chain = await bot.sql(
            "SELECT id, parent_id FROM checkpoints WHERE conversation_id = :c AND NOT draft ORDER BY id",
            c=number,
        )
        is_chain = [parent for _, parent in chain] + [live] == [None] + [own for own, _ in chain]
        if not is_chain or len(chain) != sum(text.startswith("Conversation") for text in cards):
            outcome.faults.append(f"thread {thread} has the checkpoints {chain}, of which {live} is live")
        outcome.checkpoints += len(chain)


async def run_chaos(plan, folder):
    chance, outcome = random.Random(plan.seed), Outcome()
    async with AsyncExitStack() as stack:
        postgres = stack.enter_context(Postgres())
        slack = await stack.enter_async_context(Slack(plan.seed))
        slack.delivery.duplicates, slack.delivery.retry_after = 0.1, (0.5,) * 1000
        chat = SlackChat(slack)
        endpoint = await stack.enter_async_context(Endpoint(record=False))
        endpoint.respond = Provider(plan.seed, outcome)
        limits = {"lease_seconds": LEASE_SECONDS, "queue_per_person": plan.messages}
        config = write_config(
            folder, chat.config, endpoint, SMALL, database_url=postgres.create_database(), limits=limits
        )
        program = ("-m", "longthread") if plan.epoch_check else ("-c", WITHOUT_EPOCH_CHECK)
        bots = [Process(config, name=f"replica{number}", program=program) for number in range(plan.replicas)]
        for bot in bots:
            stack.push_async_exit(bot)
        await asyncio.gather(*(bot.start() for bot in bots))

        threads, each = [None] * plan.threads, plan.messages // plan.threads
        messages = [(thread, number) for number in range(each) for thread in range(plan.threads)]
        blows = [blow for _ in range(plan.rounds) for blow in chance.sample(BLOWS, len(BLOWS))]
        wave = len(messages) // len(blows)
        for index, blow in enumerate(blows):
            sending = asyncio.create_task(
                send_all(chat, threads, messages[index * wave : (index + 1) * wave])
            )
            enough = outcome.calls + chance.randrange(wave // 5, wave // 2)
            await until(lambda enough=enough: outcome.calls >= enough, seconds=120)
            await strike(blow, bots, postgres)
            outcome.blows[blow] += 1
            if blow == "database restart":
                await bots[0].database.close()  # our own connections are dead too
            await sending
        await slack.settled()
        await bots[0].settled(seconds=300)
        await inspect(chat, bots[0], threads, each, outcome)
    return outcome


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--without-epoch-check", action="store_true", help="to see that the run can fail")
    given = parser.parse_args()
    with TemporaryDirectory() as scratch:
        result = asyncio.run(
            run_chaos(Plan(given.seed, epoch_check=not given.without_epoch_check), Path(scratch))
        )
    print(*result.faults[:10], sep="\n")
    report(**vars(result) | {"blows": dict(result.blows), "faults": len(result.faults)})
    sys.exit(bool(result.faults))
