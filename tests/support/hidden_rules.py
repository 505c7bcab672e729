"""Reasons to refuse a request that a provider does not announce, and that its errors need not name."""

import json
import re
from dataclasses import dataclass

from aiohttp import web

from tests.support.endpoint_rules import Refused

# Statuses and wordings that say nothing about the cause, or the wrong thing.
VAGUE = [
    (400, "Bad request."),
    (400, "请求无法处理，请检查后重试。"),
    (422, "Die Anfrage konnte nicht verarbeitet werden."),
    (400, "Upstream error 20015."),
    (400, "Your request was flagged."),
    (422, "messages.3.content: value is not allowed"),
]
NINE_CHARACTERS, AT_MOST_FORTY = "[A-Za-z0-9]{9}", ".{1,40}"


class TooManyBytes(Refused):
    """A proxy's answer, not the provider's."""

    def response(self):
        page = "<html><head><title>413 Request Entity Too Large</title></head><body>nginx</body></html>"
        return web.Response(status=413, text=page, content_type="text/html")


@dataclass
class HiddenRules:
    word: str | None = None
    image_size: tuple[int, int] | None = None  # an image of this width and height is refused
    most_bytes: int | None = None
    window: int | None = None
    call_ids: str | None = None  # a pattern
    stale_reasoning: bool = False  # reasoning from before the latest user message is refused
    marks: bool = False  # cache marks are refused
    error: tuple[int, str] = VAGUE[0]

    def check(self, request, size):
        if self.most_bytes and size > self.most_bytes:
            raise TooManyBytes("too many bytes")
        if self._is_broken_by(request):
            raise Refused(self.error[1], self.error[0])

    def _is_broken_by(self, request):
        ids = [call["id"] for message in request.messages for call in message.get("tool_calls", ())]
        items = request.body.get("messages") or request.body["input"]
        asked = max(at for at, item in enumerate(items) if item.get("role") == "user")
        return (
            (self.word and self.word in json.dumps(request.messages, ensure_ascii=False))
            or (self.image_size and self.image_size in request.image_sizes)
            or (self.marks and (request.marks or "prompt_cache_options" in request.body))
            or (self.window and request.tokens > self.window)
            or (self.call_ids and not all(re.fullmatch(self.call_ids, each) for each in ids))
            or (self.stale_reasoning and any(map(_has_reasoning, items[:asked])))
        )


def _has_reasoning(item):
    return "reasoning_content" in item or item.get("type") == "reasoning"
