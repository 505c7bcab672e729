"""Reading what Slack still has of a conversation."""

import re
from collections import deque

from adapters.slack.api import Json, SlackApi
from adapters.slack.paging import PAGE_SIZE, pages
from bot.domain.events import Place


def is_timestamp(message_id: str) -> bool:
    """Whether this is a message that Slack knows, and not a slash command or a click."""
    return re.fullmatch(r"\d+\.\d+", message_id) is not None


async def read_page(api: SlackApi, place: Place, cursor: str | None, bounds: Json, *, final: bool) -> Json:
    method = "conversations.replies" if place.thread else "conversations.history"
    arguments = {"channel": place.channel, "ts": place.thread or None, "cursor": cursor, "limit": PAGE_SIZE}
    return await api.call(method, {**arguments, "include_all_metadata": True, **bounds}, final=final)


async def one_message(api: SlackApi, place: Place, ts: str) -> Json | None:
    if not is_timestamp(ts):
        return None
    page = await read_page(api, place, None, {"oldest": ts, "latest": ts, "inclusive": True}, final=True)
    return next((raw for raw in page["messages"] if raw["ts"] == ts), None)  # a thread's root comes too


async def latest_messages(
    api: SlackApi, place: Place, count: int, *, before: str | None = None, final: bool = True
) -> list[Json]:
    """Oldest first. Slack pages a thread from its start, and a timeline from its end."""
    if not place.thread:
        bounds = {"latest": before, "limit": min(count, PAGE_SIZE)}
        page = await read_page(api, place, None, bounds, final=final)
        return list(reversed(page["messages"]))
    kept: deque[Json] = deque(maxlen=count)
    async for page in pages(lambda cursor: read_page(api, place, cursor, {"latest": before}, final=final)):
        kept.extend(page["messages"])
    return list(kept)
