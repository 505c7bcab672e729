"""What the core needs in order to read attachments, use tools and follow standing instructions."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from bot.events import File
from bot.llm import Image, Json, ToolSpec


@dataclass(frozen=True)
class Picture:
    image: Image
    width: int
    height: int


class FileReader(Protocol):
    async def read(self, file: File, data: bytes) -> str | Picture:
        """A document's text, or a picture that models accept. Raises Refusal, naming the cause."""


@dataclass(frozen=True)
class RemoteTool:
    spec: ToolSpec  # its name is unique among all servers, and valid for every provider
    safe: bool  # runs without approval


class ToolServers(Protocol):
    def tools(self) -> Sequence[RemoteTool]:
        """The tools that are loaded now, always in the same order."""

    def missing(self) -> Sequence[str]:
        """The servers whose tools are not loaded."""

    async def call(self, name: str, arguments: Json) -> str:
        """Raises ToolError for a failure of any kind, a time-out too."""


@dataclass(frozen=True)
class WorkspaceFile:
    name: str
    text: str


@dataclass(frozen=True)
class Skill:
    name: str
    description: str


class Library(Protocol):
    @property
    def workspace(self) -> Sequence[WorkspaceFile]: ...

    @property
    def skills(self) -> Sequence[Skill]: ...

    def read_skill(self, name: str, file: str | None = None) -> str:
        """A skill's instructions, or another text file of its folder. Raises ToolError."""
