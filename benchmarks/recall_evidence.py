"""Evidence recall on LoCoMo: how much of what answers a question reaches the model, word for word.

    python -m benchmarks.recall_evidence LOCOMO.json [--database postgresql] [--meaning]

The data and its labels are by Maharana et al., "Evaluating Very Long-Term Conversational Memory of LLM
Agents" (ACL 2024), under CC BY-NC 4.0, so they are not part of this project. Each conversation is one thread,
all of it compacted. The figure is the share of a question's evidence turns that are quoted whole under their
speaker's name, averaged over the questions of categories 1 to 4 whose evidence all resolves.
"""

import argparse
import asyncio
import json
import re
import time
from collections import defaultdict
from contextlib import AsyncExitStack
from datetime import UTC, datetime
from pathlib import Path
from statistics import mean

from benchmarks.recall_embeddings import MODEL, served
from benchmarks.recall_setting import TOKENS, add_options, append, loaded_counter, new_database
from bot.domain.conversation import Entry, Kind
from bot.recall import Recall
from bot.recall.quoting import quote
from storage.search import SqlArchive

CATEGORIES = {1: "several turns", 2: "time", 3: "inference", 4: "one turn"}


def entries_of(conversation, counter):
    """A conversation's entries, by the data's id of each turn. Pictures and captions are left out."""
    entries = {}
    for session in filter(re.compile(r"session_\d+").fullmatch, conversation):
        began = datetime.strptime(conversation[f"{session}_date_time"], "%I:%M %p on %d %B, %Y").replace(
            tzinfo=UTC
        )
        for turn in conversation[session]:
            text = turn["text"]
            entries[turn["dia_id"]] = Entry(
                Kind.USER, text, counter.count(text), began.timestamp(), speaker=turn["speaker"]
            )
    return entries


async def measure(samples, database, recall, counter, tokens):
    shares, sizes = defaultdict(list), []
    for number, sample in enumerate(samples):
        entries = entries_of(sample["conversation"], counter)
        conversation = await append(database, str(number), list(entries.values()))
        await recall.prepare(conversation)
        for asked in sample["qa"]:
            evidence = [entries.get(turn) for turn in set(asked.get("evidence", ()))]
            if asked["category"] in CATEGORIES and evidence and all(evidence):
                quoted = quote(
                    await recall.recall(conversation, asked["question"], conversation.last_seq, tokens)
                )
                sizes.append(counter.count(quoted))
                shares[asked["category"]].append(
                    mean(f"{turn.speaker}: {turn.text.strip()}" in quoted for turn in evidence)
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
    parser.add_argument("data", type=Path, help="LoCoMo's JSON file, or a part of it")
    add_options(parser)
    parser.add_argument("--tokens", type=int, default=TOKENS)
    parser.add_argument("--meaning", action="store_true", help=f"also serve {MODEL} on loopback, and use it")
    options = parser.parse_args()
    asyncio.run(main(options, json.loads(options.data.read_bytes())))
