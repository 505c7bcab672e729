"""What a tool is, whether it is built in or comes from an MCP server."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

from bot.context.context import Context
from bot.domain.conversation import Kind
from bot.domain.llm import Json, ToolSpec

# Its parameters are filled by their types, as a command's are; a `ToolInput` is the call itself.
# It returns text for the model, or raises ToolError.
Handler = Callable[..., Awaitable[str]]


@dataclass(frozen=True)
class ToolInput:
    name: str
    arguments: Json  # they fit the tool's schema
    context: Context  # of the model that called
    key: str  # names the call within its turn, the same on every try
    max_tokens: int  # requests carry only the two ends of a longer result
    origins: list[str] = field(default_factory=list)  # the tool adds those of the messages that it quotes
    # And the channel and time of each message that it reads beyond the thread.
    read: list[tuple[str, float]] = field(default_factory=list)


@dataclass(frozen=True)
class Tool:
    spec: ToolSpec
    run: Handler
    needs_approval: bool = False
    approvers: tuple[str, ...] | None = None  # without them or the channel's, the asker or an admin approves
    has_effects: bool = False  # then a call that a crash interrupted is not run again
    result_kind: Kind = Kind.TOOL
    for_subagents: bool = True
    offered_if: Callable[..., bool] | None = None  # its parameters are filled by their types
    position: int = 100  # among the built-in tools; ties go by name


def object_schema(properties: Json, *required: str) -> Json:
    return {"type": "object", "properties": properties} | ({"required": list(required)} if required else {})
