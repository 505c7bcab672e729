"""Stickers and polls, which are events of their own types, as text."""

from adapters.matrix.fields import Json, list_at, object_at, text_at
from bot.domain.text import one_line
from bot.wording import prompts

_STICKER = "m.sticker"
_POLL, _UNSTABLE_POLL = "m.poll.start", "org.matrix.msc3381.poll.start"
ASIDE_TYPES = (_STICKER, _POLL, _UNSTABLE_POLL)


def aside_text(kind: str, content: Json) -> str:
    """Empty if nothing is left of the event."""
    if kind == _STICKER:
        return prompts.not_shown("sticker", one_line(text_at(content, "body"), 100)) if content else ""
    poll = object_at(content, "m.poll" if kind == _POLL else _UNSTABLE_POLL)
    lines = [_text(object_at(poll, "question")), *(f"- {_text(each)}" for each in list_at(poll, "answers"))]
    return "\n".join([prompts.POLL, *lines]) if poll else ""


def _text(part: object) -> str:
    plain = (each for each in list_at(part, "m.text") if text_at(each, "mimetype") in ("", "text/plain"))
    return text_at(part, "org.matrix.msc1767.text") or text_at(next(plain, part), "body")
