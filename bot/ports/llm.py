"""What the core needs from language models, whichever API they speak."""

from collections.abc import Callable, Hashable, Sequence
from typing import Protocol

from bot.domain.llm import Completion, Request, Try


class Models(Protocol):
    async def complete(
        self, request: Request, on_text: Callable[[str], None], tries: list[Try]
    ) -> Completion:
        """Stream one completion, or raise ModelError.

        `on_text` gets the whole text so far, which starts afresh after a retry, or if it turns out to
        have been reasoning. Cancelling the call, or an error from `on_text`, closes the connection.
        `tries` gains each request as it is sent, and loses it again if the provider refuses it.
        """


class Embedder(Protocol):
    async def embed(self, texts: Sequence[str], tries: list[Try]) -> list[list[float]]:
        """One vector for each text, from one request without retries. Raises ModelError.

        A request that was served is added to `tries`.
        """


class Counter(Hashable, Protocol):
    """Counts the tokens of a text locally, without asking a provider."""

    @property
    def name(self) -> str:
        """What counts at this moment: "tiktoken" or "bytes"."""

    def count(self, text: str) -> int: ...
