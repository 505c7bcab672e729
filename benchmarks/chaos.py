"""Replicas on PostgreSQL, through kills, freezes, refusals and deletions: `python -m benchmarks.chaos`.

The seed fixes the blows and the chances. Where each one lands depends on timing as well.
"""

import argparse
import asyncio
import random
import signal
import sys
import time
from contextlib import AsyncExitStack
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.chaos_checks import check_erasure, check_thread
from benchmarks.chaos_person import Person
from benchmarks.chaos_provider import MODELS, Provider
from benchmarks.chaos_record import Outcome, Thread
from benchmarks.rig import report
from bot.domain.errors import StorageError
from tests.support.bot import Process, write_config
from tests.support.endpoint import Endpoint
from tests.support.postgres import Postgres
from tests.support.slack.chat import SlackChat
from tests.support.slack.workspace import Slack
from tests.support.waiting import until

STUCK_SECONDS = 300
# Slack backs off too. At a steady pace, the repeats alone would keep a slow replica from ever being in time.
RETRY_SECONDS = (0.5, 0.5, 1, 2, 4, *[8] * 100)
BLOWS = ("kill", "freeze", "database restart", "terminate")
# Unlike an assignment, a patch fails if its target has moved.
WITHOUT_EPOCH_CHECK = """
import asyncio, unittest.mock, longthread.cli
unittest.mock.patch("storage.queries.leases.Leases.fence", lambda *_: asyncio.sleep(0)).start()
longthread.cli.app()
"""


@dataclass(frozen=True)
class Plan:
    seed: int = 1
    threads: int = 200
    messages: int = 2000
    at_once: int = 30  # people who write, so that a slow machine makes the run longer and not the queues
    replicas: int = 3
    rounds: int = 5  # of each kind of blow
    lease: int = 8  # seconds; on a busy machine, a shorter one often runs out by itself
    epoch_check: bool = True


class Backlog:
    """Which threads still wait for a reply. One query serves all who want to know."""

    def __init__(self, bot):
        self._bot, self._lock = bot, asyncio.Lock()
        self._busy, self._read_at = set(), 0.0

    async def cleared(self, thread):
        began = time.monotonic()
        while self._read_at < began or thread.id in self._busy:
            assert time.monotonic() - began < STUCK_SECONDS, f"thread {thread.number} is stuck"
            await asyncio.sleep(0.1)
            if not self._lock.locked() and time.monotonic() - self._read_at > 0.1:
                await self._read()

    async def _read(self):
        async with self._lock:
            now = time.monotonic()
            rows = await self.query(
                "SELECT thread FROM inbox JOIN conversations ON conversations.id = conversation_id "
                "WHERE task IS NOT NULL AND lane IN ('turn', 'quick')"
            )
            self._busy, self._read_at = {thread for (thread,) in rows}, now

    async def query(self, statement):
        """Our own connections die with the database too."""
        async with asyncio.timeout(STUCK_SECONDS):
            while True:
                try:
                    return await self._bot.sql(statement)
                except StorageError:
                    await asyncio.sleep(0.1)


async def strike(blow, bots, postgres, backlog, lease):
    if blow == "database restart":
        await asyncio.to_thread(postgres.restart, "immediate")
        await asyncio.gather(*(bot.becomes(200) for bot in bots))
        return
    owners = str(await backlog.query("SELECT owner FROM leases WHERE owner IS NOT NULL"))
    busiest = max(bots, key=lambda bot: owners.count(f" {bot.process.pid} "))
    if blow == "freeze":
        busiest.process.send_signal(signal.SIGSTOP)
        await asyncio.sleep(lease + 2)
        busiest.process.send_signal(signal.SIGCONT)
    else:
        await (busiest.kill() if blow == "kill" else busiest.stop())
        await busiest.start()


async def start_replicas(stack, plan, config):
    program = ("-m", "longthread") if plan.epoch_check else ("-c", WITHOUT_EPOCH_CHECK)
    bots = [Process(config, name=f"replica{number}", program=program) for number in range(plan.replicas)]
    for bot in bots:
        stack.push_async_exit(bot)
    await asyncio.gather(*(bot.start() for bot in bots))
    return bots


async def run_chaos(plan, folder):
    chance, outcome = random.Random(plan.seed), Outcome()
    threads = [Thread(number) for number in range(min(plan.threads, plan.messages))]
    async with AsyncExitStack() as stack:
        postgres = stack.enter_context(Postgres())
        slack = await stack.enter_async_context(Slack(plan.seed))
        slack.delivery.duplicates, slack.delivery.retry_after = 0.1, RETRY_SECONDS
        chat = SlackChat(slack)
        endpoint = await stack.enter_async_context(Endpoint(record=False))
        Provider(plan.seed, threads, outcome).serve(endpoint)
        limits = {"lease_seconds": plan.lease, "queue_per_person": plan.messages}
        # No lead-in: the checks take every question in a request for its own thread's.
        settings = {"database_url": postgres.create_database(), "limits": limits, "lead_in": 0}
        config = write_config(folder, chat.config, endpoint, MODELS, **settings)
        bots = await start_replicas(stack, plan, config)
        backlog = Backlog(bots[0])
        people = [Person(plan.seed, chat, thread, backlog, outcome) for thread in threads]

        at_once = asyncio.Semaphore(plan.at_once)

        async def write(person, count):
            async with at_once:
                await person.write(count)

        blows = [blow for _ in range(plan.rounds) for blow in chance.sample(BLOWS, len(BLOWS))]
        for index, blow in enumerate(blows):
            wave = range(plan.messages * index // len(blows), plan.messages * (index + 1) // len(blows))
            enough = outcome.calls["all"] + int(len(wave) * chance.uniform(0.2, 0.5))
            async with asyncio.TaskGroup() as group:
                for first in wave[: len(people)]:
                    count = len(range(first, wave.stop, len(people)))
                    group.create_task(write(people[first % len(people)], count))
                await until(lambda enough=enough: outcome.calls["all"] >= enough, seconds=STUCK_SECONDS)
                await strike(blow, bots, postgres, backlog, plan.lease)
            outcome.blows[blow] += 1
            print(f"{wave.stop:,} messages, {blow}", file=sys.stderr)
        await slack.settled()
        await bots[0].database.close()  # some of its connections may be from before a restart
        await bots[0].settled(seconds=STUCK_SECONDS)
        for thread in threads:
            await check_thread(chat, bots[0], thread, outcome)
        await check_erasure(bots[0], threads, outcome)
    return outcome


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("seed", "messages", "threads", "at_once", "replicas", "rounds", "lease"):
        flag = f"--{name.replace('_', '-')}"
        parser.add_argument(flag, type=int, default=getattr(Plan, name), help="default: %(default)s")
    parser.add_argument(
        "--without-epoch-check", dest="epoch_check", action="store_false", help="to see that the run can fail"
    )
    with TemporaryDirectory() as scratch:
        result = asyncio.run(run_chaos(Plan(**vars(parser.parse_args())), Path(scratch)))
    report(**vars(result) | {"faults": len(result.faults)})
    sys.exit(bool(result.faults))
