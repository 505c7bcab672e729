"""How cost grows with what is stored: `python -m benchmarks.growth NAME`."""

import argparse
import asyncio
import random
import time
from statistics import median

from sqlalchemy import insert

from benchmarks.rig import add_old_conversations, cpu_seconds, entry_row, memory_mb, report, running
from bot.domain.settings import Limits
from storage.db import tables
from tests.support import documents
from tests.support.bot import is_summary
from tests.support.mcp_server import report_text

VOCABULARY = [
    f"{a}{b}{c}"
    for a in "bdfgklmnprst"
    for b in ("a", "e", "i", "o", "u", "ar", "en", "il")
    for c in ("b", "do", "k", "lu", "m", "nd", "p", "ra", "st", "th", "vo", "x")
]
FREQUENCIES = [1 / rank for rank in range(1, len(VOCABULARY) + 1)]


def sentence(chance, words=20):
    return " ".join(chance.choices(VOCABULARY, FREQUENCIES, k=words))


async def thread_of(rig, messages, chance):
    """A thread whose context is a summary and its last 100 messages, and whose index is ready."""
    thread, _ = await rig.turn(None, "Hello")
    await rig.bot.settled()
    ((number,),) = await rig.bot.sql("SELECT id FROM conversations WHERE thread = :thread", thread=thread)
    summary = {
        "id": number,
        "conversation_id": number,
        "draft": False,
        "upto": messages - 100,
        "tokens": 9,
        "at": 0,
    }
    async with rig.bot.database.writing() as connection:
        await connection.execute(
            insert(tables.entries),
            [entry_row(number, seq, sentence(chance)) for seq in range(3, messages + 1)],
        )
        await connection.execute(
            insert(tables.checkpoints), summary | {"focus": "", "summary": "Talk.", "appendix": ""}
        )
    await rig.bot.sql(
        "UPDATE conversations SET last_seq = :last, checkpoint_id = id WHERE id = :id",
        last=messages,
        id=number,
    )
    await rig.turn(thread, "!recall anything")
    return thread


async def history():
    """A turn in a thread of 100,000 stored messages, and in one of 1,000, without recall and with it.

    What recall adds is its query, and the sending of 2,000 more tokens.
    """
    async with (
        running(compaction={"recall_tokens": 0}) as plain,
        running(compaction={"recall_tokens": 2000}) as recalling,
    ):
        chance = random.Random(1)
        threads = [
            (rig, await thread_of(rig, messages, chance), [])
            for rig in (plain, recalling)
            for messages in (1000, 100_000)
        ]
        for _ in range(100):  # in turns, so that the machine's noise falls on all alike
            question = sentence(chance, 8)
            for rig, thread, times in threads:
                times.append((await rig.turn(thread, question))[1] * 1000)
                await asyncio.sleep(0.02)
        short, long, short_recalling, long_recalling = (median(times) for _, _, times in threads)
        report(turn_at_1000_ms=short, turn_at_100000_ms=long, ratio=long / short)
        report(recall_adds_at_1000_ms=short_recalling - short, recall_adds_at_100000_ms=long_recalling - long)


async def overheard():
    """The CPU for a message that gets no answer: in a new thread, and after 3,000 such messages."""
    async with running(reply="mention") as rig:
        chance = random.Random(1)

        async def cpu_for(thread, messages):
            before = cpu_seconds(rig.bot.process.pid)
            for number in range(messages):
                await rig.chat.say(thread, sentence(chance, 8), by=("ann", "bob")[number % 2])
                await rig.chat.slack.settled()
                await rig.bot.settled()
            return cpu_seconds(rig.bot.process.pid) - before

        short, long = [(await rig.turn(None, "Hello"))[0] for _ in range(2)]
        await cpu_for(long, 3000)
        rounds = [(await cpu_for(short, 30), await cpu_for(long, 30)) for _ in range(10)]
        first, later = (sum(seconds) / 300 * 1000 for seconds in zip(*rounds, strict=True))
        ((compactions,),) = await rig.bot.sql("SELECT count(*) FROM checkpoints")
        report(cpu_at_first_ms=first, cpu_after_3000_ms=later, ratio=later / first, compactions=compactions)


async def memory():
    """10,000 turns in 1,000 conversations, in a window so small that each is compacted and recalled from."""
    async with running(models={"Small": {"id": "small", "context_window": 4096}}) as rig:
        chance, threads, readings = random.Random(1), [None] * 1000, []

        async def respond(request):
            return sentence(chance, 40 if is_summary(request) else 10)

        async def talk(numbers):
            for number in numbers:
                threads[number], _ = await rig.turn(threads[number], sentence(chance, 200))

        rig.endpoint.respond = respond
        for _ in range(10):
            await asyncio.gather(*(talk(range(start, 1000, 10)) for start in range(10)))
            await rig.bot.settled()
            readings.append(round(memory_mb(rig.bot.process.pid)))
        ((compactions,),) = await rig.bot.sql("SELECT count(*) FROM checkpoints WHERE NOT draft")
        report(mb_after_each_1000_turns=readings, compactions=compactions)


async def neighbours():
    """What a message or a file at its size limit does to the turns of other threads."""
    limits = Limits()
    page = report_text(1, 3000).replace("\n", " ")
    loads = {
        "message": {"words": report_text(1, limits.message_characters).strip()},
        "text file": {"file": ("a.txt", "text/plain", report_text(1, limits.file_characters).encode())},
        "PDF": {"file": ("a.pdf", "application/pdf", documents.pdf(*[page] * 600))},
        "image": {"file": ("a.bmp", "image/bmp", documents.image(2580, 2580, "BMP"))},
    }
    async with running(
        models={"Large": {"id": "large", "context_window": 128_000, "multimodal": True}}
    ) as rig:
        usual = median([(await rig.turn(None, "Hello"))[1] for _ in range(50)])
        for name, load in loads.items():
            heavy, turns = asyncio.create_task(rig.turn(None, **{"words": "Read this"} | load)), []
            while not heavy.done() or await rig.bot.sql(
                "SELECT 1 FROM inbox WHERE task IS NOT NULL AND lane = 'index'"
            ):
                turns.append((await rig.turn(None, "Hello"))[1])
            await rig.chat.sees(heavy.result()[0], " · ctx ")
            report(
                load=name,
                own_turn_s=heavy.result()[1],
                other_turns=len(turns),
                longest_delay_ms=(max(turns) - usual) * 1000,
            )


async def start():
    """From the command to /readyz, with no conversation and with 100,000."""
    async with running() as empty, running() as full:
        await add_old_conversations(full.bot.database, 100_000)
        times = ([], [])
        for _ in range(7):
            for rig, seconds in zip((empty, full), times, strict=True):
                await rig.bot.stop()
                began = time.monotonic()
                await rig.bot.start()
                seconds.append(time.monotonic() - began)
        report(empty_s=median(times[0]), full_s=median(times[1]), ratio=median(times[1]) / median(times[0]))


if __name__ == "__main__":
    benchmarks = {
        benchmark.__name__: benchmark for benchmark in (history, overheard, memory, neighbours, start)
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("benchmark", choices=benchmarks)
    asyncio.run(benchmarks[parser.parse_args().benchmark]())
