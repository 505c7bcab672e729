"""What `longthread doctor` says about models and the tokenizer."""

import asyncio
import difflib
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager
from dataclasses import replace
from typing import TypeVar
from urllib.parse import urlsplit

from adapters.llm.apis import APIS
from adapters.llm.cache_marks import cache_of
from adapters.llm.client import ModelClient
from adapters.llm.connections import Connections
from adapters.llm.embeddings import EmbeddingClient
from adapters.llm.model_list import ModelList
from adapters.llm.tokenizer import Tokenizer
from bot.domain.errors import Cause, ModelError, Overflow
from bot.domain.findings import Finding
from bot.domain.llm import ChatMessage, Request, ToolSpec
from bot.domain.settings import Endpoint, Model

_ANSWER_SECONDS = 120
_TOKENIZER_SECONDS = 20
_ENOUGH_CHARACTERS = 200
_QUESTION = (ChatMessage("system", "You are being tested."), ChatMessage("user", "Reply with the word OK."))
_TOOL = ToolSpec("wait", "Does nothing.", {"type": "object", "properties": {"seconds": {"type": "number"}}})

_ADVICE = {
    Cause.KEY: ("the key is refused", "Check api_key, and that the key may use this model."),
    Cause.BUSY: ("the endpoint is too busy", "Try again later, and check your rate limits at the provider."),
    Cause.SERVER: ("the server fails", "Look at the server's log, or the provider's status page."),
    Cause.UNREACHABLE: ("cannot be reached", "Check base_url, and that the server is running."),
    Cause.TIMEOUT: (
        "is too slow",
        "If the model was still loading, try again. Else look at the server's log.",
    ),
    Cause.NOT_AN_API: ("what answers is no such API", "Check base_url. It usually ends in /v1."),
    Cause.INTERRUPTED: ("the answer broke off", "Look at the server's log, and at any proxy in between."),
    Cause.RUNAWAY: ("the answer does not end", "Set max_output_tokens, and check the chat template."),
    Cause.EFFORT: (
        "its effort level is refused",
        "Change effort, or give that level other fields in efforts.",
    ),
}
_REFUSED = ("the request is refused", "Check id and base_url, and any setting that the message names.")


_Client = TypeVar("_Client", Connections, ModelClient, EmbeddingClient)


class _HeardEnough(Exception):
    pass


async def check_model(model: Model) -> list[Finding]:
    """Ask one short question just as the bot would, then ask the server for the window."""
    subject = f"model {model.title}"
    async with _closing(Connections()) as connections, _closing(ModelClient()) as client:
        model_list = ModelList(connections, model)
        try:
            text = await _ask(client, model)
        except ModelError as error:
            return [await _diagnosis(subject, error, model, model_list, "id")]
        window = _window_finding(subject, model, await model_list.window())
        return [Finding(subject, text), window, *_cache_findings(subject, model, client)]


async def check_embeddings(endpoint: Endpoint) -> list[Finding]:
    subject = f"embedding model {endpoint.id}"
    async with _closing(EmbeddingClient(endpoint)) as client, _closing(Connections()) as connections:
        try:
            [vector] = await client.embed(["test"])
        except ModelError as error:
            model_list = ModelList(connections, endpoint)
            return [await _diagnosis(subject, error, endpoint, model_list, "embedding_model")]
    return [Finding(subject, f"gives vectors of {len(vector):,} numbers")]


async def check_tokenizer(name: str) -> list[Finding]:
    if name == "estimate":
        return [Finding("tokenizer", "estimates from bytes, as configured")]
    tokenizer = Tokenizer(name)
    tokenizer.start()
    await asyncio.to_thread(tokenizer.wait, _TOKENIZER_SECONDS)
    if tokenizer.name == "tiktoken":
        return [Finding("tokenizer", f"{name} loads")]
    remedy = 'Point TIKTOKEN_CACHE_DIR at a copy of it, or accept that with tokenizer = "estimate".'
    return [
        Finding("tokenizer", f"{name} could not be downloaded, so tokens are estimated from bytes", remedy)
    ]


async def _ask(client: ModelClient, model: Model) -> str:
    def stop_a_ramble(text: str) -> None:
        if len(text) > _ENOUGH_CHARACTERS:
            raise _HeardEnough

    model = model.model_copy(update={"timeout_seconds": min(model.timeout_seconds, _ANSWER_SECONDS)})
    messages = tuple(
        each if model.cache == "prefix" else replace(each, breakpoint=len(each.text)) for each in _QUESTION
    )
    request = Request(model, messages, model.effort, (_TOOL,) if model.tools else ())
    try:
        completion = await client.complete(request, stop_a_ramble)
    except _HeardEnough:
        return "answers"
    return "answers" if completion.usage else "answers, but reports no usage, so its figures are estimates"


def _cache_findings(subject: str, model: Model, client: ModelClient) -> list[Finding]:
    if client.marks.is_refused_by(model.title):
        remedy = 'Remove cache_ttl, or set cache to the kind that this model has, such as "prefix".'
        return [Finding(subject, f'refuses the marks of cache = "{model.cache}"', remedy)]
    return [Finding(subject, text, remedy, optional=True) for text, remedy in _cache_advice(model)]


def _cache_advice(model: Model) -> Iterator[tuple[str, str]]:
    """Settings with which the model answers, but costs more than it need, or than is shown."""
    kind = cache_of(model.id)
    if model.api == "chat" and urlsplit(model.base_url).hostname == "api.anthropic.com":
        yield "caches nothing on this API", 'Set api = "messages" and cache = "anthropic".'
    elif kind == "anthropic" and model.cache != kind:
        yield "caches nothing without marks", 'Set cache = "anthropic".'
    elif kind == "openai" and model.cache != kind:
        yield "caches nothing after a compaction without marks", 'Set cache = "openai".'
    if (life := model.cache_seconds) is None:
        return
    if model.prices and model.prices.cache_write is None:
        yield "its cache writes are priced as plain input, which is too low", "Set prices.cache_write."
    if (model.idle_compact_seconds or 0) >= life:
        yield "its idle summaries come after the cache has expired", f"Set idle_compact_seconds below {life}."


def _window_finding(subject: str, model: Model, served: int | None) -> Finding:
    ours = model.context_window
    if served is None:
        return Finding(subject, f"the server does not tell its window, so {ours:,} is taken on trust")
    if served >= ours:
        return Finding(subject, f"context_window {ours:,} is within the server's {served:,}")
    remedy = f"Set context_window = {served}, or give the server a larger window."
    return Finding(subject, f"context_window is {ours:,}, but the server gives only {served:,}", remedy)


async def _diagnosis(
    subject: str, error: ModelError, endpoint: Endpoint, model_list: ModelList, id_key: str
) -> Finding:
    text, remedy = _ADVICE.get(error.cause, _REFUSED)
    if isinstance(error, Overflow):
        text = "even a short question overflows"
        remedy = "Lower context_window and max_output_tokens to what the server allows."
    elif error.cause is Cause.KEY and not endpoint.api_key:
        text, remedy = "the server wants a key", "Set api_key."
    elif error.cause in (Cause.REJECTED, Cause.NOT_AN_API, Cause.SERVER):  # LM Studio has no 404
        ids = await model_list.ids()
        if not ids and (better := await _better_address(endpoint, model_list)):
            text, remedy = "base_url is not where the API is", f"{better}."
        elif ids and endpoint.id not in ids and "model" in error.detail.lower():
            nearest = difflib.get_close_matches(endpoint.id, ids, n=5, cutoff=0)
            text = f"the server has no model {endpoint.id}"
            remedy = f"Set {id_key} to one that it has, such as {', '.join(nearest)}."
    return Finding(subject, f"{text} ({error.detail})" if error.detail else text, remedy)


async def _better_address(endpoint: Endpoint, model_list: ModelList) -> str | None:
    # The address itself is not repeated, since it may hold a password.
    base_url = endpoint.base_url
    for ending in (*(api.path for api in APIS.values()), "/embeddings"):
        if base_url.endswith(ending):
            return f"Remove {ending} from the end of base_url"
    for ending in ("/v1", "/api/v1"):
        if await model_list.ids(base_url + ending):
            return f"Add {ending} to the end of base_url"
    return None


@asynccontextmanager
async def _closing(client: _Client) -> AsyncIterator[_Client]:
    try:
        yield client
    finally:
        await client.close()
