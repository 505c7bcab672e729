"""Fit the weights that tell a correction from other talk, and show what each signal is worth.

    python -m benchmarks.recall_fit_corrections LOCOMO.json QMSUM.json.gz

The `tuning` cases are placed in talk as recall_corrections places them, and a logistic regression tells each
correction from the other messages after its fact. Copy the printed table into bot/recall/weights.py.
The figure is how often the correction is among the likeliest messages that fit in a small budget, as the
mean over four budgets, and cross-validated by case.
"""

import argparse
import random
from collections import Counter
from pathlib import Path

import numpy as np

from adapters.llm.tokenizer import Tokenizer
from benchmarks.recall_corrections import CASES, read_cases, threads
from bot.domain.conversation import Kind
from bot.domain.excerpts import Excerpt
from bot.recall.remarks import REACH, Remark, Talk

BUDGETS = (100, 200, 400, 800)  # bytes
FOLDS = 5
RIDGE = 8.0  # strong, since one author wrote the cases and others will write differently
STEPS = 9


def windows(cases, amid):
    """For each placing of a case: its talk, its fold, and each later message's signals, size and label."""
    for language, listed in cases:
        for kind, entries, held in threads(language, listed, amid, Tokenizer("estimate")):
            said = [entry for entry in entries if entry.kind is Kind.USER]
            places = {entry.text: at for at, entry in enumerate(said)}
            for case in held:
                at, corrections = places[case.fact], [text for *_, text in case.corrections]
                later = sorted({*range(at + 1, min(at + REACH + 1, len(said))), places[corrections[0]]})
                talk, fact = Talk(excerpt(said, seq) for seq in later), Remark(excerpt(said, at))
                yield (
                    kind.removesuffix(", with answers"),
                    random.Random(case.fact).randrange(FOLDS),
                    [
                        talk.own_signals(each) | talk.pair_signals(fact, each, each.excerpt.seq - at)
                        for each in talk.remarks
                    ],
                    np.array([len(said[seq].text.encode()) + 10 for seq in later]),
                    np.array([said[seq].text in corrections for seq in later]),
                )


def excerpt(said, seq):
    return Excerpt(seq, 0, Kind.USER, said[seq].speaker, "", "", 0, said[seq].text)


def fit(signals, labels, shares):
    """Newton's method. The first column is the constant, which is not held back."""
    weights, ridge = np.zeros(signals.shape[1]), np.diag([0] + [RIDGE] * (signals.shape[1] - 1))
    weights[0] = np.log(labels.mean())
    for _ in range(STEPS):
        chances = 1 / (1 + np.exp(-signals @ weights))
        curvature = (signals.T * (shares * chances * (1 - chances))) @ signals + ridge
        step = np.linalg.solve(curvature, (shares * (labels - chances)) @ signals - ridge @ weights)
        weights += step / max(1, np.abs(step).max())
    return weights


def report(placed, without):
    kinds, folds, rows, sizes, labels = zip(*placed, strict=True)
    names, counts = [name for name in rows[0][0] if name not in without], Counter(kinds)
    lengths = [len(each) for each in rows]
    signals = np.array([[row[name] for name in names] for each in rows for row in each], float)
    label, fold = np.concatenate(labels), np.repeat(folds, lengths)
    shares = np.repeat([min(counts.values()) / counts[kind] for kind in kinds], lengths)  # each kind the same

    def cross_validated(columns):
        scores, found = np.zeros(len(label)), dict.fromkeys(counts, 0)
        for held_out in range(FOLDS):
            rest = fold != held_out
            scores[~rest] = columns[~rest] @ fit(columns[rest], label[rest], shares[rest])
        for kind, score, size, right in zip(
            kinds, np.split(scores, np.cumsum(lengths)[:-1]), sizes, labels, strict=True
        ):
            order = np.argsort(-score)
            needed = np.cumsum(size[order])[right[order]][0]
            found[kind] += 100 / counts[kind] * np.mean(needed <= np.array(BUDGETS))
        return np.array(list(found.values()))

    print({name: round(float(w), 2) for name, w in zip(names, fit(signals, label, shares), strict=True)})
    whole = cross_validated(signals)
    print(f"\n{'Cross-validated':<24}", *(f"{kind:>18}" for kind in counts))
    print(f"{'all signals':<24}", *(f"{share:>17.1f}%" for share in whole))
    for column, name in enumerate(names[1:], 1):
        changes = cross_validated(np.delete(signals, column, axis=1)) - whole
        print(f"{'without ' + name:<24}", *(f"{change:>+18.1f}" for change in changes))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("amid", type=Path, nargs="+", help="conversations in LoCoMo's form")
    parser.add_argument("--without", nargs="+", default=[], help="signals to leave out")
    options = parser.parse_args()
    tuning = [each for name, sets in read_cases(CASES).items() if "tuning" in name for each in sets.items()]
    report(list(windows(tuning, options.amid)), options.without)
