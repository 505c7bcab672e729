"""Embedding passages in the background, and comparing a question with them."""

import asyncio
import logging
import time
from collections import OrderedDict
from collections.abc import Sequence
from dataclasses import dataclass

from bot.domain.errors import Cause, ModelError
from bot.domain.llm import Try
from bot.ports.llm import Embedder
from bot.ports.search import STRIDE, Archive, IndexState, SearchRange, Withheld
from bot.recall.vectors import Similarities, Vectors, packed

logger = logging.getLogger(__name__)

BATCH = 32
QUESTION_SECONDS = 1.0  # an answer waits no longer for the question's vector
COOLDOWN_SECONDS = 30.0  # after a failure, so that a dead endpoint delays one answer and not each
CONVERSATION_BYTES = 12 << 20  # of a longer thread, the newest vectors are compared
CACHE_BYTES = 32 << 20
_ENTRY_BYTES = 1_000  # what a cached conversation takes beside its vectors
_QUESTION_CHARACTERS = 400  # small models refuse more than 512 tokens
_PROBE = "Hello."


@dataclass(frozen=True)
class _Loaded:
    version: tuple[str, int, str]  # what makes them stale: the index's key and erasures, and the space
    last_id: int
    vectors: Vectors

    @property
    def size(self) -> int:
        return self.vectors.rows.nbytes + self.vectors.positions.nbytes + _ENTRY_BYTES


class SemanticSearch:
    """Finds passages by the similarity of their embeddings to a question's."""

    def __init__(self, archive: Archive, embedder: Embedder, model: str) -> None:
        self._archive = archive
        self._embedder = embedder
        self._model = model
        self._dimensions = 0  # as in the endpoint's latest answer
        self._cooldown_until = 0.0
        self._cache: OrderedDict[int, _Loaded] = OrderedDict()
        self._cached_bytes = 0

    async def embed_missing(
        self, index: IndexState, tries: list[Try], withheld: Withheld | None = None
    ) -> None:
        """Embed the passages that have no vector. What a failure leaves undone is done the next time."""
        if time.monotonic() < self._cooldown_until:
            return
        try:
            if not self._dimensions:
                await self._embed([_PROBE], tries)
            space = self._space
            while batch := await self._archive.unembedded(index, space, BATCH):
                barred = await withheld() if withheld else ()
                texts = {position: each.text for position, each in batch.items() if each.seq not in barred}
                vectors = await self._embed_around_refusals(list(texts.values()), tries) if texts else []
                embedded = dict.fromkeys(batch, packed([0.0] * self._dimensions))  # which resembles nothing
                embedded |= zip(texts, map(packed, vectors), strict=True)
                if space != self._space or not await self._archive.store_vectors(index, space, embedded):
                    return
            await self._archive.drop_other_vectors(index, space)
        except ModelError as error:
            self._cool_down(error.cause)

    async def similarities(
        self, index: IndexState, search_range: SearchRange, question: str, tries: list[Try]
    ) -> Similarities | None:
        if time.monotonic() < self._cooldown_until:
            return None
        half = _QUESTION_CHARACTERS // 2
        try:
            async with asyncio.timeout(QUESTION_SECONDS):
                [asked] = await self._embed([question[:half] + question[half:][-half:]], tries)
        except (ModelError, TimeoutError) as error:
            self._cool_down(error.cause if isinstance(error, ModelError) else Cause.TIMEOUT)
            return None
        vectors = await self._load(index)
        return vectors.similarities(asked, search_range.first * STRIDE, (search_range.last + 1) * STRIDE - 1)

    @property
    def _space(self) -> str:
        """Vectors of another model, or of another size, cannot be compared with these."""
        return f"{self._model} {self._dimensions}"

    async def _embed(self, texts: Sequence[str], tries: list[Try]) -> list[list[float]]:
        vectors = await self._embedder.embed(texts, tries)
        self._dimensions = len(vectors[0])
        return vectors

    async def _embed_around_refusals(self, texts: Sequence[str], tries: list[Try]) -> list[list[float]]:
        """A refused batch is halved. A text that is refused alone must not hold up all later ones."""
        try:
            return await self._embed(texts, tries)
        except ModelError as error:
            if error.cause not in (Cause.REJECTED, Cause.SERVER):  # llama.cpp answers a long text with a 500
                raise
        await self._embed([_PROBE], tries)  # raises if the fault is the endpoint's
        if len(texts) == 1:
            return [[0.0] * self._dimensions]
        halves = texts[: len(texts) // 2], texts[len(texts) // 2 :]
        return [vector for half in halves for vector in await self._embed_around_refusals(half, tries)]

    def _cool_down(self, cause: Cause) -> None:
        logger.warning("the embedding endpoint failed (%s), so recall goes by words for a while", cause.value)
        self._cooldown_until = time.monotonic() + COOLDOWN_SECONDS

    async def _load(self, index: IndexState) -> Vectors:
        version = index.key, index.erasures, self._space
        loaded = self._cache.get(index.conversation_id)
        if loaded is None or loaded.version != version:
            loaded = _Loaded(version, 0, Vectors.none(self._dimensions))
        limit = CONVERSATION_BYTES // loaded.vectors.rows.itemsize
        if rows := await self._archive.vectors(index, self._space, loaded.last_id, limit):
            ids, positions, stored = zip(*rows, strict=True)
            loaded = _Loaded(version, ids[-1], loaded.vectors.plus(positions, stored, limit))
        self._keep(index.conversation_id, loaded)
        return loaded.vectors

    def _keep(self, conversation_id: int, loaded: _Loaded) -> None:
        if replaced := self._cache.pop(conversation_id, None):
            self._cached_bytes -= replaced.size
        self._cache[conversation_id] = loaded
        self._cached_bytes += loaded.size
        while self._cached_bytes > CACHE_BYTES:
            self._cached_bytes -= self._cache.popitem(last=False)[1].size
