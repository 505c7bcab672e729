"""Addresses of messages, made without asking Slack, and found in what people write."""

import re

from adapters.slack.history import is_timestamp
from bot.domain.events import Place
from bot.ports.channels import Link


def permalink(workspace_url: str, place: Place, message_id: str) -> str:
    """A slash command is no message, so its link leads to where it acted."""
    channel = f"{workspace_url.rstrip('/')}/archives/{place.channel}"
    ts = message_id if is_timestamp(message_id) else place.thread
    if not ts:
        return channel
    in_thread = f"?thread_ts={place.thread}&cid={place.channel}" if place.thread else ""
    return f"{channel}/p{ts.replace('.', '')}{in_thread}"


def permalinks_in(workspace_url: str, text: str) -> list[Link]:
    """Under any of Slack's hosts: a shared channel has one for each side, and a workspace can be renamed."""
    host = (
        rf"(?:https://(?:[\w-]{{1,63}}\.){{0,2}}slack(?:-gov)?\.com|{re.escape(workspace_url.rstrip('/'))})"
    )
    address = rf"{host}/archives/([CGD]\w{{1,30}})/p(\d{{10}})(\d{{6}})(\?[\w=&;.-]*\w)?"
    links = []
    for found in re.finditer(address, text, re.ASCII | re.IGNORECASE):
        thread = re.search(r"thread_ts=(\d+\.\d+)", found[4] or "")
        links.append(Link(found[0], found[1].upper(), f"{found[2]}.{found[3]}", thread[1] if thread else ""))
    return links
