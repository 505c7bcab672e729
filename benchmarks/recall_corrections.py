"""How often a recalled fact comes with the message that later corrected it.

    python -m benchmarks.recall_corrections [--half aside] [--amid DATA.json[.gz]] [--database postgresql]

The cases of recall_corrections.toml are model-labelled. Those of one language stand in one thread of 3,000
made-up messages, all of it compacted. With --amid, the English ones stand in each conversation of that file.
"""

import argparse
import asyncio
import random
import tomllib
from dataclasses import replace
from pathlib import Path

from benchmarks.recall_data import entries_of, read_samples
from benchmarks.recall_setting import TOKENS, add_options, append, loaded_counter, new_database
from bot.domain.conversation import Entry, Kind
from bot.recall import Recall
from storage.search import SqlArchive

CASES = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
SPEAKERS = ("Ada", "Bruno", "Chen", "Dalia")
LENGTH = 3_000


def made_up_talk(language, counter):
    chance, talk = random.Random(language), CASES["talk"][language]
    texts = [
        chance.choice(talk["remarks"]).format(chance.choice(talk["subjects"]), n=chance.randint(2, 90))
        for _ in range(LENGTH)
    ]
    return [
        Entry(Kind.USER, text, counter.count(text), 1.7e9 + at * 900, speaker=chance.choice(SPEAKERS))
        for at, text in enumerate(texts)
    ]


def planted(cases, talk, counter):
    """The talk with each fact and its correction in it, said by people who were speaking there."""
    chance, placed = random.Random(1), list(enumerate(talk))
    for _, fact, between, who, correction in cases:
        at = chance.randrange(len(talk) - min(between + 1, len(talk) - 1))
        end, speaker = min(at + between, len(talk) - 1), talk[at].speaker
        other = next(entry.speaker for entry in talk[end:] + talk if entry.speaker != speaker)
        for place, text, by in (
            (at + 0.3, fact, speaker),
            (end + 0.6, correction, speaker if who == "same" else other),
        ):
            placed.append(
                (place, replace(talk[int(place)], text=text, tokens=counter.count(text), speaker=by))
            )
    return [entry for _, entry in sorted(placed, key=lambda pair: pair[0])]


async def main(options):
    counter = loaded_counter(options.tokenizer)
    if options.amid:
        samples = read_samples(options.amid)
        talks = [("en", list(entries_of(sample["conversation"], counter).values())) for sample in samples]
    else:
        talks = [(language, made_up_talk(language, counter)) for language in CASES["talk"]]
    async with new_database(options.database) as database:
        recall, counts = Recall(SqlArchive(database), counter), {}
        for number, (language, talk) in enumerate(talks):
            cases = CASES[options.half][language]
            conversation = await append(database, str(number), planted(cases, talk, counter))
            for question, fact, *_, correction in cases:
                found = await recall.recall(conversation, question, conversation.last_seq, options.tokens)
                texts = {excerpt.text for excerpt in found}
                counts.setdefault(language, []).append((fact in texts, {fact, correction} <= texts))
                if options.half == "tuning" and not {fact, correction} <= texts:
                    print(f"Missed: {correction if fact in texts else fact}")
    for language, results in counts.items():
        facts, both = map(sum, zip(*results, strict=True))
        print(f"{language}: of {len(results)} facts, {facts} were recalled, and {both} with their correction")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    add_options(parser)
    parser.add_argument("--half", choices=["tuning", "aside"], default="tuning")
    parser.add_argument("--amid", type=Path, help="real conversations, in LoCoMo's form")
    parser.add_argument("--tokens", type=int, default=TOKENS)
    asyncio.run(main(parser.parse_args()))
