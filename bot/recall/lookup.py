"""Asking the archive where a question's terms stand, with work that does not grow with the thread."""

import math
from dataclasses import dataclass
from statistics import median_low

from bot.archive import STRIDE, Archive, Index, Position, Query, Scope
from bot.recall.question import Question
from bot.recall.terms import date_term, speaker_term

HITS = 300  # for each query. A term with more is "common", and only its newest passages are known.
_MOST_COMBINED = 5
_NAME = 0.2  # in a text, a speaker's name mostly addresses them, and says nothing about them


@dataclass(frozen=True)
class Match:
    term: str
    weight: float  # the rarer the term, the greater
    telling: bool  # enough, by itself, to make a passage a hit
    positions: set[Position]


@dataclass(frozen=True)
class Matches:
    terms: list[Match]
    speakers: dict[str, set[Position]]  # by the term that names them
    dated: set[Position]  # said in or around the question's period


async def look_up(archive: Archive, index: Index, scope: Scope, question: Question) -> Matches:
    words = {term: Query((term,)) for term in question.weights}
    names = {term: Query((speaker_term(term),)) for term in question.weights}
    days = question.period.days_around() if question.period else []
    period = [Query((), tuple(date_term(day.month, day.day) for day in days))] if days else []
    queries = [*words.values(), *names.values(), *period]
    hits = {
        query: set(found)
        for query, found in zip(queries, await archive.find(index, scope, queries, HITS), strict=True)
    }
    counts = {query: _count(found, index, scope) for query, found in hits.items()}

    # Reach the older passages of common terms where they matter: beside a rare term, or beside each other.
    common = sorted(
        (query for query in queries if query.every and len(hits[query]) == HITS), key=counts.__getitem__
    )
    rare = tuple(term for term, query in words.items() if 0 < len(hits[query]) < HITS)
    combined = _combinations([query.every[0] for query in common[:_MOST_COMBINED]], rare)
    for query, found in zip(combined, await archive.find(index, scope, combined, HITS), strict=True):
        for term in query.every:
            hits[Query((term,))].update(found)

    speakers = {term: hits[query] for term, query in names.items() if hits[query]}
    terms = [
        Match(
            term=term,
            weight=_rarity(counts[query], index) * (_NAME if term in speakers else question.weights[term]),
            telling=question.weights[term] == 1,
            positions=hits[query],
        )
        for term, query in words.items()
        if hits[query]
    ]
    return Matches(terms, speakers, hits[period[0]] if period else set())


def _combinations(common: list[str], rare: tuple[str, ...]) -> list[Query]:
    beside_rare = [Query((term,), rare) for term in common] if rare else []
    return beside_rare + [Query(tuple(common[:count])) for count in range(2, len(common) + 1)]


def _count(found: set[Position], index: Index, scope: Scope) -> float:
    """How many passages have a term. For a common one, judged by how close together its newest stand."""
    if len(found) < HITS:
        return len(found)
    span = 2 * (scope.last - median_low(found) // STRIDE) + 1
    return min(index.size, HITS * max(1, (scope.last - scope.first + 1) / span))


def _rarity(count: float, index: Index) -> float:
    """BM25's inverse document frequency, within this conversation alone."""
    return math.log(1 + (max(index.size - count, 0) + 0.5) / (count + 0.5))
