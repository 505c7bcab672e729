"""Reading the bodies of HTTP responses, which may not be what their senders say."""

import json
from io import BytesIO
from typing import Any

from aiohttp import ClientResponse


def json_object(body: bytes) -> dict[str, Any] | None:
    """None for anything else, such as a proxy's error page."""
    try:
        found = json.loads(body)
    except ValueError:
        return None
    return found if isinstance(found, dict) else None


async def read_until_past(response: ClientResponse, limit: int) -> bytes:
    """The whole body, or else a start of it that is longer than `limit`. A stated size may be false."""
    data = BytesIO()  # gives its bytes away without a copy, which would hold up other threads
    while data.tell() <= limit and (chunk := await response.content.readany()):
        data.write(chunk)
    return data.getvalue()
