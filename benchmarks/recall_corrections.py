"""How often a recalled fact comes with the message that later corrected it.

    python -m benchmarks.recall_corrections [--cases FILE.toml] [--sets NAME ...] [--amid DATA.json[.gz] ...]

The cases have the form of recall_corrections.toml, which is the default. Each set of them is placed in
repetitive talk and in varied talk, with and without the bot's answers. With --amid, the English ones are also
placed in each conversation of those files. All of a thread counts as compacted.
"""

import argparse
import asyncio
import random
import tomllib
from collections import defaultdict
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

from benchmarks.recall_data import entries_of, read_samples
from benchmarks.recall_setting import TOKENS, add_options, append, loaded_counter, new_database
from bot.domain.conversation import Entry, Kind
from bot.recall import Recall
from storage.search import SqlArchive

CASES = Path(__file__).with_suffix(".toml")
TALK = tomllib.loads(CASES.with_name("recall_talk.toml").read_text(encoding="utf-8"))
SPEAKERS = ("Ada", "Bruno", "Chen", "Dalia")
LENGTH = 3_000  # of a thread of repetitive talk
LEAD_IN = 100  # repetitive messages before varied talk
CASES_AMID = 10  # in one copy of a real conversation, so that most of what follows a fact is real


@dataclass(frozen=True)
class Case:
    question: str
    fact: str
    corrections: list[tuple[int, str, str]]  # the messages before it, who says it, and its text


def read_cases(path):
    """By set and language."""
    return {
        name: {
            language: [
                Case(question, fact, [tuple(rest[at : at + 3]) for at in range(0, len(rest), 3)])
                for question, fact, *rest in rows
            ]
            for language, rows in languages.items()
        }
        for name, languages in tomllib.loads(path.read_text(encoding="utf-8")).items()
    }


def repetitive(language, length, chance):
    talk = TALK[language]
    return [
        chance.choice(talk["remarks"]).format(chance.choice(talk["subjects"]), n=chance.randint(2, 90))
        for _ in range(length)
    ]


def spoken(texts, chance):
    return [
        Entry(Kind.USER, text, 0, 1.7e9 + at * 900, speaker=chance.choice(SPEAKERS))
        for at, text in enumerate(texts)
    ]


def planted(cases, talk, chance, earliest=0):
    """The talk with each fact and its corrections in it, said by people who were speaking there."""
    placed = list(enumerate(talk))
    for case in cases:
        span = sum(between for between, _, _ in case.corrections)
        at = chance.randrange(earliest, max(earliest + 1, len(talk) - span))
        speaker = talk[at].speaker
        placed.append((at + 0.3, replace(talk[at], text=case.fact)))
        for between, who, text in case.corrections:
            at = min(at + between, len(talk) - 1)
            other = next(entry.speaker for entry in talk[at:] + talk if entry.speaker != speaker)
            placed.append(
                (at + 0.6, replace(talk[at], text=text, speaker=speaker if who == "same" else other))
            )
    return [entry for _, entry in sorted(placed, key=lambda pair: pair[0])]


def answered(entries, language, chance):
    talk = TALK[language]
    for entry in entries:
        yield entry
        answer = talk["answer"].format(chance.choice(talk["subjects"]))
        yield replace(entry, kind=Kind.ASSISTANT, text=answer, speaker="Longthread")


def threads(language, cases, amid, counter):
    """Each thread's kind of talk, its entries, and the cases in it."""
    chance = random.Random(language)
    entries = planted(cases, spoken(repetitive(language, LENGTH, chance), chance), chance)
    yield "repetitive", entries, cases
    yield "repetitive, with answers", list(answered(entries, language, chance)), cases
    for case in cases:
        varied = chance.sample(TALK[language]["varied"], len(TALK[language]["varied"]))
        talk = spoken(repetitive(language, LEAD_IN, chance) + varied, chance)
        entries = planted([case], talk, chance, LEAD_IN)
        yield "varied", entries, [case]
        yield "varied, with answers", list(answered(entries, language, chance)), [case]
    for path in amid if language == "en" else ():
        for sample in read_samples(path):
            talk = list(entries_of(sample["conversation"], counter).values())[:LENGTH]
            for at in range(0, len(cases), CASES_AMID):
                some = cases[at : at + CASES_AMID]
                yield path.name, planted(some, talk, chance), some


async def stored(database, sets, amid, counter):
    """For each case in each thread: its set, language and kind of talk, the conversation, and the case."""
    numbers = count()
    for name, languages in sets.items():
        for language, cases in languages.items():
            for talk, entries, held in threads(language, cases, amid, counter):
                counted = [replace(entry, tokens=counter.count(entry.text)) for entry in entries]
                conversation = await append(database, str(next(numbers)), counted)
                for case in held:
                    yield (name, language, talk), conversation, case


async def main(options, sets):
    counter, results = loaded_counter(options.tokenizer), defaultdict(list)
    async with new_database(options.database) as database:
        recall = Recall(SqlArchive(database), counter)
        async for row, conversation, case in stored(database, sets, options.amid, counter):
            found = await recall.recall(conversation, case.question, conversation.last_seq, options.tokens)
            texts = {excerpt.text for excerpt in found}
            missed = [text for text in (case.fact, case.corrections[-1][2]) if text not in texts]
            results[row].append((case.fact in texts, not missed))
            if missed and options.misses:
                print(f"Missed in {row[2]}: {missed[0]}")
    print(f"{'Set':<16}{'':<4}{'Talk':<28}{'Cases':>6}{'Fact found':>12}{'With its last correction':>26}")
    for (name, language, talk), found in results.items():
        facts, both = map(sum, zip(*found, strict=True))
        print(
            f"{name:<16}{language:<4}{talk:<28}{len(found):>6}{facts:>12}{both:>20}{both / len(found):>6.0%}"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    add_options(parser)
    parser.add_argument("--cases", type=Path, default=CASES)
    parser.add_argument("--sets", nargs="+", help="by default, all whose names do not end in `tuning`")
    parser.add_argument("--amid", type=Path, nargs="+", default=[], help="conversations in LoCoMo's form")
    parser.add_argument("--tokens", type=int, default=TOKENS)
    parser.add_argument("--misses", action="store_true", help="print what was missed")
    options = parser.parse_args()
    sets = read_cases(options.cases)
    names = options.sets or [name for name in sets if not name.endswith("tuning")]
    if not names or not sets.keys() >= set(names):
        parser.error(f"choose with --sets among: {', '.join(sets)}")
    asyncio.run(main(options, {name: sets[name] for name in names}))
