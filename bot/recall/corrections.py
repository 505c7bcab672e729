"""Finding what later changed a fact, so that the two are quoted together.

A correction seldom has the question's words. So people's remarks after the best matches compete for the
budget with the weaker matches. Quoting a remark that corrects nothing only costs tokens.
"""

import math
from bisect import bisect
from collections import defaultdict
from collections.abc import Mapping, Sequence
from heapq import nlargest
from itertools import accumulate
from typing import NamedTuple

from bot.domain.excerpts import Excerpt
from bot.ports.search import STRIDE, Archive, IndexState, Query, SearchRange
from bot.recall.cues import Cue, cue_in
from bot.recall.question import Question
from bot.recall.remarks import REACH, REACH_IN_ENTRIES, Remark, Talk
from bot.recall.terms import whole_terms

_MOST_FACTS = 8
_MAIN_SHARE, _LEAST_SHARE = 0.15, 0.03  # of the chance to be the fact that the question means
_SHORT_REACH = 20  # entries after a fact that is not a main one
_TERMS_FOLLOWED, _MENTIONS = 6, 4  # of the main facts' words, and the newest mentions of each
_MOST_JUDGED, _CHARACTERS_JUDGED = 80, 4_000  # of the remarks, since each takes time
_LIKELY = 0.1


class Correction(NamedTuple):
    fact: Excerpt
    excerpt: Excerpt
    chance: float  # that the question means the fact, and that this corrects it

    @property
    def is_sure(self) -> bool:
        return self.chance >= _LIKELY and cue_in(self.excerpt.text) is Cue.RETRACTION


async def find_corrections(
    archive: Archive,
    index: IndexState,
    search_range: SearchRange,
    scores: Mapping[Excerpt, float],
    asked: Question,
) -> list[Correction]:
    """The later remarks that may change one of the best matches, or a likely correction of one."""
    if not (facts := _shares(scores)):
        return []
    main = [fact.excerpt for fact, share in facts.items() if share >= _MAIN_SHARE]
    queries = [Query((term,)) for term in _followed_terms(main, asked)]
    found = await archive.find(index, search_range, queries, _MENTIONS)
    first = min((fact.seq for fact in main), default=0)
    mentions = {seq for positions in found for at in positions if (seq := at // STRIDE) > first}

    async def after(facts: Mapping[Remark, float], mentions: set[int]) -> list[Correction]:
        spans = [(fact.excerpt.seq + 1, _last_in_reach(fact, share)) for fact, share in facts.items()]
        spans += [(seq, seq) for seq in mentions]
        return _judged(facts, await archive.remarks(index, search_range, spans, REACH), mentions)

    corrections = await after(facts, mentions)
    likeliest = max(corrections, key=lambda each: each.chance, default=None)
    if likeliest and likeliest.chance >= _LIKELY:
        corrections += await after({Remark(likeliest.excerpt): likeliest.chance}, set())
    return corrections


def _shares(scores: Mapping[Excerpt, float]) -> dict[Remark, float]:
    """The chance that each match is the fact that is meant. One that is like many others is less likely."""
    talk, best = Talk(scores), max(scores.values(), default=0)
    odds = {fact: math.exp(scores[fact.excerpt] - best) * talk.novelty(fact) ** 2 for fact in talk.remarks}
    likeliest = nlargest(_MOST_FACTS, odds, key=odds.__getitem__)
    total = sum(odds[fact] for fact in likeliest)
    return {fact: odds[fact] / total for fact in likeliest if odds[fact] / total >= _LEAST_SHARE}


def _last_in_reach(fact: Remark, share: float) -> int:
    return fact.excerpt.seq + (REACH_IN_ENTRIES if share >= _MAIN_SHARE else _SHORT_REACH)


def _followed_terms(facts: Sequence[Excerpt], asked: Question) -> list[str]:
    """What the facts say beyond the question. Long words are more often rare."""
    terms: dict[str, None] = {}
    for fact in facts:
        if len(terms) < _TERMS_FOLLOWED:
            own = whole_terms(fact.text).difference(asked.terms)
            terms |= dict.fromkeys(sorted(own, key=lambda term: (-len(term), term)))
    return list(terms)[:_TERMS_FOLLOWED]


def _judged(facts: Mapping[Remark, float], later: Sequence[Excerpt], mentions: set[int]) -> list[Correction]:
    """Each remark with the fact that it most likely corrects. `later` is in order."""
    seqs = [excerpt.seq for excerpt in later]
    distances: dict[int, dict[Remark, int]] = defaultdict(dict)  # by seq
    hope: dict[int, float] = defaultdict(float)  # what is known without a look at the words
    for fact, share in facts.items():
        start, last = bisect(seqs, fact.excerpt.seq), _last_in_reach(fact, share)
        for distance, excerpt in enumerate(later[start:], 1):
            if excerpt.seq <= last and distance <= REACH:
                distances[excerpt.seq][fact] = distance
            elif excerpt.seq in mentions and share >= _MAIN_SHARE:
                distances[excerpt.seq][fact] = REACH
            else:
                continue
            hope[excerpt.seq] += share / (len(excerpt.text) + REACH + min(distance, REACH))
    hopeful = sorted((each for each in later if each.seq in hope), key=lambda each: -hope[each.seq])
    ends = list(accumulate(len(each.text) for each in hopeful[:_MOST_JUDGED]))
    talk, corrections = Talk(hopeful[: bisect(ends, _CHARACTERS_JUDGED)]), []
    for remark in talk.remarks:
        chances = {
            fact: facts[fact] * talk.chance(fact, remark, distance)
            for fact, distance in distances[remark.excerpt.seq].items()
        }
        if talk.is_worth_quoting(remark, chance := sum(chances.values())):
            corrections.append(
                Correction(max(chances, key=chances.__getitem__).excerpt, remark.excerpt, chance)
            )
    return corrections
