"""Addresses of messages, made without asking Slack."""

from adapters.slack.history import is_timestamp
from bot.domain.events import Place


def permalink(workspace_url: str, place: Place, message_id: str) -> str:
    """A slash command is no message, so its link leads to where it acted."""
    channel = f"{workspace_url.rstrip('/')}/archives/{place.channel}"
    ts = message_id if is_timestamp(message_id) else place.thread
    if not ts:
        return channel
    in_thread = f"?thread_ts={place.thread}&cid={place.channel}" if place.thread else ""
    return f"{channel}/p{ts.replace('.', '')}{in_thread}"
