"""Asking the archive where a question's terms stand, with work that does not grow with the thread."""

import math
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from statistics import median_low

from bot.ports.search import STRIDE, Archive, IndexState, Position, Query, SearchRange
from bot.recall.question import Question
from bot.recall.terms import date_term, speaker_term

HITS = 400  # for each query. A term with more is "common", and only its newest passages are known.
_MOST_COMBINED = 5
_HINT_REACH = 4  # entries
_WEAK = 0.2  # the share of a term that is no keyword. Nor is a speaker's name, which mostly addresses them.

_Found = dict[str, set[Position]]


@dataclass(frozen=True)
class Match:
    weight: float  # the rarer the term, the greater
    is_keyword: bool  # enough, by itself, to make a passage a hit
    positions: set[Position]
    count: float  # of the passages that have it, the unknown ones included


@dataclass(frozen=True)
class Matches:
    terms: list[Match]
    speakers: dict[str, set[Position]]  # by the term that names them
    dated: set[Position]  # said in or around the question's period
    entries: int  # how many were searched

    @cached_property
    def named(self) -> set[Position]:
        """Said by someone whom the question names."""
        return set[Position]().union(*self.speakers.values())

    @cached_property
    def own(self) -> dict[Position, float]:
        """The weight of the terms in each passage itself."""
        own: dict[Position, float] = defaultdict(float)
        for match in self.terms:
            weight = match.weight
            for position in match.positions:
                own[position] += weight
        return dict(own)


async def look_up(
    archive: Archive, index: IndexState, search_range: SearchRange, question: Question
) -> Matches:
    words = {term: Query((term,)) for term in question.terms}
    names = {term: Query((speaker_term(term),)) for term in sorted(question.keywords)}
    days = question.period.days_around(question.zone) if question.period else []
    period = [Query((), tuple(date_term(day.month, day.day) for day in days))] if days else []
    queries = [*words.values(), *names.values(), *period]
    hits = {
        query: set(found)
        for query, found in zip(queries, await archive.find(index, search_range, queries, HITS), strict=True)
    }
    counts = {query: _count(found, search_range) for query, found in hits.items()}

    common = sorted(
        (query for query in queries if query.every and len(hits[query]) == HITS), key=counts.__getitem__
    )
    rare = tuple(term for term, query in words.items() if 0 < len(hits[query]) < HITS)
    combined = combinations([query.every[0] for query in common[:_MOST_COMBINED]], rare)
    for query, together in zip(
        combined, await archive.find(index, search_range, combined, HITS), strict=True
    ):
        for term in query.every:
            hits[Query((term,))].update(together)

    speakers = {term: hits[query] for term, query in names.items() if hits[query]}
    if question.keywords <= speakers.keys():  # nothing is asked for but who spoke
        found = {term: hits[query] | speakers.get(term, set()) for term, query in words.items()}
        keywords = question.keywords
    else:
        found = {term: hits[query] for term, query in words.items()}
        keywords = question.keywords - speakers.keys()
    if question.hints:
        found |= _hinted(question, found, keywords)
        keywords = keywords | question.hints
    # Not the index's size: the same question must get the same excerpts, however far indexing has got.
    entries = search_range.last - search_range.first + 1
    size = entries + max((counts[query] for query in words.values()), default=0)
    terms = [
        Match(
            rarity(counts[query], size) * (1 if term in keywords else _WEAK),
            term in keywords,
            found[term],
            max(counts[query], len(found[term])),
        )
        for term, query in words.items()
    ]
    return Matches(terms, speakers, hits[period[0]] if period else set(), entries)


def _hinted(question: Question, found: _Found, keywords: set[str]) -> _Found:
    """The last subject counts only beside the question's own words, unless it asks and those find nothing."""
    seqs = {position // STRIDE for term in keywords for position in found[term]}
    if not seqs and question.has_question_mark:
        return {}
    near = {seq + distance for seq in seqs for distance in range(-_HINT_REACH, _HINT_REACH + 1)}
    return {term: {at for at in found[term] if at // STRIDE in near} for term in question.hints}


def combinations(common: list[str], rare: tuple[str, ...]) -> list[Query]:
    """Reach common terms' older passages where they matter: beside a rare term, or beside each other."""
    beside_rare = [Query((term,), rare) for term in common] if rare else []
    return beside_rare + [Query(tuple(common[:count])) for count in range(2, len(common) + 1)]


def _count(found: set[Position], search_range: SearchRange) -> float:
    """How many passages have a term. For a common one, judged by how close together its newest stand."""
    if len(found) < HITS:
        return len(found)
    span = 2 * (search_range.last - median_low(found) // STRIDE) + 1
    return HITS * max(1, (search_range.last - search_range.first + 1) / span)


def rarity(count: float, size: float) -> float:
    """BM25's inverse document frequency."""
    return math.log(1 + (size - count + 0.5) / (count + 0.5))
