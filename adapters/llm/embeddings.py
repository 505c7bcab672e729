"""Vectors from an OpenAI-compatible /embeddings endpoint."""

import asyncio
import math
from collections.abc import Sequence
from typing import Any

from adapters.llm.connections import Connections, read_json
from adapters.llm.tokenizer import estimate
from adapters.llm.tries import tracking
from adapters.llm.usage import is_amount
from bot.domain.errors import Cause, ModelError
from bot.domain.llm import Json, Try, Usage
from bot.domain.settings import Endpoint, Settings

DEADLINE_SECONDS = 60


def embedding_endpoint(settings: Settings) -> Endpoint | None:
    """Where `[recall]` points. The default model's credentials go to no other address than its own."""
    recall, default = settings.recall, settings.model_or_default(None)
    if recall.embedding_model is None:
        return None
    if recall.base_url not in (None, default.base_url):
        return Endpoint(id=recall.embedding_model, base_url=recall.base_url, api_key=recall.api_key)
    key = recall.api_key or default.api_key
    return Endpoint(
        id=recall.embedding_model, base_url=default.base_url, api_key=key, headers=default.headers
    )


class EmbeddingClient:
    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        self._connections = Connections()

    async def embed(self, texts: Sequence[str], tries: list[Try] | None = None) -> list[list[float]]:
        if not texts:
            return []
        # Providers refuse an empty string, and with it the whole batch.
        body = {"model": self._endpoint.id, "input": [text or " " for text in texts]}
        try:
            async with asyncio.timeout(DEADLINE_SECONDS):
                answer = await self._fetch(body, [] if tries is None else tries)
        except TimeoutError:
            raise ModelError(Cause.TIMEOUT, f"no answer in {DEADLINE_SECONDS} s") from None
        try:
            rows = sorted(answer["data"], key=lambda row: row.get("index") or 0)
            vectors = [list(map(float, row["embedding"])) for row in rows]
        except (TypeError, ValueError, LookupError, AttributeError):
            vectors = []
        sound = all(
            vector and len(vector) == len(vectors[0]) and math.isfinite(sum(vector)) for vector in vectors
        )
        if len(vectors) != len(texts) or not sound:
            raise ModelError(Cause.NOT_AN_API, "not one vector for each text")
        return vectors

    async def _fetch(self, body: Json, tries: list[Try]) -> Any:
        answer = None
        with tracking(tries) as tracker:
            try:
                async with self._connections.open(self._endpoint, "/embeddings", body, tracker.sent) as reply:
                    answer = await read_json(reply, self._endpoint)
            except ModelError as error:
                tracker.is_accepted = error.cause is Cause.INTERRUPTED
                raise
            finally:
                stated = _stated_usage(answer)
                tracker.current.usage = stated or Usage(estimate("".join(body["input"])), 0)
                tracker.current.is_whole = bool(stated)
        return answer

    async def close(self) -> None:
        await self._connections.close()


def _stated_usage(answer: Any) -> Usage | None:
    match answer:
        case {"usage": {"prompt_tokens": int(tokens)} | {"total_tokens": int(tokens)} as usage}:
            cost = usage["cost"] if is_amount(usage.get("cost")) else None
            return Usage(tokens, 0, cost=cost) if 0 < tokens < 2**31 else None
    return None
