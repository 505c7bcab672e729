"""Reading a call's arguments, and holding them to its tool's schema."""

import json
from contextlib import suppress

from bot.domain.errors import ToolError
from bot.domain.llm import Json, ToolCall, ToolSpec
from bot.domain.text import one_line


def checked_arguments(call: ToolCall, tool: ToolSpec) -> Json:
    try:
        arguments = json.loads(call.arguments.strip() or "{}")
    except (ValueError, RecursionError) as error:
        raise ToolError(f"the arguments are not JSON: {error}") from None
    if not isinstance(arguments, dict):
        raise ToolError("the arguments must be a JSON object")
    if fault := _fault(arguments, tool.parameters):
        raise ToolError(f"the arguments do not fit the schema: {fault}")
    return arguments


def _fault(arguments: Json, schema: Json) -> str | None:
    from jsonschema import Draft202012Validator, exceptions, validators
    from referencing import Registry
    from referencing.exceptions import Unresolvable

    dialect = validators.validator_for(schema, default=Draft202012Validator)
    with suppress(exceptions.SchemaError, Unresolvable):  # then it is for the tool's server to judge
        dialect.check_schema(schema)
        # An empty registry, or a $ref would be fetched from wherever it points.
        if error := exceptions.best_match(dialect(schema, registry=Registry()).iter_errors(arguments)):
            return one_line(f"{error.json_path}: {error.message}", 300)
    return None
