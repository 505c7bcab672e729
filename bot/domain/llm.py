"""A request to a language model and its completion, in a form that no provider owns."""

import time
from dataclasses import dataclass, field
from typing import Any, Literal

from bot.domain.settings import Effort, Model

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
    data: bytes  # empty in an entry read from storage: the bytes are loaded only to be sent
    seq: int = 0  # of the entry that stores those bytes


@dataclass(frozen=True)
class ChatMessage:
    role: Literal["system", "user", "assistant", "tool"]
    text: str
    images: tuple[Image, ...] = ()
    calls: tuple[ToolCall, ...] = ()
    call_id: str = ""  # the call that a tool message answers
    provider_state: Json | None = None  # as the provider gave it, if the same model wrote this message
    # Asks for the request to be cached up to here: so many characters of the text, and all the images.
    breakpoint: int | None = None


@dataclass(frozen=True)
class Request:
    model: Model
    messages: tuple[ChatMessage, ...]
    effort: Effort | None = None
    tools: tuple[ToolSpec, ...] = ()
    may_call: bool = True  # False keeps the tools in the cached prefix, but asks for text
    retry: bool = True  # False gives up at the first failure


@dataclass(frozen=True)
class Usage:
    input: int  # cached tokens included
    output: int
    cached: int | None = None
    cache_write: int | None = None  # written to the cache, and part of `input`
    cost: float | None = None  # where the provider states it


@dataclass(frozen=True)
class Completion:
    text: str
    calls: tuple[ToolCall, ...] = ()
    usage: Usage | None = None
    cut_off: bool = False  # it ran into the output limit or the end of the window
    provider_state: Json | None = None  # reasoning and signatures that the provider wants back
    reasoned: bool = False  # so its output tokens count more than its text


@dataclass(eq=False)
class Try:
    """One request that a provider has received and not refused. It is paid for, however it ends."""

    output: bytearray = field(default_factory=bytearray)  # text, reasoning and tool calls so far, in UTF-8
    usage: Usage | None = None  # the provider's count, if it gave one
    is_whole: bool = False  # the provider has finished, so that count is final
    began: float = field(default_factory=time.monotonic)
    ended: float | None = None
