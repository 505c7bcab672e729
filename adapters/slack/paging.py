"""Following the cursors with which Slack gives a long list in pages."""

from collections.abc import AsyncIterator, Awaitable, Callable

from adapters.slack.api import Json

PAGE_SIZE = 999  # the most that Slack allows


async def pages(fetch: Callable[[str | None], Awaitable[Json]]) -> AsyncIterator[Json]:
    """`fetch` gets a page's cursor, which is None for the first."""
    yield (page := await fetch(None))
    while cursor := next_cursor(page):
        yield (page := await fetch(cursor))


def next_cursor(page: Json) -> str | None:
    return page.get("response_metadata", {}).get("next_cursor") or None
