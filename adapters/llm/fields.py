"""Parts of a request that both APIs share."""

import base64
from collections.abc import Callable

from bot.domain.llm import Image, Json, Request


def effort_fields(request: Request, usual: Callable[[str], Json]) -> Json:
    if request.effort in request.model.efforts:
        return request.model.efforts[request.effort]
    return {} if request.effort in (None, "off") else usual(request.effort)


def merged(base: Json, changes: Json) -> Json:
    """Merge the fields of a request's body.

    Tables merge key by key, so that an effort level keeps what `extra_body` has beside it.
    """
    result = dict(base)
    for key, value in changes.items():
        both_tables = isinstance(value, dict) and isinstance(base.get(key), dict)
        result[key] = merged(base[key], value) if both_tables else value
    return result


def data_url(image: Image) -> str:
    return f"data:{image.media_type};base64,{base64.b64encode(image.data).decode()}"
