"""What the core needs from language models, whichever API they speak."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Protocol

from bot.settings import Effort, Model

Json = dict[str, Any]


@dataclass(frozen=True)
class ToolSpec:
    name: str
    description: str
    parameters: Json  # a JSON Schema


@dataclass(frozen=True)
class ToolCall:
    id: str  # never empty, and unique in its message
    name: str
    arguments: str  # as the model wrote them, so perhaps not JSON


@dataclass(frozen=True)
class Image:
    media_type: str
    data: bytes


@dataclass(frozen=True)
class ChatMessage:
    role: Literal["system", "user", "assistant", "tool"]
    text: str
    images: tuple[Image, ...] = ()
    calls: tuple[ToolCall, ...] = ()
    call_id: str = ""  # the call that a tool message answers
    carried: Json | None = None  # the `Completion.carried` of this message, if the same model wrote it


@dataclass(frozen=True)
class Request:
    model: Model
    messages: tuple[ChatMessage, ...]
    effort: Effort | None = None
    tools: tuple[ToolSpec, ...] = ()
    may_call: bool = True  # False keeps the tools in the cached prefix, but asks for text


@dataclass(frozen=True)
class Usage:
    input: int  # cached tokens included
    output: int
    cached: int | None = None


@dataclass(frozen=True)
class Completion:
    text: str
    calls: tuple[ToolCall, ...] = ()
    usage: Usage | None = None
    cut_off: bool = False  # it ran into the output limit or the end of the window
    carried: Json | None = None  # reasoning and signatures that the provider wants back
    reasoned: bool = False  # so its output tokens count more than its text


class Models(Protocol):
    async def complete(self, request: Request, on_text: Callable[[str], None]) -> Completion:
        """Stream one completion, or raise ModelError.

        `on_text` gets the whole text so far, which starts afresh after a retry. Cancelling the call, or
        an error from `on_text`, closes the connection.
        """


class Embedder(Protocol):
    async def embed(self, texts: Sequence[str]) -> list[list[float]]:
        """One vector for each text, from one request without retries. Raises ModelError."""


class Counter(Hashable, Protocol):
    @property
    def name(self) -> str:
        """What counts at this moment: "tiktoken" or "bytes"."""

    def count(self, text: str) -> int: ...
