"""Whether a message addresses the bot, and what is left of it without the address."""

import re
from collections.abc import Mapping
from html import unescape
from urllib.parse import unquote

from adapters.matrix.fields import Json, list_at, object_at, text_at

_REPLY_FALLBACK = re.compile(r"\A> (?:\* )?<@.*\n(?:>.*\n)*\n?")
_NOT_SPOKEN = re.compile(r"^>.*|```(?s:.*?)(?:```|\Z)|`[^`\n]*`|(?:://|\bwww\.)\S+", re.MULTILINE)
_QUOTED_HTML = re.compile(r"<(mx-reply|blockquote)\b.*?(?:</\1>|\Z)", re.DOTALL | re.IGNORECASE)
_PILL = re.compile(r"""<a\s[^<>]*?href=["']https://matrix\.to/#/([^"'?<>]+)[^<>]*>([^<]*)""", re.IGNORECASE)
_END_OF_NAME = r"(?![\w-]|[.:]\w)"  # so that @bot is neither @bottle nor @bot:elsewhere.org


class MentionDetector:
    """Finds mentions of the bot, by any of the names that it has in one room."""

    def __init__(self, user_id: str, display_name: str) -> None:
        self._user_id = user_id
        self._names = [user_id[1:], display_name, user_id[1:].partition(":")[0]]

    def read(self, content: Json) -> tuple[str, bool]:
        """The text without a quoted reply or leading address, and whether that text names the bot."""
        text = text_at(content, "body")
        if object_at(content, "m.relates_to", "m.in_reply_to"):
            text = _REPLY_FALLBACK.sub("", text)
        pills = self._pills(content)
        names = "|".join(map(re.escape, sorted({*self._names, *pills} - {""}, key=len, reverse=True)))
        # "Longthread is slow" speaks of the bot, unless the app says that it speaks to it.
        bare = "" if pills or self.is_listed(content) else r"(?=[:,：，])"
        user = f"{re.escape(self._user_id)}|%40{re.escape(self._user_id[1:].replace(':', '%3A'))}"
        link = rf"\[[^\]\n]*\]\(https://matrix\.to/#/(?:{user})\)"
        address = rf"(?u:\s*)(?:{link}|(?:@(?:{names})|(?:{names}){bare}){_END_OF_NAME})[:,：，]?(?u:\s*)"
        if leading := re.match(address, text, re.IGNORECASE | re.ASCII):
            return text[leading.end() :], True
        forwarded = "m.mentions" in content and not self.is_listed(content)  # its pills are someone else's
        return text, bool(pills and not forwarded) or self._spoken(names, text)

    def is_listed(self, content: Json) -> bool:
        return self._user_id in list_at(content, "m.mentions", "user_ids")

    def names_others(self, content: Json, sender: str, members: Mapping[str, str]) -> bool:
        """Whether it calls the room, or anyone but the bot and its sender. `members` are names by id."""
        ours = (self._user_id, sender)
        listed = [user for user in list_at(content, "m.mentions", "user_ids") if user not in ours]
        if listed or object_at(content, "m.mentions").get("room") is True:
            return True
        if "m.mentions" not in content:  # where an app lists mentions, any other pill was forwarded
            linked = (unquote(target) for target, _ in _links(content))
            if any(target.startswith("@") and target not in ours for target in linked):
                return True
        if "@" not in (text := text_at(content, "body").lower()):
            return False
        names = {"room"}
        for user in members.keys() - ours:
            names |= {user[1:].lower(), user[1:].partition(":")[0].lower(), members[user].lower()}
        typed = [name for name in names if name and f"@{name}" in text]
        return bool(typed) and self._spoken("|".join(map(re.escape, typed)), text)

    def _pills(self, content: Json) -> list[str]:
        """The labels of links to the bot. A pasted address is its own label, and no pill."""
        labels = (unescape(label) for target, label in _links(content) if unquote(target) == self._user_id)
        return [label[:256] for label in labels if "://" not in label][:5]

    @staticmethod
    def _spoken(names: str, text: str) -> bool:
        pattern = rf"(?<![\w/])@(?:{names}){_END_OF_NAME}"
        return bool(re.search(pattern, _NOT_SPOKEN.sub(" ", text), re.IGNORECASE | re.ASCII))


def _links(content: Json) -> list[tuple[str, str]]:
    """The targets and labels of its matrix.to links, outside quotations."""
    return _PILL.findall(_QUOTED_HTML.sub("", text_at(content, "formatted_body")))
