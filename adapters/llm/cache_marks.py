"""Writing a request's breakpoints as a provider's marks, and doing without them where they are refused."""

import logging
import re
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace

from bot.domain.errors import Cause, ModelError, NoCredit, Overflow, Rejected
from bot.domain.llm import ChatMessage, Completion, Json, Request
from bot.domain.settings import Cache

logger = logging.getLogger(__name__)

REFUSAL_SECONDS = 3600  # not for ever: a refusal may be chance, and another try costs one unpaid call
_NAMES_A_MARK = re.compile(r"(?i)cache.?control|prompt.?cache|breakpoint")


def cache_of(model_id: str) -> Cache | None:
    """The kind of cache that a model has, if its id tells."""
    if re.search(r"(?i)(^|[/.])claude-", model_id):
        return "anthropic"
    if version := re.search(r"(?i)(?:^|/)gpt-(\d)(?!\d)(?:\.(\d+))?", model_id):
        return "openai" if (int(version[1]), int(version[2] or 0)) >= (5, 6) else "prefix"
    return None


def mark_of(request: Request) -> Json:
    """The field to add to a part that ends at a breakpoint. Empty if the request has none."""
    if all(message.breakpoint is None for message in request.messages):
        return {}
    ttl = {"ttl": request.model.cache_ttl} if request.model.cache_ttl else {}
    if request.model.cache == "openai":
        return {"prompt_cache_breakpoint": {"mode": "explicit", **ttl}}
    return {"cache_control": {"type": "ephemeral", **ttl}}


def cache_options(mark: Json) -> Json:
    """Turns off OpenAI's own breakpoint at the request's end, which would pay to cache the excerpts."""
    return {"prompt_cache_options": {"mode": "explicit"}} if "prompt_cache_breakpoint" in mark else {}


def parts_of(message: ChatMessage, mark: Json, text_type: str, images: list[Json]) -> list[Json]:
    """A message's content as parts. Those up to its breakpoint are the same as later requests will have."""
    cut = len(message.text) if message.breakpoint is None else message.breakpoint
    lasting, rest = (
        [{"type": text_type, "text": text}] if text.strip() else []
        for text in (message.text[:cut], message.text[cut:])
    )
    parts: list[Json] = [*lasting, *images]
    if parts and message.breakpoint is not None:
        parts[-1] = parts[-1] | mark
    return parts + rest


@dataclass
class _Record:
    accepted_last: bool = False
    refused_until: float = 0


class MarkSupport:
    """Learns which models refuse marks, by sending a refused request again without them."""

    def __init__(self) -> None:
        self._records: dict[str, _Record] = {}

    def is_refused_by(self, title: str) -> bool:
        return title in self._records and time.monotonic() < self._records[title].refused_until

    async def send(self, request: Request, attempt: Callable[[Request], Awaitable[Completion]]) -> Completion:
        title = request.model.title
        if not mark_of(request):
            return await attempt(request)
        if self.is_refused_by(title):
            return await attempt(_unmarked(request))
        record = self._records.setdefault(title, _Record())
        try:
            completion = await attempt(request)
        except ModelError as error:
            is_named = bool(_NAMES_A_MARK.search(error.detail))
            is_refusal = error.cause is Cause.REJECTED and not isinstance(error, Overflow | NoCredit)
            if not (is_named or is_refusal):
                raise
        else:
            record.accepted_last = True
            return completion
        try:
            completion = await attempt(_unmarked(request))
        except Rejected as error:  # so the marks were not the cause, and neither was chance
            error.is_deliberate, error.extra_calls = True, 1
            raise
        if is_named or not record.accepted_last:
            record.refused_until = time.monotonic() + REFUSAL_SECONDS
            logger.warning("%s refuses cache marks, and gets none for an hour. Check its `cache`.", title)
        record.accepted_last = False
        return completion


def _unmarked(request: Request) -> Request:
    return replace(request, messages=tuple(replace(each, breakpoint=None) for each in request.messages))
