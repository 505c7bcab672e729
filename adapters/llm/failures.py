"""What an endpoint's complaint means, in each provider's way of putting it."""

import json
import re
import time
from collections.abc import Iterable, Iterator, Mapping
from email.utils import mktime_tz, parsedate_tz
from typing import Any

from bot.domain.errors import Cause, ModelError, NoCredit, Overflow, Rejected
from bot.domain.llm import Json
from bot.domain.settings import Endpoint, Model
from bot.domain.text import one_line, storable

_DETAIL_CHARACTERS = 300

# A mention of max_tokens alone is no overflow: compacting would not mend it.
_OVERFLOW = (
    "context_length_exceeded",  # OpenAI, Azure
    "input tokens exceed the configured limit",
    "exceeds the context window",
    "maximum context length is",  # also DeepSeek, OpenRouter, vLLM
    "exceed_context_size_error",  # llama.cpp
    "exceeds the available context size",
    "exceed context window",  # llama-cpp-python
    "longer than the context length",  # Ollama
    "trying to keep the first",  # LM Studio
    "cannot truncate prompt with n_keep",
    "contextwindowexceedederror",  # LiteLLM
    "exceeds the maximum number of tokens allowed",  # Gemini
    "prompt is too long",  # Anthropic
    "exceed context limit",
    "exceed max message tokens",  # Ark
    "range of input length should be",  # DashScope
)
# The request's size without the room asked for the answer. "At least N" is not its size.
_TOKENS = (
    r"(\d+) (?:in the messages|in your prompt|of text input)",
    r"(?:resulted in|request \(|keep the first|too long:) ?(\d+) tokens",
    r"context limit: (\d+) \+",
    r"(?:has|contains) (\d+) input tokens",
    r"(?:input token count|n_keep|requested tokens) \((\d+)\)",
)
_WINDOW = (
    r"(?:context length (?:is|of only|of)|configured limit of|context window of) (\d+)",
    r"(?:context size|tokens allowed|n_ctx) \((\d+)",
    r"> (\d+) maximum",
    r"context limit: \d+ \+ \d+ > (\d+)",
    r"should be \[1, (\d+)\]",
)

# The core searches for the cause of any refusal that is not plainly about the account or the config. So these
# words only sort errors, and one that they miss costs a few calls.
_REFUSALS = (400, 413, 422, 451)
_SURELY = (  # whatever the status: OpenRouter says 403 or 404, and llama.cpp 500
    r"flagged|moderation|content.?(filter|policy)|\bimage|inappropriate|(exists|high) risk|敏感"
)
_SURELY_CONTENT = re.compile(_SURELY)
_CONTENT = re.compile(
    rf"{_SURELY}|\b(messages|input|contents)(\[|\.|\", )\d|signature|encrypted.content|tool.?(call|use).?id"
    r"|reasoning_content|thinking\W+block|\btool_calls\b|\b(rs|fc|msg)_\w{8}"
)
_KEY = re.compile(r"api.?key")  # Gemini and xAI say 400
_CREDIT = re.compile(r"quota|billing|credits?\b|\bbalance\b|arrearage|overdue|usage limit|余额|欠费")
_OUTPUT_CAP = re.compile(r"max_?(\w+_)?(output)?tokens")
_SETUP = re.compile(  # the model's id, the account, or a field that every request has
    r"model.{0,80}(not exist|not found|not_found)|(invalid|unknown|not a valid) model|support tools"
    r"|location is not supported|must be verified|unsupported.parameter|tool.choice|stream_options"
)

# For an error inside a stream.
_STATUS_BY_LABEL = {
    "invalid_request_error": 400,
    "invalid_prompt": 400,
    "authentication_error": 401,
    "billing_error": 402,
    "permission_error": 403,
    "not_found_error": 404,
    "request_too_large": 413,
    "rate_limit_exceeded": 429,
    "rate_limit_error": 429,
    "insufficient_quota": 429,
}


class TransientError(ModelError):
    """A failure that is worth another try, after `seconds` if the endpoint named them."""

    def __init__(self, cause: Cause, detail: str = "", seconds: float | None = None) -> None:
        super().__init__(cause, detail)
        self.seconds = seconds


def failure(
    status: int,
    body: Any,
    endpoint: Endpoint,
    effort: Json | None = None,
    headers: Mapping[str, str] | None = None,
) -> ModelError:
    """The error to raise for an endpoint's complaint.

    `body` is parsed JSON or else text, and `effort` the fields that were sent for the effort level.
    """
    error = _innermost(body)
    is_page = isinstance(body, str) and body.lstrip().startswith("<")
    message = "a web page" if is_page else _message(error)
    labels = [error.get(key) for key in ("code", "type", "param")] if isinstance(error, dict) else []
    said = " ".join(map(str, [message, *labels])).lower()
    if status == 200 and not isinstance(body, str):  # an error inside an answer
        status = _status_meant(labels)
    detail = redacted(f"HTTP {status}: {message}" if message else f"HTTP {status}", endpoint)

    if "insufficient_quota" in said or status == 402:
        return NoCredit(detail)  # waiting buys none
    if status == 429:
        return TransientError(Cause.BUSY, detail, _retry_after(headers or {}))
    if any(phrase in said for phrase in _OVERFLOW):
        return Overflow(detail, _first_number(_TOKENS, said), _first_number(_WINDOW, said))
    if _CONTENT.search(said) and (
        status in _REFUSALS or (status in (403, 404, 500) and _SURELY_CONTENT.search(said))
    ):
        return Rejected(detail, is_deliberate=True, blames_content=bool(_SURELY_CONTENT.search(said)))
    if status in (401, 403) or (status < 500 and _KEY.search(said)):
        return ModelError(Cause.KEY, detail)
    if status >= 500 or status == 408:
        return TransientError(Cause.SERVER, detail, _retry_after(headers or {}))
    if status < 400 or (is_page and status not in _REFUSALS):
        return ModelError(Cause.NOT_AN_API, detail)
    if effort and re.search(
        "|".join(["effort", *(rf"\b{re.escape(key)}\b(?! mode)" for key in effort)]), said
    ):
        return ModelError(Cause.EFFORT, detail)
    if _CREDIT.search(said):
        return NoCredit(detail)
    if status in _REFUSALS and not _names_a_setting(said, endpoint):
        return Rejected(detail, is_deliberate=status == 413)
    return ModelError(Cause.REJECTED, detail)


def _names_a_setting(said: str, endpoint: Endpoint) -> bool:
    """Whether the error is about something that the config sets, which no change of the messages mends."""
    if _OUTPUT_CAP.search(said):
        return (
            not re.search(r"\b(inputs?|prompt|messages|context)\b|输入|上下文", said)
            or "extra inputs" in said
        )
    keys = _keys_of(endpoint.extra_body) if isinstance(endpoint, Model) else ()
    said = said.replace("provider returned error", "")  # OpenRouter's preface; `provider` is one of its keys
    return bool(_SETUP.search(said)) or any(re.search(rf"\b{re.escape(key.lower())}\b", said) for key in keys)


def _keys_of(table: Json) -> Iterator[str]:
    """Its own keys, and those of inner tables that are no everyday words."""
    for key, value in table.items():
        yield key
        if isinstance(value, dict):
            yield from (inner for inner in _keys_of(value) if "_" in inner)


def redacted(text: str, endpoint: Endpoint) -> str:
    """One short line, without the credentials that an endpoint may echo."""
    for secret in filter(None, (endpoint.api_key, *endpoint.headers.values())):
        token = secret.get_secret_value().rpartition(" ")[2]  # without a scheme such as "Bearer"
        if len(token) >= 4:
            text = text.replace(token, "…")
    return storable(one_line(text, _DETAIL_CHARACTERS))


def _innermost(body: Any) -> Any:
    if isinstance(body, list) and body:  # Gemini
        body = body[0]
    return body.get("error") or body if isinstance(body, dict) else body


def _message(error: Any) -> str:
    if not isinstance(error, dict):
        return str(error).strip()
    message = error.get("message") or error.get("detail") or error
    text = message if isinstance(message, str) else json.dumps(message, ensure_ascii=False)
    metadata = error.get("metadata")  # where OpenRouter puts the words of the provider behind it
    return f"{text}: {metadata['raw']}" if isinstance(metadata, dict) and metadata.get("raw") else text


def _status_meant(labels: list[Any]) -> int:
    for label in map(str, labels):
        if re.fullmatch(r"[45]\d\d", label):
            return int(label)
        if label in _STATUS_BY_LABEL:
            return _STATUS_BY_LABEL[label]
    return 500


def _first_number(patterns: Iterable[str], said: str) -> int | None:
    return next((int(match[1]) for pattern in patterns if (match := re.search(pattern, said))), None)


def _retry_after(headers: Mapping[str, str]) -> float | None:
    value = headers.get("retry-after", "")
    if re.fullmatch(r"\d+(\.\d+)?", value):
        return float(value)
    date = parsedate_tz(value)
    return max(0, mktime_tz(date) - time.time()) if date else None
