"""Following the tokens with which a homeserver gives a long list of events in pages."""

from collections.abc import AsyncIterator, Awaitable, Callable

from adapters.matrix.client import route
from adapters.matrix.fields import Json, list_at, text_at


async def pages(
    get: Callable[[str], Awaitable[Json]], path: tuple[str, ...], start: str, version: str, **query: str | int
) -> AsyncIterator[list[Json]]:
    """The events of each page. `get` fetches one route."""
    while True:
        page = await get(route(*path, version=version, **query, **{"from": start}))
        yield list_at(page, "chunk")
        following = text_at(page, "end") or text_at(page, "next_batch")  # of /messages, and of /relations
        if following in ("", start):
            return
        start = following
