"""Replicas on PostgreSQL, through kills, freezes, refusals and deletions: `python -m benchmarks.chaos`.

The seed fixes the blows and the chances. Where each one lands depends on timing as well.
"""

import argparse
import asyncio
import math
import random
import shutil
import sys
import tempfile
import time
from contextlib import AsyncExitStack
from dataclasses import dataclass
from pathlib import Path

from benchmarks.chaos_backlog import POLL_SECONDS, Backlog, eventually
from benchmarks.chaos_checks import check_erasure, check_thread
from benchmarks.chaos_dump import dump
from benchmarks.chaos_person import Person
from benchmarks.chaos_provider import MODELS, Provider
from benchmarks.chaos_record import Outcome, Thread
from benchmarks.chaos_replicas import BLOWS, start_replicas, strike
from benchmarks.rig import report
from tests.support.bot import write_config
from tests.support.endpoint import Endpoint
from tests.support.postgres import Postgres
from tests.support.slack.chat import SlackChat
from tests.support.slack.workspace import Slack

# Slack backs off too. At a steady pace, the repeats alone would keep a slow replica from ever being in time.
RETRY_SECONDS = (0.5, 0.5, 1, 2, 4, *[8] * 100)
PROGRESS_SECONDS = 30


@dataclass(frozen=True)
class Plan:
    seed: int = 1
    threads: int = 200
    messages: int = 2000
    at_once: int = 30  # people who write, so that a slow machine makes the run longer and not the queues
    replicas: int = 3
    rounds: int = 5  # of each kind of blow
    lease: int = 8  # seconds; on a busy machine, a shorter one often runs out by itself
    minutes: int = 0  # after which people stop writing, and what they have sent is checked; 0 is never
    epoch_check: bool = True


async def show_progress(plan, outcome):
    began = time.monotonic()
    while True:
        await asyncio.sleep(PROGRESS_SECONDS)
        print(
            f"{time.monotonic() - began:.0f} s: {outcome.done['messages']:,} of {plan.messages:,} messages, "
            f"{outcome.blows.total()} blows, {len(outcome.faults)} faults",
            file=sys.stderr,
        )


async def write_in_waves(plan, people, outcome, hit):
    """A blow falls in each wave of messages."""
    chance, at_once = random.Random(plan.seed), asyncio.Semaphore(plan.at_once)
    deadline = time.monotonic() + (plan.minutes * 60 or math.inf)

    async def write(person, count):
        async with at_once:
            await person.write(count, deadline)

    blows = [blow for _ in range(plan.rounds) for blow in chance.sample(BLOWS, len(BLOWS))]
    for index, blow in enumerate(blows):
        if time.monotonic() > deadline:
            return
        wave = range(plan.messages * index // len(blows), plan.messages * (index + 1) // len(blows))
        enough = outcome.calls["all"] + int(len(wave) * chance.uniform(0.2, 0.5))
        async with asyncio.TaskGroup() as group:
            writers = [
                group.create_task(write(people[at % len(people)], len(range(at, wave.stop, len(people)))))
                for at in wave[: len(people)]
            ]
            while outcome.calls["all"] < enough and not all(writer.done() for writer in writers):  # noqa: ASYNC110
                await asyncio.sleep(POLL_SECONDS / 5)
            await hit(blow)


async def run_chaos(plan, folder):
    """The folder gets the replicas' logs, and a file for each thread that has a fault."""
    outcome = Outcome()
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
        stack.callback(asyncio.create_task(show_progress(plan, outcome)).cancel)

        async def is_quiet():
            return not slack.delivery.under_way and await backlog.is_empty()

        await write_in_waves(
            plan, people, outcome, lambda blow: strike(blow, bots, postgres, backlog, plan.lease, outcome)
        )
        if not await eventually(is_quiet):
            outcome.fault(None, "jobs or events are left over")
        await bots[0].database.close()  # some of its connections may be from before a restart
        for thread in (thread for thread in threads if thread.id):
            await check_thread(chat, bots[0], thread, outcome)
        await check_erasure(bots[0], threads, outcome)
        for thread in (thread for thread in threads if thread.is_faulty):
            await dump(chat, bots[0], thread, folder / f"thread{thread.number}.txt")
    return outcome


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("seed", "messages", "threads", "at_once", "replicas", "rounds", "lease", "minutes"):
        flag = f"--{name.replace('_', '-')}"
        parser.add_argument(flag, type=int, default=getattr(Plan, name), help="default: %(default)s")
    parser.add_argument(
        "--without-epoch-check", dest="epoch_check", action="store_false", help="to see that the run can fail"
    )
    chosen, scratch = Plan(**vars(parser.parse_args())), Path(tempfile.mkdtemp(prefix="longthread-chaos-"))
    print(f"Logs are in {scratch}, which stays if there is a fault.", file=sys.stderr)
    result = asyncio.run(run_chaos(chosen, scratch))
    report(**vars(result) | {"faults": len(result.faults)})
    if result.faults:
        sys.exit(1)
    shutil.rmtree(scratch)
