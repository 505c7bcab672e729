"""Reading the bodies of HTTP responses, which may not be what their senders say."""

import json
from io import BytesIO
from typing import Any

from aiohttp import ClientResponse

from bot.domain.errors import Refusal
from bot.domain.events import File
from bot.wording.files import TOO_LARGE


def json_object(body: bytes) -> dict[str, Any] | None:
    """None for anything else, such as a proxy's error page."""
    try:
        found = json.loads(body)
    except ValueError:
        return None
    return found if isinstance(found, dict) else None


def check_size(file: File, size: int | None, limit: int) -> None:
    if size is not None and size > limit:
        raise Refusal(TOO_LARGE(name=file.name, limit=limit))


async def read_file(response: ClientResponse, file: File, limit: int) -> bytes:
    """Raises Refusal as soon as it is over `limit` bytes: the size that its sender states may be false."""
    data = BytesIO()  # gives its bytes away without a copy, which would hold up other threads
    while chunk := await response.content.readany():
        data.write(chunk)
        check_size(file, data.tell(), limit)
    return data.getvalue()
