"""How long channel memory takes in a channel of many conversations.

    python -m benchmarks.channel_memory [--database postgresql] [--messages 100000]

The messages and questions are those of `recall_speed`. One thread has a tenth of the messages, and the others
have from 2 to 40. Before each question another thread gets two more, which the search has to index first. The
time runs from the question to the text for the request, without asking the platform who may read. `found` is
how often the message that a question was made from is quoted. CPU leaves out a PostgreSQL server's.
"""

import argparse
import asyncio
import random
import statistics
import time
from dataclasses import replace
from types import SimpleNamespace
from zoneinfo import ZoneInfo

from adapters.slack.links import permalink
from benchmarks.recall_setting import TOKENS, add_options, append, loaded_counter, new_database
from benchmarks.recall_speed import QUESTIONS, message, question_about
from bot.elsewhere.memory import ChannelMemory
from storage.search import SqlChannelArchive

SETTINGS = SimpleNamespace(memory="channel", zone=ZoneInfo("UTC"))
SLACK = SimpleNamespace(link=lambda place, id_: permalink("https://acme.slack.com", place, id_))


class Everyone:
    async def usable_since(self, oldest):
        return 0.0


def posted(thread, number):
    return replace(message(thread, number), source=f"{1_700_000_000 + number}.000100")


async def fill(database, total):
    """The threads' lengths, by their names."""
    chance, lengths, left = random.Random(0), {}, total
    while left:
        length = min(left, chance.randint(2, 40) if lengths else total // 10)
        lengths[thread := f"{1_700_000_000 + len(lengths)}.000100"] = length
        await append(database, thread, [posted(thread, number) for number in range(length)])
        left -= length
    return lengths


async def main(options):
    counter, chance = loaded_counter(options.tokenizer), random.Random(1)
    async with new_database(options.database) as database:
        archive, lengths = SqlChannelArchive(database), await fill(database, options.messages)
        job = SimpleNamespace(conversation=await append(database, "asking", []))

        def memory():
            return ChannelMemory(SETTINGS, job, archive, Everyone(), SLACK, counter)

        wall, cpu = time.perf_counter(), time.process_time()
        await memory().prepare()
        wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
        print(f"{options.database}: {options.messages:,} messages in {len(lengths):,} threads")
        print(f"indexed in {wall:.0f} s ({cpu:.0f} s of CPU)", flush=True)

        walls, cpus, found = [], [], 0
        for number, thread in enumerate(chance.choices(list(lengths), list(lengths.values()), k=QUESTIONS)):
            await append(database, f"new {number}", [posted(f"new {number}", each) for each in range(2)])
            entry = posted(thread, chance.randrange(lengths[thread]))
            question, fresh = question_about(entry, chance), memory()
            wall, cpu = time.perf_counter(), time.process_time()
            stretches = await fresh.search(question)
            fresh.left_for_thread(stretches, TOKENS)
            quoted = fresh.as_suffix(stretches, TOKENS).text
            walls.append((time.perf_counter() - wall) * 1000)
            cpus.append((time.process_time() - cpu) * 1000)
            found += entry.text in quoted
    figures = [statistics.quantiles(times, n=100)[at] for times in (walls, cpus) for at in (49, 94)]
    print(*(f"{title:>9}" for title in ("p50, ms", "p95", "CPU p50", "CPU p95", "found")))
    print(*(f"{figure:>9.1f}" for figure in figures), f"{found / QUESTIONS:>9.0%}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    add_options(parser)
    parser.add_argument("--messages", type=int, default=100_000, help="in the channel")
    asyncio.run(main(parser.parse_args()))
