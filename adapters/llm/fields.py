"""Parts of a request that the APIs share."""

import base64
from collections.abc import Callable

from bot.domain.llm import ChatMessage, Image, Json, Request


def effort_fields(request: Request, usual: Callable[[str], Json]) -> Json:
    if request.effort in request.model.efforts:
        return request.model.efforts[request.effort]
    return {} if request.effort in (None, "off") else usual(request.effort)


def merged(base: Json, changes: Json) -> Json:
    """Merge the fields of a request's body.

    Tables merge key by key, so that an effort level keeps what `extra_body` has beside it. A table of
    another `type` has other keys, so it is replaced.
    """
    result = dict(base)
    for key, value in changes.items():
        both_tables = isinstance(value, dict) and isinstance(base.get(key), dict)
        retyped = both_tables and "type" in base[key] and value.get("type") not in (None, base[key]["type"])
        result[key] = merged(base[key], value) if both_tables and not retyped else value
    return result


def own_state(message: ChatMessage, key: str) -> Json:
    """The message's provider state if it has this key, which tells it from that stored under another API."""
    return message.provider_state if message.provider_state and key in message.provider_state else {}


def data_url(image: Image) -> str:
    return f"data:{image.media_type};base64,{base64.b64encode(image.data).decode()}"
