"""A tool's schema in the form that providers take. Arguments are still checked against the tool's own."""

from typing import Any

from bot.domain.llm import Json, ToolSpec

_CHOICES = ("anyOf", "oneOf")
_REFUSED_AT_THE_TOP = {*_CHOICES, "allOf", "$ref", "not", "enum", "const"}
_SCHEMAS_BY_NAME = {"properties", "patternProperties", "$defs", "definitions"}
_SCHEMAS = {*_CHOICES, "allOf", "items", "prefixItems", "additionalProperties", "not", "if", "then", "else"}


def function_of(tool: ToolSpec) -> Json:
    return {"name": tool.name, "description": tool.description, "parameters": portable(tool.parameters)}


def portable(schema: Json) -> Json:
    """One object with properties. A provider refuses the whole request for one tool that has another form."""
    properties, required = _fields(schema, schema, {})
    flat = {key: value for key, value in schema.items() if key not in _REFUSED_AT_THE_TOP}
    flat |= {"type": "object", "properties": properties} | ({"required": required} if required else {})
    sendable: Json = _with_items(flat)
    return sendable


def _fields(part: Any, root: Json, followed: dict[str, tuple[Json, list[str]]]) -> tuple[Json, list[str]]:
    """The properties of all of a schema's branches, and the names that are needed whichever is taken."""
    if not isinstance(part, dict):
        return {}, []
    own = part.get("properties")
    names = [name for name in _list(part, "required") if isinstance(name, str)]
    together = [(own if isinstance(own, dict) else {}, names)]
    together += [_fields(branch, root, followed) for branch in _list(part, "allOf")]
    if isinstance(pointer := part.get("$ref"), str):
        if pointer not in followed:
            followed[pointer] = ({}, [])  # ends a cycle
            followed[pointer] = _fields(_target(root, pointer), root, followed)
        together.append(followed[pointer])
    for keyword in _CHOICES:
        if branches := [_fields(branch, root, followed) for branch in _list(part, keyword)]:
            common = [name for name in branches[0][1] if all(name in needed for _, needed in branches)]
            together.append((_merged([properties for properties, _ in branches]), common))
    properties: Json = {}
    for more, _ in together:
        properties |= {name: value for name, value in more.items() if name not in properties}
    return properties, list(dict.fromkeys(name for _, needed in together for name in needed))


def _merged(branches: list[Json]) -> Json:
    """A property that differs between branches becomes a choice, which is allowed below the top."""
    forms: dict[str, list[Any]] = {}
    for properties in branches:
        for name, form in properties.items():
            if form not in forms.setdefault(name, []):
                forms[name].append(form)
    return {name: each[0] if len(each) == 1 else {"anyOf": each} for name, each in forms.items()}


def _with_items(part: Any) -> Any:
    """OpenAI refuses an array that does not say what it holds, at any depth."""
    if isinstance(part, list):
        return [_with_items(each) for each in part]
    if not isinstance(part, dict):
        return part
    mended = dict(part)
    for key, value in part.items():
        if key in _SCHEMAS:
            mended[key] = _with_items(value)
        elif key in _SCHEMAS_BY_NAME and isinstance(value, dict):
            mended[key] = {name: _with_items(each) for name, each in value.items()}
    if part.get("type") == "array" or "array" in _list(part, "type"):
        mended.setdefault("items", {})
    return mended


def _target(root: Json, pointer: str) -> Any:
    found: Any = root if pointer.startswith("#/") else None
    for step in pointer.split("/")[1:]:
        found = found.get(step.replace("~1", "/").replace("~0", "~")) if isinstance(found, dict) else None
    return found


def _list(part: Json, key: str) -> list[Any]:
    return value if isinstance(value := part.get(key), list) else []
