"""Finding what later changed a fact, so that the two are quoted together.

A correction seldom has the question's words. It is known by a cue, and by standing soon after the fact or
sharing a rare word with it. Quoting a message that corrects nothing only costs tokens, so doubt favours it.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from bot.domain.excerpts import Excerpt
from bot.ports.search import STRIDE, Archive, IndexState, Query, SearchRange
from bot.recall.cues import Cue, cue_in, kinds_of_value
from bot.recall.question import Question
from bot.recall.terms import whole_terms

MAIN_FACTS = 8
_MOST_FACTS, _SHORT_REACH = 48, 15  # those after the main ones get only a retraction, and only from nearby
_REACH = 60  # entries after a fact, in which a correction needs no word of it
_FACTS_FOLLOWED, _TERMS_FOLLOWED = 3, 8  # whose words are looked for in all that came later
_MENTIONS = 6  # the newest of each of those words. One that has fewer is rare.

_FOR_CUE = {Cue.CHANGE: 1.0, Cue.RETRACTION: 3.0}
_SAME_SPEAKER, _SAME_KIND_OF_VALUE, _SHARED_WORD, _RARE_WORD = 0.7, 0.7, 0.5, 1.5
_ASKS = -1.0
_FOR_EACH_ENTRY, _FOR_EACH_BYTE, _FOR_EACH_PLACE = -1 / _REACH, -1 / 200, -0.1
_LEAST, _SURE = 0.3, 2.0
_MOST_CORRECTIONS = 8
_BYTES_PER_TOKEN_OF_BUDGET = 0.5  # so corrections take about an eighth of it


@dataclass
class _Said:
    excerpt: Excerpt

    @cached_property
    def terms(self) -> set[str]:
        return whole_terms(self.excerpt.text)

    @cached_property
    def values(self) -> set[str]:
        return kinds_of_value(self.excerpt.text)


@dataclass(frozen=True)
class Correction:
    fact: Excerpt
    excerpt: Excerpt
    score: float
    is_sure: bool


async def find_corrections(
    archive: Archive, index: IndexState, search_range: SearchRange, facts: Sequence[Excerpt], asked: Question
) -> list[Correction]:
    """The later messages that may change these facts, which are given best first. Likeliest first."""
    if not facts:
        return []
    facts = facts[:_MOST_FACTS]
    stated = [_Said(fact) for fact in facts]
    first = min(fact.seq for fact in facts)
    followed = _followed_terms(stated[:_FACTS_FOLLOWED], asked)
    mentions = await archive.find(index, search_range, [Query((term,)) for term in followed], _MENTIONS)
    rare = {term for term, found in zip(followed, mentions, strict=True) if len(found) < _MENTIONS}
    seqs = {position // STRIDE for found in mentions for position in found}
    for place, fact in enumerate(facts):
        reach = _REACH if place < _FACTS_FOLLOWED else _REACH // 2 if place < MAIN_FACTS else _SHORT_REACH
        seqs.update(range(fact.seq + 1, fact.seq + reach + 1))
    later = sorted(seq for seq in seqs if seq > first)

    corrections = []
    for excerpt in await archive.remarks(index, search_range, later):
        if cue := cue_in(excerpt.text):
            best = max(
                _pairings(stated, _Said(excerpt), cue, rare), key=lambda pair: pair.score, default=None
            )
            if best and best.score >= _LEAST:
                corrections.append(best)
    return sorted(corrections, key=lambda each: (-each.score, -each.excerpt.seq))[:_MOST_CORRECTIONS]


def with_corrections(
    ranked: Sequence[Excerpt], corrections: Sequence[Correction], tokens: int
) -> list[Excerpt]:
    """Put each correction after its fact. A sure one goes before it, so that the fact never fits alone."""
    places = {excerpt: float(place) for place, excerpt in enumerate(ranked)}
    room = tokens * _BYTES_PER_TOKEN_OF_BUDGET
    for correction in corrections:
        place = ranked.index(correction.fact) + (-0.5 if correction.is_sure else 0.5)
        places[correction.excerpt] = min(place, places.get(correction.excerpt, place))
        if (room := room - len(correction.excerpt.text.encode())) <= 0:
            break
    return sorted(places, key=places.__getitem__)


def _followed_terms(facts: Sequence[_Said], asked: Question) -> list[str]:
    """What the facts say beyond the question. Long words are more often rare."""
    terms = (
        term
        for fact in facts
        for term in sorted(fact.terms.difference(asked.terms), key=lambda term: (-len(term), term))
    )
    return list(dict.fromkeys(terms))[:_TERMS_FOLLOWED]


def _pairings(facts: Sequence[_Said], later: _Said, cue: Cue, rare: set[str]) -> Iterator[Correction]:
    text = later.excerpt.text
    alone = _FOR_CUE[cue] + _FOR_EACH_BYTE * len(text.encode()) + _ASKS * text.endswith(("?", "？"))
    for place, fact in enumerate(facts):
        if (distance := later.excerpt.seq - fact.excerpt.seq) <= 0:
            continue
        if place >= MAIN_FACTS and (cue is not Cue.RETRACTION or distance > _SHORT_REACH):
            continue
        shared = fact.terms & later.terms
        if distance <= _REACH or shared:
            score = (
                alone
                + _SAME_SPEAKER * (fact.excerpt.speaker == later.excerpt.speaker)
                + _SAME_KIND_OF_VALUE * bool(fact.values & later.values)
                + (_RARE_WORD if shared & rare else _SHARED_WORD * bool(shared))
                + _FOR_EACH_ENTRY * min(distance, _REACH)
                + _FOR_EACH_PLACE * min(place, MAIN_FACTS)
            )
            yield Correction(fact.excerpt, later.excerpt, score, cue is Cue.RETRACTION and score >= _SURE)
