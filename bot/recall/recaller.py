"""Recall: look a question up in the archive, rank what comes back, and quote the best of it."""

from bisect import bisect
from collections.abc import Container
from dataclasses import dataclass
from datetime import UTC, date, datetime, tzinfo
from itertools import accumulate, islice

from bot.domain.conversation import Conversation
from bot.domain.excerpts import Excerpt
from bot.domain.llm import Try
from bot.ports.llm import Counter, Embedder
from bot.ports.search import Archive, IndexState, Position, SearchRange, Withheld
from bot.recall.corrections import Correction, find_corrections
from bot.recall.coverage import Scores
from bot.recall.lookup import look_up
from bot.recall.question import EARLIER, Question, read_question, with_subject
from bot.recall.quoting import choose
from bot.recall.ranking import Ranking, best_hits

# For each token of the budget. Either way, about three times as much is weighed as fits.
_CANDIDATES, _CANDIDATE_CHARACTERS = 0.075, 12
_LEAST_WEIGHED, _MOST_WEIGHED = 500, 8_000  # tokens
_SPARE = 3  # times as many are asked for as are wanted, since some do not exist
_LEAST_CHANCE = 0.01  # of a correction that comes with a search's hits


@dataclass(frozen=True)
class Candidates:
    """The passages that were read for a question, and where they were looked for."""

    index: IndexState
    search_range: SearchRange
    ranking: Ranking
    found: dict[Position, Excerpt]


class Recall:
    def __init__(
        self,
        archive: Archive,
        counter: Counter,
        embedder: Embedder | None = None,
        embedding_model: str = "",
        zone: tzinfo = UTC,
    ) -> None:
        """`embedding_model` names the embedder's vectors, so that they are made anew when it changes."""
        self._archive = archive
        self._counter = counter
        self._zone = zone
        self._semantic = None
        if embedder:
            from bot.recall.semantic import (
                SemanticSearch,  # numpy takes memory that most installations are spared
            )

            self._semantic = SemanticSearch(archive, embedder, embedding_model)

    def by_words(self) -> "Recall":
        return Recall(self._archive, self._counter, zone=self._zone) if self._semantic else self

    async def prepare(
        self, conversation: Conversation, tries: list[Try] | None = None, withheld: Withheld | None = None
    ) -> None:
        if (index := await self._archive.index(conversation)) and self._semantic:
            await self._semantic.embed_missing(index, [] if tries is None else tries, withheld)

    async def recall(
        self,
        conversation: Conversation,
        question: str,
        upto: int,
        tokens: int,
        without: Container[int] = (),
        tries: list[Try] | None = None,
        asked_at: int = 0,
    ) -> list[Excerpt]:
        asked = self.read(question)
        if asked_at and asked.may_be_follow_up:
            earlier = await self._archive.said_before(conversation, asked_at, EARLIER)
            texts = (text for seq, text in earlier.items() if seq not in without)
            asked = with_subject(asked, texts, self._today())
        if not (weighed := await self.candidates(conversation, asked, upto, tokens, tries)):
            return []
        ranking, found = weighed.ranking, weighed.found
        scores = {at: score for at, score in ranking.scores(found).items() if found[at].seq not in without}
        ranked = ranking.in_order(found, scores, await self._corrections_of(weighed, scores))
        return choose((each for each in ranked if each.seq not in without), tokens, self._counter, self._zone)

    async def candidates(
        self,
        conversation: Conversation,
        asked: Question,
        upto: int,
        tokens: int,
        tries: list[Try] | None = None,
    ) -> Candidates | None:
        """What `recall` chooses from, and what the weights are fitted on."""
        if tokens <= 0 or not asked.terms:
            return None
        index, last = await self._archive.index_missing(conversation, upto)
        if not index:
            return None
        search_range = SearchRange(index.floor + 1, last, upto, conversation.set_aside)
        matches = await look_up(self._archive, index, search_range, asked)
        similarities = None
        if self._semantic:
            similarities = await self._semantic.similarities(
                index, search_range, asked.without(matches.speakers), [] if tries is None else tries
            )
        ranking = Ranking(asked, matches, similarities)
        found = await self._read_best(index, search_range, ranking, tokens)
        return Candidates(index, search_range, ranking, found)

    async def search(
        self, conversation: Conversation, words: str, limit: int, seq: int | None = None
    ) -> list[Excerpt]:
        if seq is not None and not conversation.floor < seq < 2**31:
            return []
        if not (index := await self._archive.index(conversation, seq)):
            return []
        last = seq or index.upto
        search_range = SearchRange(max(seq or 0, index.floor + 1), last, last)
        matches = await look_up(self._archive, index, search_range, self.read(words))
        best = best_hits(matches)
        return list((await self._archive.read(index, search_range, best, limit)).values())

    async def corrections(
        self, conversation: Conversation, words: str, upto: int, limit: int
    ) -> list[Excerpt]:
        asked = self.read(words)
        if not (weighed := await self.by_words().candidates(conversation, asked, upto, _LEAST_WEIGHED)):
            return []
        found = await self._corrections_of(weighed, weighed.ranking.scores(weighed.found))
        likeliest = sorted(found, key=lambda each: -each.chance)
        return list(dict.fromkeys(each.excerpt for each in likeliest if each.chance >= _LEAST_CHANCE))[:limit]

    async def _corrections_of(self, weighed: Candidates, scores: Scores) -> list[Correction]:
        ranking = weighed.ranking
        facts = {weighed.found[at]: score for at, score in ranking.facts(scores).items()}
        return await find_corrections(
            self._archive, weighed.index, weighed.search_range, facts, ranking.question
        )

    async def _read_best(
        self, index: IndexState, search_range: SearchRange, ranking: Ranking, tokens: int
    ) -> dict[Position, Excerpt]:
        weighed = min(max(tokens, _LEAST_WEIGHED), _MOST_WEIGHED)
        count = int(weighed * _CANDIDATES)
        found = await self._archive.read(index, search_range, ranking.shortlist(count * _SPARE), count)
        ends = list(accumulate(len(excerpt.text) for excerpt in found.values()))
        return dict(islice(found.items(), bisect(ends, weighed * _CANDIDATE_CHARACTERS)))

    def read(self, text: str) -> Question:
        return read_question(text, self._today(), self._zone)

    def _today(self) -> date:
        return datetime.now(self._zone).date()
