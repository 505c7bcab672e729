"""The app manifest that Slack creates the app from."""

import json
import re
from typing import Any

from adapters.slack.slash import SLASH_COMMANDS

_SCOPES = {  # and what each is for
    "app_mentions:read": "hear mentions",
    "channels:history": "hear threads in public channels",
    "groups:history": "hear threads in private channels",
    "im:history": "hear direct messages",
    "mpim:history": "hear group messages",
    "chat:write": "answer",
    "commands": "offer slash commands and the shortcut",
    "files:read": "read attachments",
    "files:write": "send exports",
    "im:write": "send an admin's report privately",
    "reactions:write": "show that it is working",
    "users:read": "tell who is speaking",
}
# An app that was made from an earlier manifest lacks these. The rest works, and `doctor` only names them.
OPTIONAL_SCOPES = {
    "channels:read": "tell the model a public channel's name and topic, or follow links between channels",
    "groups:read": "tell the model a private channel's name and topic, or follow links to and from one",
    "im:read": "find a first direct message that came while it was down",
    "mpim:read": "follow links between a group message and a channel",
}
_EVENTS = ["app_mention", "message.channels", "message.groups", "message.im", "message.mpim"]
_DESCRIPTION = "Talk to a model in threads that can go on for ever"
_LONGEST_PREFIX = 32 - len("/-") - max(map(len, SLASH_COMMANDS))


def scopes(*, agent: bool) -> dict[str, str]:
    return _SCOPES | OPTIONAL_SCOPES | ({"assistant:write": "act as an agent"} if agent else {})


def manifest(prefix: str = "", *, request_url: str | None = None, agent: bool = False) -> str:
    """As JSON. The prefix "acme" gives /acme-model. With `request_url`, events come by HTTP."""
    prefix = _checked(prefix)
    if request_url is not None and not re.fullmatch(r"https://[^\s/]+\S*", request_url):
        raise ValueError("The request URL must start with https://, as in https://example.org/slack/events")
    over_http = {"request_url": request_url} if request_url else {}
    features: dict[str, Any] = {
        "bot_user": {"display_name": "Longthread", "always_online": True},
        "app_home": {"messages_tab_enabled": True, "messages_tab_read_only_enabled": False},
        "shortcuts": [
            {
                "name": "Thread controls",
                "type": "message",
                "callback_id": "controls",
                "description": "Model, context and usage of this thread",
            }
        ],
        "slash_commands": [
            {"command": f"/{prefix}{name}", "description": description, "should_escape": True}
            | ({"usage_hint": hint} if hint else {})
            | ({"url": request_url} if request_url else {})
            for name, (description, hint) in SLASH_COMMANDS.items()
        ],
    }
    if agent:
        features["agent_view"] = {"agent_description": _DESCRIPTION}
    events = [*_EVENTS, "agent_session_stopped"] if agent else _EVENTS
    document = {
        "display_information": {"name": "Longthread", "description": _DESCRIPTION},
        "features": features,
        "oauth_config": {"scopes": {"bot": list(scopes(agent=agent))}},
        "settings": {
            "socket_mode_enabled": request_url is None,
            "interactivity": {"is_enabled": True, **over_http},
            "event_subscriptions": {"bot_events": events, **over_http},
        },
    }
    return json.dumps(document, indent=2)


def _checked(prefix: str) -> str:
    word = prefix.strip().lower().removeprefix("/")
    if not re.fullmatch(r"[a-z0-9_-]*", word):
        raise ValueError("A prefix may hold only the letters a to z, digits, - and _")
    if len(word.rstrip("-_")) > _LONGEST_PREFIX or len(word) > _LONGEST_PREFIX + 1:
        raise ValueError(f"A prefix may have {_LONGEST_PREFIX} characters at most: Slack allows a command 32")
    return word if not word or word.endswith(("-", "_")) else f"{word}-"
