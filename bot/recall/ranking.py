"""Scoring passages for a question. A score is the logarithm of the odds that a passage holds the answer.

So signs add up, and each weight says how much likelier one makes it: 0.7 twice, 2.3 ten times.
"""

import math
from collections import defaultdict
from collections.abc import Mapping
from functools import cache
from typing import TYPE_CHECKING

from bot.domain.excerpts import Excerpt
from bot.ports.search import STRIDE, Position
from bot.recall.fact_signals import substance
from bot.recall.lookup import Matches
from bot.recall.question import Question
from bot.recall.terms import BY_PEOPLE, terms

if TYPE_CHECKING:
    from bot.recall.vectors import Similarities

_WORDS = 7.0  # for the passage that covers the question best
_WORDS_BESIDE_SEMANTIC = 4.5
_SEMANTIC_OWN, _SEMANTIC_NEARBY = 0.27, 0.73  # for each standard deviation of similarity
_SPEAKER = 2.4
_DATE = 5.2  # on the very day
_NEAR_DATE = 3.6
_ANSWERS = 0.5  # it follows a question

# A term counts in part for the passages around it, since people do not repeat what the talk is about.
_LENT_TO_ENTRIES = {1: 0.7, 2: 0.6, 3: 0.3, 4: 0.35, 5: 0.2, 6: 0.2, -1: 0.5, -2: 0.35, -3: 0.25, -4: 0.25}
_LENT_TO_PARTS = {1: 0.6, -1: 0.5, STRIDE + 1: 0.6}  # the last is how a long answer goes on
# Least first, as (share, distance, whether that is counted from the start of the lender's entry).
_LENT = sorted(
    [(share, distance * STRIDE, True) for distance, share in _LENT_TO_ENTRIES.items()]
    + [(share, distance, distance > STRIDE) for distance, share in _LENT_TO_PARTS.items()]
)
_LENDERS = 80
_FULL_COVER = 3.0  # the least weight that counts as a full match: one word in a twentieth of all passages

_NAMED_HIT = 1.5  # the factor for a named speaker, where words alone rank
_SAFE = 3  # so many of the best matches come first, whatever their length and their other signs
_OVERHEAD_BYTES = 80  # for its label, and so that a mere "ok" is not the best bargain

Scores = dict[Position, float]


class Ranking:
    def __init__(self, matches: Matches) -> None:
        self._matches = matches
        self._named = set[Position]().union(*matches.speakers.values())
        self._own: Scores = defaultdict(float)  # the weight of the terms in each passage itself
        for match in matches.terms:
            for position in match.positions:
                self._own[position] += match.weight
        self.hits = self._hits()

    def scores(self, similarities: "Similarities | None") -> Scores:
        """Score every passage that matches by its words or by its meaning."""
        cover = self._cover()
        factor = _WORDS / max(_FULL_COVER, max(cover.values(), default=0))
        scores = {position: weight * factor for position, weight in cover.items()}
        if similarities:
            for position, own, nearby in similarities.of(scores):
                words = scores.get(position, 0) * _WORDS_BESIDE_SEMANTIC / _WORDS
                scores[position] = words + _SEMANTIC_OWN * own + _SEMANTIC_NEARBY * nearby
        return scores

    def shortlist(self, scores: Scores) -> list[Position]:
        """The passages most worth reading, best first, by what is known without their text."""
        hoped = defaultdict(float, scores)
        for position in self._matches.dated:
            hoped[position] += _NEAR_DATE
        for position in self._named:
            hoped[position] += _SPEAKER
        hoped.update(dict.fromkeys(self.hits[:_SAFE], math.inf))
        return _best_first(hoped)

    def by_worth(
        self, found: Mapping[Position, Excerpt], scores: Scores, question: Question
    ) -> list[Excerpt]:
        """Order passages by their odds for each byte, which makes the most of a budget."""
        people = {excerpt.speaker for excerpt in found.values() if excerpt.kind in BY_PEOPLE}
        named = {name for name in people if not self._matches.speakers.keys().isdisjoint(terms(name))}
        closeness = question.period and cache(question.period.closeness)
        worth: Scores = {}
        for position, excerpt in found.items():
            score = scores.get(position, 0) + substance(excerpt.text, question.asks_when)
            if excerpt.speaker in named:
                score += _SPEAKER
            if closeness:
                score += _DATE * closeness(excerpt.day(question.zone))
            if (previous := found.get(position - STRIDE)) and "?" in previous.text:
                score += _ANSWERS
            worth[position] = score - math.log(len(excerpt.text.encode()) + _OVERHEAD_BYTES)
        order = dict.fromkeys(self.hits[:_SAFE] + _best_first(worth))
        return [found[position] for position in order if position in found]

    def _hits(self) -> list[Position]:
        """The passages that have a keyword themselves, best first."""
        hits = set[Position]().union(*(match.positions for match in self._matches.terms if match.is_keyword))
        return _best_first({at: self._own[at] * (_NAMED_HIT if at in self._named else 1) for at in hits})

    def _cover(self) -> Scores:
        """The weight of the terms in and around each passage. A term counts once, where it is nearest.

        Some of the positions around may not exist. Reading tells.
        """
        best = set(self.hits[:_LENDERS])
        cover = defaultdict(float, self._own)
        for match in self._matches.terms:
            lenders = match.positions & best
            starts = [lender - lender % STRIDE for lender in lenders]
            shares = {
                origin + distance: share
                for share, distance, from_start in _LENT
                for origin in (starts if from_start else lenders)
                if from_start or origin % STRIDE + distance >= 0
            }
            for position in shares.keys() - match.positions:
                cover[position] += match.weight * shares[position]
        return cover


def _best_first(scores: Scores) -> list[Position]:
    """Of equals, the newest."""
    return sorted(sorted(scores, reverse=True), key=scores.__getitem__, reverse=True)
