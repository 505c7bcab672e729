"""Slack's markup: read out of what people write, and kept out of what the bot writes."""

import re
from collections.abc import Mapping

_ENTITIES = {"&amp;": "&", "&lt;": "<", "&gt;": ">"}
_ENTITY = re.compile("|".join(_ENTITIES))
_TOKEN_OR_ENTITY = re.compile(rf"<([^<>|]+)(?:\|([^<>]*))?>|{_ENTITY.pattern}")
_USER = re.compile(r"<@(\w+)(?:\|[^<>]*)?>")
_QUOTED = re.compile(r"^&gt;&gt;&gt;(?s:.*)|^&gt;.*", re.MULTILINE)

_CROWD = "channel|here|everyone|group|subteam"
# Only what could ping, so that code such as <!DOCTYPE html> can still be copied.
_PING_START = re.compile(
    rf"(?:<|\]\()(?=@\w|!(?:{_CROWD}))|(?<![\w/])@(?=(?:channel|here|everyone)\b)", re.IGNORECASE
)
_UNFINISHED_PING = re.compile(r"(?:(?:<|\]\()(?:@|![a-z]{0,8})?|@[a-z]{0,8})\Z", re.IGNORECASE)
ZERO_WIDTH_SPACE = "\u200b"


def named_users(text: str) -> list[str]:
    return list(dict.fromkeys(match[1] for match in _USER.finditer(text)))


def mentions(text: str, user: str) -> bool:
    """A mention inside a quotation calls nobody."""
    return user in named_users(_QUOTED.sub("", text))


def mentions_others(text: str, *users: str) -> bool:
    """Whether it calls a group, or anyone but these users."""
    spoken = _QUOTED.sub("", text)
    return bool(set(named_users(spoken)).difference(users) or re.search(rf"<!(?:{_CROWD})\b", spoken))


def without_leading_mention(text: str, user: str) -> str:
    return re.sub(rf"\A\s*<@{user}(?:\|[^<>]*)?>[:,：，]?\s*", "", text)


def as_typed(text: str, names: Mapping[str, str]) -> str:
    """One pass, so that nothing is decoded twice."""

    def resolved(match: re.Match[str]) -> str:
        if match[1] is None:
            return _ENTITIES[match[0]]
        target, label = _decoded(match[1]), _decoded(match[2] or "")
        match target[0], target[1:]:
            case "@", user:
                return f"@{names.get(user) or label or user}"
            case "#", channel:
                return f"#{label or channel}"
            case "!", special:
                return f"@{special}" if re.fullmatch(_CROWD, special) or not label else label
        linked_by_slack = label in (target, target.partition(":")[2].removeprefix("//"))
        return label if linked_by_slack else f"{label} ({target})" if label else target

    return _TOKEN_OR_ENTITY.sub(resolved, text)


def defused(markdown: str) -> str:
    """Break every mention with an invisible character: an entity might show as typed inside code."""
    return _PING_START.sub(rf"\g<0>{ZERO_WIDTH_SPACE}", markdown)


def without_unfinished_ping(markdown: str) -> str:
    """Hold back an ending that the next chunk may turn into a mention: a stream cannot take it back."""
    match = _UNFINISHED_PING.search(markdown, max(0, len(markdown) - 12))
    return markdown[: match.start()] if match else markdown


def escaped(text: str) -> str:
    return defused(text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;"))


def _decoded(text: str) -> str:
    return _ENTITY.sub(lambda match: _ENTITIES[match[0]], text)
