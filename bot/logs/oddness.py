"""Which of a log's templates are unusual.

Being rare is not enough: where names and paths vary, most lines are the only ones of their kind. A word is
odd if it stands where rare words seldom do.
"""

import math
import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise, zip_longest

from bot.logs.templates import EDGE, Group

_RARE_WORD = 3  # lines
_TROUBLE = re.compile("err|fail|fatal|panic|exception|denied|refused|warn|错|败|异|警")
_TROUBLE_BONUS = math.log(2)  # decides only between lines that are about equally odd


def oddest_first(groups: Sequence[Group]) -> list[Group]:
    """Odd words and odd values take turns, so that many of one kind cannot crowd out the other."""
    by_words = _by_words([group for group in groups if not group.rarity])
    by_values = sorted((group for group in groups if group.rarity), key=lambda g: len(g.rows) / g.rarity)
    return [
        group for turn in zip_longest(by_words[::2], by_values, by_words[1::2]) for group in turn if group
    ]


def _by_words(groups: Sequence[Group]) -> list[Group]:
    """Each group that is odd for the same reason as an earlier one counts for less."""
    pairs, words = Counter[tuple[str, str]](), Counter[str]()
    for group in groups:
        for pair in _pairs(group):
            pairs[pair] += len(group.rows)
        for word in set(group.words):
            words[word] += len(group.rows)
    surprise = _pair_surprises(pairs)
    novelties = [sum(words[word] <= _RARE_WORD for word in set(group.words)) for group in groups]
    novelty_surprise = _novelty_surprises(groups, novelties)
    # A short line, such as "Killed", has few rare words, but nothing else.
    all_new = [
        novelty >= len(set(g.words) - {"#", "*"}) for g, novelty in zip(groups, novelties, strict=True)
    ]
    all_new_surprise = _novelty_surprises(groups, all_new)

    scored = []
    for group, novelty, is_new in zip(groups, novelties, all_new, strict=True):
        reason = max(_pairs(group), key=surprise.__getitem__)
        score = surprise[reason] + novelty_surprise[novelty] - math.log(len(group.rows)) / 4
        score += all_new_surprise[is_new]
        score += _TROUBLE_BONUS * bool(_TROUBLE.search(" ".join(group.words).lower()))
        scored.append((score, reason, group))
    turns, ranked = Counter[tuple[str, str]](), []
    for score, reason, group in sorted(scored, key=lambda each: -each[0]):
        turns[reason] += 1
        ranked.append((score - math.log(turns[reason]), group))
    return [group for _, group in sorted(ranked, key=lambda each: -each[0])]


def _pairs(group: Group) -> Iterable[tuple[str, str]]:
    return pairwise((EDGE, *group.words, EDGE))


def _pair_surprises(pairs: Counter[tuple[str, str]]) -> dict[tuple[str, str], float]:
    """How seldom either word of each pair has a neighbour as rare as the other, as a logarithm."""
    surprises = dict.fromkeys(pairs, 0.0)
    for side in (0, 1):
        by_word = defaultdict(list)
        for pair in pairs:
            by_word[pair[side]].append(pair)
        for shared in (each for each in by_word.values() if len(each) > 1):
            counts = sorted(pairs[pair] for pair in shared)
            sums = list(accumulate(counts))
            for pair in shared:
                as_rare = sums[bisect_right(counts, pairs[pair] * 2) - 1]
                surprises[pair] = max(surprises[pair], math.log(sums[-1] / as_rare))
    return surprises


def _novelty_surprises(groups: Sequence[Group], novelties: Sequence[int]) -> dict[int, float]:
    """How seldom a line has at least so many rare words, as a logarithm."""
    lines = Counter[int]()
    for group, novelty in zip(groups, novelties, strict=True):
        lines[novelty] += len(group.rows)
    descending, total = sorted(lines, reverse=True), lines.total()
    at_least = accumulate(lines[novelty] for novelty in descending)
    return {novelty: math.log(total / count) for novelty, count in zip(descending, at_least, strict=True)}
