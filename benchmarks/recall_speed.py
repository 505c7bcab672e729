"""How long recall takes in threads of growing length, in a large database.

    python -m benchmarks.recall_speed [--database postgresql] [--messages 1000000] [--meaning]

Every message is stored and indexed by the product. Its words follow Zipf's law, as a language's do. A
question has words of one old message, often its speaker's name, and other common words; `found` is how often
that message was quoted. CPU is this process's, so it leaves out a PostgreSQL server's.
"""

import argparse
import asyncio
import random
import statistics
import time
from itertools import accumulate, product

from benchmarks.recall_setting import TOKENS, add_options, append, loaded_counter, new_database
from bot.domain.conversation import Entry, Kind
from bot.recall import Recall
from bot.recall.quoting import quote
from bot.recall.vocabulary import STOP_WORDS
from storage.search import SqlArchive

THREADS = (1_000, 10_000, 100_000)
QUESTIONS = 300
ROUNDS = 20  # the measured threads grow in turns with the others, so their rows are not all adjacent
OTHER_THREAD = 500
SPEAKERS = ("Ada", "Bruno", "Chen", "Dalia", "Emeka")
# The first ranks are the words that recall ignores, which make up about half of any English text.
IGNORED = sorted(STOP_WORDS)[:25]
SYLLABLES = [consonant + vowel for consonant in "bdfgkmprtz" for vowel in "aou"]
WORDS = IGNORED * 2 + ["".join(parts) for parts in product(SYLLABLES, repeat=3)]
ZIPF = list(accumulate(1 / rank for rank in range(1, len(WORDS) + 1)))


class RandomEmbedder:
    """Answers at once, so that the figure is recall's own time, without an endpoint's."""

    async def embed(self, texts, tries):
        import numpy as np

        return np.random.default_rng(len(texts[0])).normal(size=(len(texts), 384)).tolist()


def message(thread, number):
    chance = random.Random(f"{thread} {number}")
    words = chance.choices(WORDS, cum_weights=ZIPF, k=chance.randint(5, 45))
    return Entry(
        Kind.USER, " ".join(words), len(words), 1.7e9 + number * 300, speaker=chance.choice(SPEAKERS)
    )


def question_about(entry, chance):
    own = [word for word in entry.text.split() if word not in IGNORED]
    words = chance.sample(own, min(4, len(own))) + chance.choices(WORDS, cum_weights=ZIPF, k=6)
    return f"What did {chance.choice([entry.speaker, 'we'])} say about {' '.join(words)}?"


async def fill(database, recall, total):
    """The measured threads' conversations, by their length."""

    async def grow(thread, numbers):
        conversation = await append(database, thread, [message(thread, number) for number in numbers])
        await recall.prepare(conversation)
        return conversation

    lengths = [length for length in THREADS if length < total]
    others = range(max(0, total - sum(lengths)) // OTHER_THREAD)
    measured = {}
    for turn in range(ROUNDS):
        for length in lengths:
            share = length // ROUNDS
            measured[length] = await grow(str(length), range(turn * share, (turn + 1) * share))
        for other in others[turn::ROUNDS]:
            await grow(f"other {other}", range(OTHER_THREAD))
    return measured


async def measure(recall, conversation):
    chance = random.Random(1)
    length = conversation.last_seq
    walls, cpus, found = [], [], 0
    for _ in range(QUESTIONS):
        entry = message(conversation.place.thread, chance.randrange(length - 100))
        question = question_about(entry, chance)
        wall, cpu = time.perf_counter(), time.process_time()
        quoted = quote(await recall.recall(conversation, question, length - 100, TOKENS))
        walls.append((time.perf_counter() - wall) * 1000)
        cpus.append((time.process_time() - cpu) * 1000)
        found += entry.text in quoted
    figures = [statistics.quantiles(times, n=100)[at] for times in (walls, cpus) for at in (49, 94)]
    print(
        f"{length:>9,}", *(f"{figure:>9.1f}" for figure in figures), f"{found / QUESTIONS:>9.0%}", flush=True
    )


async def main(options):
    counter = loaded_counter(options.tokenizer)
    async with new_database(options.database) as database:
        recall = Recall(SqlArchive(database), counter)
        wall, cpu = time.perf_counter(), time.process_time()
        measured = await fill(database, recall, options.messages)
        wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
        print(
            f"{options.database}: {options.messages:,} messages indexed in {wall:.0f} s ({cpu:.0f} s of CPU)"
        )
        recalls = {"words": recall}
        if options.meaning:
            recalls["words and meaning"] = Recall(SqlArchive(database), counter, RandomEmbedder(), "random")
        for name, recall in recalls.items():
            print(f"\nBy {name}, in ms, over {QUESTIONS} questions, counted by {counter.name}")
            print(*(f"{title:>9}" for title in ("messages", "p50", "p95", "CPU p50", "CPU p95", "found")))
            for conversation in measured.values():
                await recall.prepare(conversation)
                await measure(recall, conversation)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    add_options(parser)
    parser.add_argument("--messages", type=int, default=1_000_000, help="in the whole database")
    parser.add_argument("--meaning", action="store_true", help="also with vectors of 384 dimensions")
    asyncio.run(main(parser.parse_args()))
