"""What the core needs in order to offer workspace files and skills to a model."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol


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
