"""What the stand-in for hosted models refuses, and how it counts."""

import json
import re

from aiohttp import web

from tests.support.endpoint_wire import text_of

IMAGE_TOKENS = 85
_MAY_FOLLOW = {
    None: {"system", "user"},
    "system": {"user"},
    "user": {"assistant"},
    "assistant": {"user", "tool"},
    "tool": {"tool", "assistant", "user"},
}


class Refused(Exception):
    def __init__(self, message, status=400, code=None):
        super().__init__(message)
        self.status, self.code = status, code

    def response(self):
        error = {"message": str(self), "type": "invalid_request_error", "param": None, "code": self.code}
        return web.json_response({"error": error}, status=self.status)


def count_tokens(part):
    """Of a message, or of the list of tools."""
    if isinstance(part, list):
        return len(json.dumps(part, ensure_ascii=False).encode()) // 4
    calls = "".join(
        call["function"]["name"] + call["function"]["arguments"] for call in part.get("tool_calls", ())
    )
    try:
        size = len((text_of(part) + calls + part.get("reasoning_content", "")).encode())
    except UnicodeEncodeError:
        raise Refused("The body is not valid JSON: it holds a lone surrogate.") from None
    return (size + 3) // 4 + 3 + IMAGE_TOKENS * len(_images(part))


def has_images(messages):
    return any(map(_images, messages))


def check_messages(messages):
    previous, unanswered = None, []
    for message in messages:
        role = message["role"]
        if role == "system" and previous:
            raise Refused("System message must be at the beginning.")
        if role not in _MAY_FOLLOW[previous]:
            raise Refused(f"Conversation roles must alternate, but {role} follows {previous}.")
        if role == "tool":
            if message.get("tool_call_id") not in unanswered:
                raise Refused("A message with role 'tool' must answer a preceding message with 'tool_calls'.")
            unanswered.remove(message["tool_call_id"])
        elif unanswered:
            break
        else:
            unanswered = [call["id"] for call in message.get("tool_calls", ())]
            if not (message.get("content") or unanswered):
                raise Refused(f"A message with role '{role}' must have content.")
        if role != "user" and _images(message):
            raise Refused("Image URLs are only allowed for messages with role 'user'.")
        previous = role
    if unanswered:
        raise Refused("An assistant message with 'tool_calls' must be followed by a result for each call.")
    if previous not in ("user", "tool"):
        raise Refused("The last message must be from the user or a tool.")


def check_reasoning(items):
    """Of a Responses request. Nothing is stored, so an item must bring its own content."""
    for item in items:
        if item.get("type") == "reasoning" and not (item.get("encrypted_content") or item.get("content")):
            raise Refused(f"Item with id '{item.get('id')}' not found. Items are not persisted.")


def check_tools(body, messages, takes_tools):
    calls = [call["function"] for message in messages for call in message.get("tool_calls", ())]
    if not takes_tools and (calls or "tools" in body):
        raise Refused("This model does not support tools.")
    if body.get("tools") == [] or ("tool_choice" in body and "tools" not in body):
        raise Refused("'tools' must not be empty, and 'tool_choice' needs it.")
    names = [tool.get("function", tool)["name"] for tool in body.get("tools", ())]
    if len(set(names)) < len(names) or not all(re.fullmatch(r"[A-Za-z0-9_-]{1,64}", name) for name in names):
        raise Refused("Tool names must be unique, and match ^[a-zA-Z0-9_-]{1,64}$.")
    if len(names) > 128:
        raise Refused("Invalid 'tools': array too long.", code="array_above_max_length")
    for tool in body.get("tools", ()):
        if (schema := tool.get("function", tool).get("parameters")) is not None:
            _check_schema(schema)
    for call in calls:
        try:
            json.loads(call["arguments"])
        except ValueError:
            raise Refused("Failed to parse tool call arguments as JSON.") from None


def _check_schema(schema):
    def has_bare_array(part):
        if isinstance(part, dict):
            return (part.get("type") == "array" and "items" not in part) or has_bare_array([*part.values()])
        return isinstance(part, list) and any(map(has_bare_array, part))

    if schema.get("type") != "object" or schema.keys() & {"oneOf", "anyOf", "allOf", "enum", "not"}:
        raise Refused("Invalid schema: it must be an object, with no choice at the top level.")
    if "properties" not in schema or has_bare_array(schema):
        raise Refused("Invalid schema: an object lacks properties, or an array lacks items.")


def _images(message):
    content = message.get("content")
    return [part for part in content if "image_url" in part] if isinstance(content, list) else []
