"""Fit the ranking's weights, with cross-validation by conversation, and show what each signal is worth.

    python -m benchmarks.recall_fit LOCOMO.json QMSUM.json.gz [--meaning] [--cache FILE]

The files are in LoCoMo's form, and each counts the same. The product finds each question's candidates and
their signals. The weights are those under which a softmax over the candidates best predicts the evidence.
Copy the printed tables into bot/recall/weights.py. With --meaning, only the table of that name is fitted.

The figures here fill the budget from counted lines, without corrections, so they are near those of
recall_evidence and not the same. The candidates depend a little on the present weights.
"""

import argparse
import asyncio
import pickle
from contextlib import AsyncExitStack
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from benchmarks.recall_data import labelled, read_samples
from benchmarks.recall_embeddings import MODEL, served
from benchmarks.recall_setting import TOKENS, add_options, append, loaded_counter, new_database
from bot.ports.search import STRIDE
from bot.recall import Recall
from bot.recall.quoting import quote
from bot.recall.ranking import OVERHEAD_BYTES, SAFE
from bot.recall.weights import WEIGHTS
from storage.search import SqlArchive

COLUMNS = [(table, name) for table, weights in WEIGHTS.items() for name in weights]
WIDER = 2  # more candidates than the product weighs, so that other weights could choose others
RIDGE = 1e-3
STEPS = 12


@dataclass
class Case:
    """A question. Each array has a row for each candidate."""

    data: str
    conversation: str
    signals: np.ndarray  # a column for each of COLUMNS
    evidence: np.ndarray  # its share of the question's evidence
    handicap: np.ndarray  # what the product takes from its score: for its length, unless it is a best match
    tokens: np.ndarray
    days: np.ndarray


async def extract(options):
    counter, cases = loaded_counter(options.tokenizer), []
    async with AsyncExitStack() as stack:
        database = await stack.enter_async_context(new_database(options.database))
        embedder = await stack.enter_async_context(served()) if options.meaning else None
        recall = Recall(SqlArchive(database), counter, embedder, MODEL)
        for path in options.data:
            for number, sample in enumerate(read_samples(path)):
                entries, questions = labelled(sample, counter)
                name = f"{path.name} {number}"
                conversation = await append(database, name, entries)
                await recall.prepare(conversation)
                for asked in questions:
                    weighed = await recall.candidates(
                        conversation, recall.read(asked.text), conversation.last_seq, int(TOKENS * WIDER)
                    )
                    if weighed and weighed.found:
                        cases.append(Case(path.name, name, *arrays(weighed, asked.evidence, counter)))
    return cases


def arrays(weighed, evidence, counter):
    ranking, found = weighed.ranking, weighed.found
    signals, safe = ranking.signals(found), ranking.hits[:SAFE]
    columns = [signals.get(name, {}) if table in ranking.tables else {} for table, name in COLUMNS]
    days, lines = zip(*(quote([excerpt]).split("\n", 1) for excerpt in found.values()), strict=True)
    return (
        np.array([[column.get(at, 0) for column in columns] for at in found], np.float32),
        np.array([(at % STRIDE == 0 and at // STRIDE in evidence) / len(evidence) for at in found]),
        np.array([np.log(len(found[at].text.encode()) + OVERHEAD_BYTES) - 99 * (at in safe) for at in found]),
        np.array([counter.count(f"{line}\n") for line in lines]),
        np.unique(days, return_inverse=True)[1],
    )


def fit(cases, start, free):
    """Newton's method on the likelihood of the evidence. Only the weights marked `free` change."""
    sizes = [len(case.evidence) for case in cases]
    starts, owner = np.cumsum(sizes) - sizes, np.repeat(np.arange(len(cases)), sizes)
    _, data, counts = np.unique([case.data for case in cases], return_inverse=True, return_counts=True)
    signals = np.concatenate([case.signals for case in cases])
    evidence = np.concatenate([case.evidence for case in cases]) / (counts[data] * len(counts))[owner]
    fixed, signals = signals[:, ~free] @ start[~free], signals[:, free]
    mass, wanted, weights = np.add.reduceat(evidence, starts), evidence @ signals, start.copy()
    for _ in range(STEPS):
        odds = np.exp(fixed + signals @ weights[free].astype(np.float32))
        shares = signals * (odds / np.add.reduceat(odds, starts)[owner])[:, None].astype(np.float32)
        means = np.add.reduceat(shares, starts)
        curvature = (shares * mass[owner, None].astype(np.float32)).T @ signals - (means.T * mass) @ means
        slope = wanted - mass @ means - RIDGE * weights[free]
        step = np.linalg.solve(curvature + RIDGE * np.eye(free.sum()), slope)
        weights[free] += step / max(1, np.abs(step).max())  # a whole step from far away overshoots
        if np.abs(step).max() < 0.05:
            break
    return weights


def evidence_found(case, weights):
    order = np.argsort(case.handicap - case.signals @ weights, kind="stable")
    costs = case.tokens[order]
    costs[np.unique(case.days[order], return_index=True)[1]] += 8  # the line that gives a day
    return case.evidence[order][np.cumsum(costs) <= TOKENS].sum()


def cross_validated(cases, start, free):
    """By file, the evidence found in each conversation with weights that were fitted on the others."""
    found = {case.data: [] for case in cases}
    for held_out in dict.fromkeys(case.conversation for case in cases):
        weights = fit([case for case in cases if case.conversation != held_out], start, free)
        for case in cases:
            if case.conversation == held_out:
                found[case.data].append(evidence_found(case, weights))
    return {data: 100 * np.mean(shares) for data, shares in found.items()}


def report(cases, meaning):
    free = np.array([(table == "meaning") == meaning for table, _ in COLUMNS])
    weights = fit(cases, np.array([WEIGHTS[table][name] for table, name in COLUMNS], float), free)
    for table in WEIGHTS:
        fitted = {n: round(float(w), 2) for (t, n), w in zip(COLUMNS, weights, strict=True) if t == table}
        print(f"{table}: {fitted}")
    whole = cross_validated(cases, weights, free)
    print(f"\n{'Cross-validated':<36}", *(f"{data:>20}" for data in whole))
    print(f"{'all signals':<36}", *(f"{share:>19.1f}%" for share in whole.values()), flush=True)
    for column in np.flatnonzero(free):
        kept = np.arange(len(COLUMNS)) != column
        without = cross_validated(cases, weights * kept, free & kept)
        changes = (f"{without[data] - whole[data]:>+20.1f}" for data in whole)
        print(f"{'without ' + ': '.join(COLUMNS[column]):<36}", *changes, flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, nargs="+")
    add_options(parser)
    parser.add_argument("--meaning", action="store_true", help=f"also serve {MODEL} on loopback, and use it")
    parser.add_argument("--cache", type=Path, help="keeps the signals; delete it when they change")
    options = parser.parse_args()
    if options.cache and options.cache.exists():
        cases = pickle.loads(options.cache.read_bytes())
    else:
        cases = asyncio.run(extract(options))
        if options.cache:
            options.cache.write_bytes(pickle.dumps(cases))
    if len({case.conversation for case in cases}) < 2:
        parser.error("cross-validation needs at least two conversations")
    report(cases, options.meaning)
