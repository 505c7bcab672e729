"""Scoring passages for a question: each signal's value, times its weight."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cache, cached_property
from typing import TYPE_CHECKING

from bot.domain.excerpts import Excerpt
from bot.ports.search import STRIDE, Position
from bot.recall.corrections import Correction
from bot.recall.coverage import BLOCK, Scores, nearby, stretches
from bot.recall.lookup import Matches
from bot.recall.question import Question
from bot.recall.terms import BY_PEOPLE, terms
from bot.recall.weights import WEIGHTS

if TYPE_CHECKING:
    from bot.recall.vectors import Similarities

SAFE = 3  # so many of the best matches come first, whatever their length and their other signals
OVERHEAD_BYTES = 60  # for its label, and so that a short line is not always the best bargain
_LENDERS = 80
_NAMED_HIT = 1.5  # the factor for a named speaker, where words alone rank
_NEAR_DATE = 0.7  # what is hoped of a passage from around the period, until its day is read
# A discussion goes on after its subject was last named. By distance in blocks, the share that is left.
_GOES_ON = {1: 0.6, 2: 0.45, 3: 0.3, 4: 0.2}
_DISCUSSED_BLOCKS = 30
_FACTS, _MOST_FACTS = 8, 48
_FACT_SHARE = 0.5  # of the best match's weight
_FOR_OWN_WORDS = 4.0
# Added to a correction's score. A question that names a speaker or a date is less about how things stand now.
_FOR_CORRECTION, _FOR_CORRECTION_IF_NAMED = 1.0, -1.0
_FIRST, _JUST_BEFORE = 1_000, 0.001
_ALIKE = 3.0  # standard deviations
_FILLER_BYTES = 24
_DIGIT = re.compile(r"\d")

Signals = dict[str, Scores]  # by name. Where a position is missing, the value is 0.


def best_hits(matches: Matches, limit: int | None = None) -> list[Position]:
    """The passages that have a keyword themselves, best first."""
    hits = set[Position]().union(*(match.positions for match in matches.terms if match.is_keyword))
    own = matches.own
    scores = {position: own[position] for position in hits}
    for position in hits & matches.named:
        scores[position] *= _NAMED_HIT
    return _best_first(scores, limit)


class Ranking:
    def __init__(self, question: Question, matches: Matches, similarities: "Similarities | None") -> None:
        self.question = question
        self.matches = matches
        self.hits = best_hits(matches, _LENDERS)
        self.tables = ["always", "meaning"] if similarities else ["always"]
        self._weights: dict[str, float] = defaultdict(float)
        for table in self.tables:
            for name, weight in WEIGHTS[table].items():
                self._weights[name] += weight
        self._similarities = similarities

    def shortlist(self, limit: int) -> list[Position]:
        """The passages most worth reading, best first, by what is known without their text."""
        hoped = self._scores(
            self._unread
            | {
                "speaker": dict.fromkeys(self.matches.named, 1.0),
                "date": dict.fromkeys(self.matches.dated, _NEAR_DATE),
            }
        )
        hoped.update(dict.fromkeys(self.hits[:SAFE], math.inf))
        return _best_first(hoped, limit)

    def signals(self, found: Mapping[Position, Excerpt]) -> Signals:
        """All that speaks for or against these passages."""
        question, matches = self.question, self.matches
        signals = {
            name: {position: values[position] for position in found.keys() & values.keys()}
            for name, values in self._unread.items()
        }
        people = {excerpt.speaker for excerpt in found.values() if excerpt.kind in BY_PEOPLE}
        named = {name for name in people if not matches.speakers.keys().isdisjoint(terms(name))}
        signals["speaker"] = {at: 1.0 for at, excerpt in found.items() if excerpt.speaker in named}
        present = {position // BLOCK for position in (*matches.named, *signals["speaker"])}
        signals["speaker_nearby"] = {at: 1.0 for at in found if at // BLOCK in present}
        if question.period:
            closeness = cache(question.period.closeness)
            signals["date"] = {at: closeness(excerpt.day(question.zone)) for at, excerpt in found.items()}
        asking = (at for at, excerpt in found.items() if "?" in excerpt.text or "？" in excerpt.text)
        signals["answer"] = answers = {at + STRIDE: 1.0 for at in asking}
        short = {at for at, excerpt in found.items() if _is_filler(excerpt.text)}
        signals["filler"] = {
            at: 1.0 for at in short - self._alike if at not in answers and at not in matches.own
        }
        return signals

    def scores(self, found: Mapping[Position, Excerpt]) -> Scores:
        scores = self._scores(self.signals(found))
        return {position: scores[position] for position in found}

    def facts(self, scores: Scores) -> Scores:
        """The passages that match about as well as the best, by their own words or by their meaning.

        They are scored as the one that states the fact, and not as the talk around it.
        """
        own = self.matches.own
        best = own[self.hits[0]] if self.hits else math.inf
        facts = {
            at: score + _FOR_OWN_WORDS * own.get(at, 0) / best
            for at, score in scores.items()
            if own.get(at, 0) >= _FACT_SHARE * best or at in self._alike
        }
        ranked = _best_first(facts, _MOST_FACTS)
        # Any of those that match just as well as the best may be the one that is meant.
        kept = ranked[:_FACTS] + [at for at in ranked[_FACTS:] if own.get(at, 0) >= best]
        return {at: facts[at] for at in kept}

    def in_order(
        self, found: Mapping[Position, Excerpt], scores: Scores, corrections: Iterable[Correction]
    ) -> list[Excerpt]:
        """Passages and corrections by their odds for each byte, which makes the most of a budget."""
        worth = {at: _worth(score, found[at]) for at, score in scores.items()}
        worth |= {at: _FIRST - place for place, at in enumerate(self.hits[:SAFE]) if at in worth}
        is_named = self.matches.speakers or self.question.period
        best = max(scores.values(), default=0)
        if_certain = best + (_FOR_CORRECTION_IF_NAMED if is_named else _FOR_CORRECTION)
        excerpts = dict(found)
        positions = {(found[at].seq, found[at].offset): at for at in scores}
        for correction in corrections:
            at = correction.excerpt.seq * STRIDE
            fact = positions.get((correction.fact.seq, correction.fact.offset), correction.fact.seq * STRIDE)
            own = _worth(if_certain + math.log(correction.chance), correction.excerpt)
            worth[fact] = max(worth[fact], own + _JUST_BEFORE)
            if correction.is_sure:  # so that a small budget never holds the stale line alone
                own = worth[fact] + _JUST_BEFORE
            worth[at], excerpts[at] = max(own, worth.get(at, own)), correction.excerpt
        return [excerpts[at] for at in _best_first(worth)]

    @cached_property
    def _alike(self) -> set[Position]:
        """The passages that match by their meaning."""
        return {at for at, similar in self._unread.get("similar", {}).items() if similar >= _ALIKE}

    @cached_property
    def _unread(self) -> Signals:
        """The signals that need no text, for every passage that matches by its words or its meaning."""
        signals = {"words": nearby(self.matches.terms, self.matches.own, set(self.hits))}
        blocks = stretches(self.matches, self.hits)
        wanted = signals["words"].keys() | self.matches.named | self.matches.dated
        if self.question.asks_for_discussion:
            blocks = _prolonged(blocks)
            for block in _best_first(blocks, _DISCUSSED_BLOCKS):
                wanted.update(range(block * BLOCK, (block + 1) * BLOCK, STRIDE))
        if self._similarities:
            signals["similar"], signals["similar_nearby"] = self._similarities.of(wanted)
            wanted.update(signals["similar"])
        signals["stretch"] = {at: blocks[at // BLOCK] for at in wanted if at // BLOCK in blocks}
        return signals

    def _scores(self, signals: Signals) -> Scores:
        scores: Scores = defaultdict(float)
        for name, values in signals.items():
            weight = self._weights[name]
            for position, value in values.items():
                scores[position] += weight * value
        return scores


def _worth(score: float, excerpt: Excerpt) -> float:
    return score - math.log(len(excerpt.text.encode()) + OVERHEAD_BYTES)


def _is_filler(text: str) -> bool:
    """Such as "Yeah, okay."."""
    return len(text.encode()) < _FILLER_BYTES and not _DIGIT.search(text)


def _prolonged(blocks: dict[int, float]) -> dict[int, float]:
    prolonged = dict(blocks)
    for distance, share in _GOES_ON.items():
        for block, score in blocks.items():
            if score * share > prolonged.get(block + distance, 0):
                prolonged[block + distance] = score * share
    return prolonged


def _best_first(scores: Scores, limit: int | None = None) -> list[Position]:
    """Of equals, the newest."""
    if limit and len(scores) > limit:  # bare scores are much quicker to sort
        least = sorted(scores.values())[-limit]
        scores = {at: score for at, score in scores.items() if score >= least}
    return sorted(sorted(scores, reverse=True), key=scores.__getitem__, reverse=True)[:limit]
