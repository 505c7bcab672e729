"""Our own tools, as models see them."""

from bot.domain.llm import Json, ToolSpec


def _object(properties: Json, *required: str) -> Json:
    return {"type": "object", "properties": properties} | ({"required": list(required)} if required else {})


RECALL = ToolSpec(
    "recall",
    "Search this conversation's full history, files and tool output with query. "
    "With entry, search only that entry or, without query, read it from offset.",
    _object(
        {
            "query": {"type": "string"},
            "entry": {"type": "integer", "minimum": 0},
            "offset": {"type": "integer", "minimum": 0},
        }
    ),
)
LOAD_SKILL = ToolSpec(
    "load_skill",
    "Read a skill's instructions, or another file of that skill.",
    _object({"name": {"type": "string"}, "file": {"type": "string"}}, "name"),
)
DELEGATE = ToolSpec(
    "delegate",
    "Give a task to a sub-agent that has your tools but not this conversation. Only its result comes back.",
    _object({"task": {"type": "string", "minLength": 1}}, "task"),
)


def builtin_tools(*, skills: bool, delegate: bool) -> list[ToolSpec]:
    return [tool for tool, wanted in ((RECALL, True), (LOAD_SKILL, skills), (DELEGATE, delegate)) if wanted]
