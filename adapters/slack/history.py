"""Reading what Slack still has of a conversation."""

import re
from collections import deque

from adapters.slack.api import Json, SlackApi
from bot.domain.events import Place

_PAGE = 999


def is_timestamp(message_id: str) -> bool:
    """Whether this is a message that Slack knows, and not a slash command or a click."""
    return re.fullmatch(r"\d+\.\d+", message_id) is not None


async def read_page(api: SlackApi, place: Place, cursor: str | None, bounds: Json, *, final: bool) -> Json:
    method = "conversations.replies" if place.thread else "conversations.history"
    arguments = {"channel": place.channel, "ts": place.thread or None, "cursor": cursor, "limit": _PAGE}
    return await api.call(method, {**arguments, "include_all_metadata": True, **bounds}, final=final)


def next_cursor(page: Json) -> str | None:
    return page.get("response_metadata", {}).get("next_cursor") or None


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
        page = await read_page(api, place, None, {"latest": before, "limit": min(count, _PAGE)}, final=final)
        return list(reversed(page["messages"]))
    kept: deque[Json] = deque(maxlen=count)
    cursor = None
    while True:
        page = await read_page(api, place, cursor, {"latest": before}, final=final)
        kept.extend(page["messages"])
        if not (cursor := next_cursor(page)):
            return list(kept)
