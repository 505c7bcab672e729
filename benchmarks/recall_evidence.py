"""Evidence recall: how much of what answers a question reaches the model, word for word.

    python -m benchmarks.recall_evidence DATA.json[.gz] [--database postgresql] [--meaning]

The data is LoCoMo, or other conversations in its form; see recall_data.py. Each conversation is one thread,
all of it compacted. The figure is the share of a question's evidence turns that are quoted whole under their
speaker's name, averaged over the questions of categories 1 to 4 whose evidence all resolves.
"""

import argparse
import asyncio
import time
from collections import defaultdict
from contextlib import AsyncExitStack
from pathlib import Path
from statistics import mean

from benchmarks.recall_data import CATEGORIES, labelled, read_samples
from benchmarks.recall_embeddings import MODEL, served
from benchmarks.recall_setting import TOKENS, add_options, append, loaded_counter, new_database
from bot.recall import Recall
from bot.recall.quoting import quote
from storage.search import SqlArchive


async def measure(samples, database, recall, counter, tokens):
    shares, sizes = defaultdict(list), []
    for number, sample in enumerate(samples):
        entries, questions = labelled(sample, counter)
        conversation = await append(database, str(number), entries)
        await recall.prepare(conversation)
        for asked in questions:
            quoted = quote(await recall.recall(conversation, asked.text, conversation.last_seq, tokens))
            sizes.append(counter.count(quoted))
            shares[asked.category].append(
                mean(f"{turn.speaker}: {turn.text.strip()}" in quoted for turn in asked.evidence.values())
            )
    for category, title in CATEGORIES.items():
        if found := shares[category]:
            print(f"{title:<14}{mean(found):7.1%} of {len(found)} questions")
    every = [share for found in shares.values() for share in found]
    print(f"{'all':<14}{mean(every):7.1%} of {len(every)} questions")
    print(f"Quoted: {mean(sizes):.0f} tokens on average and {max(sizes)} at most, counted by {counter.name}")


async def main(options, samples):
    counter = loaded_counter(options.tokenizer)
    wall, cpu = time.perf_counter(), time.process_time()
    async with AsyncExitStack() as stack:
        database = await stack.enter_async_context(new_database(options.database))
        embedder = await stack.enter_async_context(served()) if options.meaning else None
        await measure(
            samples, database, Recall(SqlArchive(database), counter, embedder, MODEL), counter, options.tokens
        )
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    print(f"On {options.database}, in {wall:.0f} s ({cpu:.0f} s of CPU)")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="a JSON file in LoCoMo's form, which may be gzipped")
    add_options(parser)
    parser.add_argument("--tokens", type=int, default=TOKENS)
    parser.add_argument("--meaning", action="store_true", help=f"also serve {MODEL} on loopback, and use it")
    options = parser.parse_args()
    asyncio.run(main(options, read_samples(options.data)))
