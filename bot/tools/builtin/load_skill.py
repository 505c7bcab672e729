"""The `load_skill` tool: reading a skill's instructions, or another of its files."""

from bot.domain.llm import ToolSpec
from bot.ports.library import Library
from bot.tools.tool import Tool, ToolInput, object_schema


async def load_skill(call: ToolInput, library: Library) -> str:
    return library.read_skill(call.arguments["name"], call.arguments.get("file") or None)


def _has_skills(library: Library) -> bool:
    return bool(library.skills)


TOOL = Tool(
    ToolSpec(
        "load_skill",
        "Read a skill's instructions, or another file of that skill.",
        object_schema({"name": {"type": "string"}, "file": {"type": "string"}}, "name"),
    ),
    load_skill,
    offered_if=_has_skills,
    position=2,
)
