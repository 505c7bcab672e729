"""Scoring passages for a question. A score is the logarithm of the odds that a passage holds the answer.

So signs add up, and each weight says how much likelier one makes it: 0.7 twice, 2.3 ten times.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping
from heapq import nlargest
from typing import TYPE_CHECKING

from bot.archive import STRIDE, Excerpt, Position
from bot.recall.cues import substance
from bot.recall.lookup import Matches
from bot.recall.question import Question
from bot.recall.terms import BY_PEOPLE, terms

if TYPE_CHECKING:
    from bot.recall.vectors import Likeness

_WORDS = 7.0  # for the passage that covers the question best
_WORDS_BESIDE_MEANING = 4.5
_MEANING_OWN, _MEANING_NEARBY = 0.27, 0.73  # for each standard deviation of likeness
_SPEAKER = 2.4
_DATE = 5.2
_ANSWERS = 0.5  # it follows a question

# A term counts in part for the messages around it, since people do not repeat what the talk is about.
_LENT = {1: 0.7, 2: 0.6, 3: 0.3, 4: 0.35, 5: 0.2, 6: 0.2, -1: 0.5, -2: 0.35, -3: 0.25, -4: 0.25}
_LENT_WITHIN = {1: 0.6, -1: 0.5}  # to the passages of the same entry
_LENDERS = 150
_FULL_COVER = 3.0  # the least weight that counts as a full match: one word in a twentieth of all passages

_SAFE = 3  # so many of the best matches come first, whatever their length and their other signs
_OVERHEAD_BYTES = 80  # for its label, and so that a mere "ok" is not the best bargain

Scores = dict[Position, float]


def best_hits(matches: Matches, limit: int) -> list[Position]:
    """Passages that have a word themselves; a named speaker's count for more, and of equals the newest."""
    weights = _own_weights(matches)
    hits = set[Position]().union(*(match.positions for match in matches.terms if match.telling))
    named = set[Position]().union(*matches.speakers.values())
    return nlargest(limit, hits, key=lambda at: (weights[at] * (1.5 if at in named else 1), at))


def relevance(matches: Matches, likeness: "Likeness | None") -> Scores:
    """By words and meaning, for every passage that has some."""
    cover = _cover(matches)
    full = max([_FULL_COVER, *cover.values()])
    scores = {position: _WORDS * weight / full for position, weight in cover.items()}
    if likeness:
        for position, own, nearby in likeness.of(scores):
            words = scores.get(position, 0) * _WORDS_BESIDE_MEANING / _WORDS
            scores[position] = words + _MEANING_OWN * own + _MEANING_NEARBY * nearby
    return scores


def shortlist(scores: Scores, matches: Matches) -> list[Position]:
    """In the order in which they are worth reading, by what is known without their text."""
    hoped = defaultdict(float, scores)
    for position in matches.dated:
        hoped[position] += _DATE * 0.7
    for position in set[Position]().union(*matches.speakers.values()):
        hoped[position] += _SPEAKER
    hoped.update(dict.fromkeys(best_hits(matches, _SAFE), math.inf))
    return sorted(sorted(hoped, reverse=True), key=hoped.__getitem__, reverse=True)


def by_worth(
    found: Mapping[Position, Excerpt], scores: Scores, matches: Matches, question: Question
) -> list[Excerpt]:
    """By odds for each byte, which makes the most of a budget."""
    people = {excerpt.speaker for excerpt in found.values() if excerpt.kind in BY_PEOPLE}
    named = {name for name in people if not matches.speakers.keys().isdisjoint(terms(name))}

    def worth(position: Position) -> tuple[float, Position]:
        excerpt = found[position]
        score = scores.get(position, 0) + substance(excerpt.text, question.asks_when)
        if excerpt.speaker in named:
            score += _SPEAKER
        if question.period:
            score += _DATE * question.period.closeness(excerpt.day)
        if (previous := found.get(position - STRIDE)) and "?" in previous.text:
            score += _ANSWERS
        return score - math.log(len(excerpt.text.encode()) + _OVERHEAD_BYTES), position

    safe = [position for position in best_hits(matches, _SAFE) if position in found]
    return [found[position] for position in dict.fromkeys(safe + sorted(found, key=worth, reverse=True))]


def _own_weights(matches: Matches) -> Scores:
    weights: Scores = defaultdict(float)
    for match in matches.terms:
        for position in match.positions:
            weights[position] += match.weight
    return weights


def _cover(matches: Matches) -> Scores:
    """For each passage, the weight of the terms in and around it. A term counts once, where it is nearest."""
    own = _own_weights(matches)
    lenders = set(nlargest(_LENDERS, own, key=lambda position: (own[position], position)))
    cover = defaultdict(float, own)
    for match in matches.terms:
        shares: Scores = {}
        for lender in match.positions & lenders:
            for position, share in _around(lender):
                if share > shares.get(position, 0):
                    shares[position] = share
        for position in shares.keys() - match.positions:
            cover[position] += match.weight * shares[position]
    return cover


def _around(position: Position) -> Iterator[tuple[Position, float]]:
    """Some of these may not exist. Reading tells."""
    part = position % STRIDE
    for distance, share in _LENT.items():
        yield position - part + distance * STRIDE, share
    yield position - part + STRIDE + 1, _LENT[2]  # a long answer goes on
    for distance, share in _LENT_WITHIN.items():
        if part + distance >= 0:
            yield position + distance, share
