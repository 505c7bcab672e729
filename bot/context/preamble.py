"""The part of a request that no compaction touches: the system message and the tool schemas."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, tzinfo
from typing import Literal

from bot.context.counting import PER_MESSAGE, count_often
from bot.domain.events import Place
from bot.domain.llm import ToolSpec
from bot.ports.library import Library
from bot.ports.llm import Counter
from bot.wording import prompts

Section = Literal["system", "workspace", "skills", "environment", "tools"]
_PER_TOOL = 10


@dataclass(frozen=True)
class Piece:
    section: Section
    name: str
    text: str
    tokens: int


@dataclass(frozen=True)
class Preamble:
    pieces: tuple[Piece, ...]
    tools: tuple[ToolSpec, ...]

    @property
    def tokens(self) -> int:
        return PER_MESSAGE + sum(piece.tokens for piece in self.pieces)

    @property
    def system(self) -> str:
        return "\n\n".join(piece.text for piece in self.pieces if piece.section != "tools")


def build_preamble(
    counter: Counter,
    system: str,
    place: Place,
    library: Library | None = None,
    tools: Sequence[ToolSpec] = (),
    zone: tzinfo = UTC,
    instructions: str | None = None,
) -> Preamble:
    """Build the preamble. What all conversations share comes first, so they share a cached prefix."""

    def piece(section: Section, name: str, text: str, overhead: int = 0) -> Piece:
        return Piece(section, name, text, count_often(counter, text) + overhead)

    pieces = [piece("system", "", system)]
    for file in library.workspace if library else ():
        pieces.append(piece("workspace", file.name, prompts.workspace_file(file.name, file.text), 1))
    can_load = any(tool.name == "load_skill" for tool in tools)
    heading = f"{prompts.SKILLS if can_load else prompts.SKILLS_BY_COMMAND}\n"
    for skill in library.skills if library else ():
        pieces.append(
            piece("skills", skill.name, heading + prompts.skill_line(skill.name, skill.description), 1)
        )
        heading = ""
    if instructions:
        pieces.append(piece("workspace", "[[channels]]", prompts.channel_instructions(instructions), 1))
    notes = prompts.environment(zone, place.platform, place.channel, place.direct)
    pieces.append(piece("environment", "", notes))
    for tool in tools:
        pieces.append(piece("tools", tool.name, json.dumps(vars(tool), ensure_ascii=False), _PER_TOOL))
    return Preamble(tuple(pieces), tuple(tools))
