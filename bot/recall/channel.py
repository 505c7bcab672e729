"""Ranking the passages of a channel's other conversations, and quoting the best. By words alone."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import tzinfo
from heapq import nlargest

from bot.domain.conversation import Conversation, Kind
from bot.domain.events import Place
from bot.domain.excerpts import Excerpt
from bot.ports.channel_search import ChannelArchive, ChannelIndex, Nearby, Spot
from bot.ports.llm import Counter
from bot.ports.search import Query
from bot.recall.lookup import combinations, rarity
from bot.recall.question import Question
from bot.recall.quoting import quote
from bot.recall.remarks import Remark, Talk
from bot.wording import prompts

BEFORE, AFTER = 1, 3  # entries that are read around a hit
_FOLLOWED, REACH = 3, 100  # after so many of the best hits, so many entries are searched for corrections
_MOST_CORRECTIONS, _REMARK_CHARACTERS = 12, 400
_MOST_NEEDED, _NEEDED_CHANCE = 2, 0.05  # a hit is not quoted without these corrections
_MOST_TERMS = 16
_HITS = 200  # for each query. A term with more is common, and only its newest passages are known.
_MOST_COMBINED = 4
_WEIGHED, _READ, _BEST = 60, 16, 8
_MOST_QUESTIONS = 3  # among the best. A question that is often asked matches itself better than its answer.
_LEAST_ROOM = 15  # tokens; no line with its date is shorter
_NEAR = (-2, -1, 1, 2)
_OF_NEIGHBOURS = 0.5  # the share for which a term counts that stands only in a message nearby


@dataclass(frozen=True)
class Stretch:
    """A hit in another conversation, with what was said around it."""

    spot: Spot
    place: Place
    hit: Excerpt
    needed: tuple[Excerpt, ...]  # quoted together or not at all
    optional: tuple[Excerpt, ...]  # the most wanted first

    @property
    def conversation_id(self) -> int:
        return self.spot[0]

    @property
    def is_question(self) -> bool:
        """A person's. The bot often ends an answer with one."""
        return self.hit.kind is Kind.USER and self.hit.text.rstrip().endswith(("?", "？"))

    @property
    def oldest(self) -> float:
        return min(excerpt.at for excerpt in self.needed + self.optional)


async def best_spots(
    archive: ChannelArchive, index: ChannelIndex, question: Question, asking: Conversation, since: float
) -> list[Spot]:
    """Best first. Of two that are as good, the newer wins."""
    words = [term for term in question.terms if term in question.keywords][:_MOST_TERMS]
    found = await archive.find(index, [Query((term,)) for term in words], _HITS, asking, since)
    hits = {term: spots for term, spots in zip(words, found, strict=True) if spots}
    weights = {term: _rarity(spots, index.size) for term, spots in hits.items()}

    rare = tuple(term for term in hits if len(hits[term]) < _HITS)
    common = nlargest(_MOST_COMBINED, (term for term in hits if term not in rare), key=weights.__getitem__)
    combined = combinations(common, rare)
    for query, spots in zip(combined, await archive.find(index, combined, _HITS, asking, since), strict=True):
        for term in query.every:
            hits[term] += spots
    return _ranked(hits, weights)


def _rarity(newest: Sequence[Spot], size: int) -> float:
    """A common term's count is judged by how far back its newest reach."""
    count = len(newest) if len(newest) < _HITS else _HITS * size / max(_HITS, size - newest[-1][3])
    return rarity(count, max(size, count))


def _ranked(hits: dict[str, list[Spot]], weights: dict[str, float]) -> list[Spot]:
    own: dict[Spot, float] = defaultdict(float)
    for term, spots in hits.items():
        for spot in set(spots):
            own[spot] += weights[term]
    entries = {term: {spot[:2] for spot in spots} for term, spots in hits.items()}

    def score(spot: Spot) -> float:
        near = [(spot[0], spot[1] + distance) for distance in _NEAR]
        beside = (
            t for t, having in entries.items() if spot[:2] not in having and not having.isdisjoint(near)
        )
        return round(own[spot] + _OF_NEIGHBOURS * sum(map(weights.__getitem__, beside)), 6)

    scores = {spot: score(spot) for spot in nlargest(_WEIGHED, own, key=lambda spot: (own[spot], spot[3]))}
    return nlargest(_READ, scores, key=lambda spot: (scores[spot], spot[3]))


def best_of(stretches: Sequence[Stretch]) -> list[Stretch]:
    questions = [each for each in stretches if each.is_question]
    return [each for each in stretches if each not in questions[_MOST_QUESTIONS:]][:_BEST]


def to_follow(best: Sequence[Stretch]) -> dict[Spot, int]:
    """The hits whose corrections are looked for, each with its place among the questions or the others.

    Only one is a question, or earlier askings of the same one would leave the fact without its correction.
    """
    places = {each.spot: 0 for each in [each for each in best if each.is_question][:1]}
    places |= {each.spot: at for at, each in enumerate(each for each in best if not each.is_question)}
    return dict([(each.spot, places[each.spot]) for each in best if each.spot in places][:_FOLLOWED])


def stretch_of(spot: Spot, nearby: Nearby, since: float) -> Stretch:
    """An answer seldom repeats its question's words, so what follows a hit is wanted most."""
    hit, readable = nearby.hit, [excerpt for excerpt in nearby.excerpts if excerpt.at >= since]
    later = [excerpt for excerpt in readable if excerpt.seq > hit.seq]
    earlier = [excerpt for excerpt in readable if excerpt.seq < hit.seq]
    return Stretch(spot, nearby.place, hit, (hit,), (*later, *earlier))


def with_corrections(stretch: Stretch, following: Sequence[Excerpt], since: float, place: int) -> Stretch:
    """With the later remarks that most likely change it. The best hit, at `place` 0, gets the most."""
    talk = Talk(
        each
        for each in following
        if each.seq > stretch.hit.seq
        and each.at >= since
        and each.kind is Kind.USER
        and len(each.text) <= _REMARK_CHARACTERS
    )
    fact = Remark(stretch.hit)
    chances = {each: talk.chance(fact, each, at) for at, each in enumerate(talk.remarks, 1)}
    likeliest = nlargest(_MOST_CORRECTIONS // (place + 1), chances, key=chances.__getitem__)
    needed = [each.excerpt for each in likeliest[:_MOST_NEEDED] if chances[each] >= _NEEDED_CHANCE]
    optional = [
        each.excerpt for each in likeliest[len(needed) :] if talk.is_worth_quoting(each, chances[each])
    ]
    return replace(
        stretch,
        needed=(*stretch.needed, *needed),
        optional=tuple(dict.fromkeys((*stretch.optional, *optional))),
    )


def quoted(
    stretches: Sequence[Stretch], link: Callable[[Stretch], str], tokens: int, counter: Counter, zone: tzinfo
) -> tuple[str, int]:
    """As much as fits, oldest first and each stretch under its link; and how many excerpts that is."""
    chosen: dict[Stretch, list[Excerpt]] = {}
    taken: set[tuple[int, Excerpt]] = set()
    room = tokens

    def text_of(stretch: Stretch, excerpts: list[Excerpt]) -> str:
        return prompts.other_conversation(link(stretch), quote(excerpts, zone))

    def add(stretch: Stretch, more: Sequence[Excerpt]) -> None:
        """Each addition is counted with a date of its own, so the whole is less than the sum."""
        nonlocal room
        new = [each for each in more if (stretch.conversation_id, each) not in taken]
        if new and room > _LEAST_ROOM:
            cost = counter.count(quote(new, zone) if stretch in chosen else text_of(stretch, new)) + 1
            if cost <= room:
                room -= cost
                chosen.setdefault(stretch, []).extend(new)
                taken.update((stretch.conversation_id, each) for each in new)

    for stretch in stretches:
        add(stretch, stretch.needed)
        if stretch in chosen:
            for excerpt in stretch.optional:
                add(stretch, [excerpt])
    joined = _joined(chosen)
    in_order = sorted(joined, key=lambda stretch: min((each.at, each.seq) for each in joined[stretch]))
    return "\n".join(text_of(stretch, joined[stretch]) for stretch in in_order), len(taken)


def _joined(chosen: dict[Stretch, list[Excerpt]]) -> dict[Stretch, list[Excerpt]]:
    """Stretches that overlap become part of the best of them, so that no correction precedes its fact."""
    joined: dict[Stretch, list[Excerpt]] = {}
    for stretch in reversed(chosen):
        excerpts = list(chosen[stretch])
        for other in list(joined):
            if other.conversation_id == stretch.conversation_id and _overlap(excerpts, joined[other]):
                excerpts += joined.pop(other)
        joined[stretch] = excerpts
    return joined


def _overlap(*parts: Sequence[Excerpt]) -> bool:
    seqs = [[excerpt.seq for excerpt in part] for part in parts]
    return max(map(min, seqs)) <= min(map(max, seqs))
