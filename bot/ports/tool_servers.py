"""What the core needs in order to use the tools of MCP servers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from bot.domain.llm import Json, ToolSpec


@dataclass(frozen=True)
class RemoteTool:
    spec: ToolSpec  # its name is unique among all servers, and valid for every provider
    safe: bool  # runs without approval
    full_name: str = ""  # `server__tool`, also where the spec's name had to be changed
    approvers: tuple[str, ...] | None = None


class ToolServers(Protocol):
    def tools(self) -> Sequence[RemoteTool]:
        """The tools that are loaded now, always in the same order."""

    def missing(self) -> Sequence[str]:
        """The servers whose tools are not loaded."""

    async def call(self, name: str, arguments: Json) -> str:
        """Call a tool. Raises ToolError for a failure of any kind, a time-out too."""
