"""Reading events. Anyone can send any JSON, so a field of the wrong type counts as missing."""

from typing import Any

from bot.domain.text import storable

Json = dict[str, Any]


def object_at(value: object, *path: str) -> Json:
    found = _at(value, path)
    return found if isinstance(found, dict) else {}


def list_at(value: object, *path: str) -> list[Any]:
    found = _at(value, path)
    return found if isinstance(found, list) else []


def text_at(value: object, *path: str) -> str:
    found = _at(value, path)
    return storable(found) if isinstance(found, str) else ""


def count_at(value: object, *path: str, default: int) -> int:
    found = _at(value, path)
    return found if type(found) is int and found >= 0 else default


def related(event: Json, kind: str) -> str:
    """The id of the event that this one has that kind of relation to, if any."""
    relation = object_at(event, "content", "m.relates_to")
    return text_at(relation, "event_id") if relation.get("rel_type") == kind else ""


def redacted_id(redaction: Json) -> str:
    """Room version 11 moved it into the content."""
    return text_at(redaction, "redacts") or text_at(redaction, "content", "redacts")


def time_of(event: Json) -> float:
    """When it was sent, in seconds."""
    return count_at(event, "origin_server_ts", default=0) / 1000


def _at(value: object, path: tuple[str, ...]) -> object:
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value
