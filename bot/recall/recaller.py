"""Recall: look a question up in the archive, rank what comes back, and quote the best of it."""

from collections import defaultdict

from bot.archive import Archive, Excerpt, Index, Query, Scope
from bot.llm import Counter, Embedder
from bot.log import Conversation
from bot.recall.quoting import quote
from bot.recall.terms import terms


class Recall:
    def __init__(
        self, archive: Archive, counter: Counter, embedder: Embedder | None = None, embedding_model: str = ""
    ) -> None:
        self._archive = archive
        self._counter = counter

    async def prepare(self, conversation: Conversation) -> None:
        await self._archive.index(conversation)

    async def recall(self, conversation: Conversation, question: str, upto: int, tokens: int) -> str:
        last = await self._archive.last_missing(conversation, upto)
        if last <= conversation.floor or not (index := await self._archive.index(conversation, last)):
            return ""
        scope = Scope(index.floor + 1, last, upto, conversation.set_aside)
        return quote(await self._ranked(index, scope, question), tokens, self._counter)

    async def search(
        self, conversation: Conversation, words: str, limit: int, seq: int | None = None
    ) -> list[Excerpt]:
        if not (index := await self._archive.index(conversation, seq)):
            return []
        last = seq or index.upto
        return (await self._ranked(index, Scope(max(seq or 0, index.floor + 1), last, last), words))[:limit]

    async def _ranked(self, index: Index, scope: Scope, question: str) -> list[Excerpt]:
        scores: dict[int, float] = defaultdict(float)
        queries = [Query((term,)) for term in list(terms(question[:2000]))[:32]]
        for hits in await self._archive.find(index, scope, queries, 400):
            for position in hits:
                scores[position] += 1 / len(hits)
        best = sorted(scores, key=scores.__getitem__, reverse=True)[:100]
        found = await self._archive.read(index, scope, best)
        return [found[position] for position in best if position in found]
