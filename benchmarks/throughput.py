"""500 streams at once, then turns a second with an instant model: `python -m benchmarks.throughput`."""

import asyncio
import time
from pathlib import Path

from benchmarks.rig import cpu_seconds, memory_mb, report, running
from tests.support.endpoint import Reply
from tests.support.waiting import until

STREAMS, THREADS, TURNS = 500, 100, 20
PEOPLE = ("ann", "bob")  # one person gets only half of the turns


async def stream_all_at_once(rig):
    begun, all_begun = [], asyncio.Event()

    async def respond(request):
        begun.append(request)
        if len(begun) == STREAMS:
            all_begun.set()
        return Reply([*["word "] * 50, "End."], pause=0.1, hold=all_begun)

    rig.endpoint.respond = respond
    began = time.monotonic()
    threads = [await rig.chat.start("Go", by=PEOPLE[number % 2]) for number in range(STREAMS)]
    await until(all_begun.is_set, seconds=120)
    streaming, memory = time.monotonic() - began, memory_mb(rig.bot.process.pid)
    await rig.bot.settled()
    whole = [[f"{'word ' * 50}End." in shown.text for shown in rig.chat.shown(thread)] for thread in threads]
    report(
        streams_at_once=len(begun),
        all_streaming_after_s=streaming,
        all_answered_after_s=time.monotonic() - began,
        lost_or_doubled=sum(answers != [True] for answers in whole),
        memory_mb=memory,
    )


def machine_busy_seconds():
    user, nice, system, _, _, *interrupts = map(int, Path("/proc/stat").read_text().split()[1:8])
    return (user + nice + system + sum(interrupts)) / 100


async def turns_a_second(rig, database):
    async def talk(person):
        thread = None
        for _ in range(TURNS):
            thread, _ = await rig.turn(thread, "Hello", by=person)

    def clocks():
        bots = sum(cpu_seconds(bot.process.pid) for bot in rig.bots)
        return time.monotonic(), bots, time.process_time(), machine_busy_seconds()

    before = clocks()
    await asyncio.gather(*(talk(PEOPLE[number % 2]) for number in range(THREADS)))
    seconds, bots, driver, machine = (end - start for start, end in zip(before, clocks(), strict=True))
    report(
        database=database,
        replicas=len(rig.bots),
        turns_a_second=THREADS * TURNS / seconds,
        cores_for_bots=bots / seconds,
        cores_for_stand_ins=driver / seconds,
        cores_for_the_rest=(machine - bots - driver) / seconds,
    )


async def main():
    async with running(limits={"queue_per_person": STREAMS}) as rig:
        await stream_all_at_once(rig)
    for database, replicas in (("SQLite", 1), ("PostgreSQL", 1), ("PostgreSQL", 2)):
        async with running(postgresql=database == "PostgreSQL", replicas=replicas) as rig:
            await turns_a_second(rig, database)


if __name__ == "__main__":
    asyncio.run(main())
