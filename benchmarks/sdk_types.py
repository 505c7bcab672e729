"""The stand-in for hosted models, against the official SDKs' types: `python -m benchmarks.sdk_types`.

It needs `pip install openai anthropic`. The real client makes requests with all that Longthread uses, which
the types must allow. Each is then spoiled in every single place, and where the types no longer allow it, the
stand-in must refuse it.
"""

import asyncio
import sys
from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, NotRequired, Required, Union, get_args, get_origin

import httpx
from anthropic.types.message_create_params import MessageCreateParamsStreaming
from openai.types.chat.completion_create_params import CompletionCreateParamsStreaming
from openai.types.responses.response_create_params import ResponseCreateParamsStreaming
from typing_extensions import get_type_hints, is_typeddict

from adapters.llm.client import ModelClient
from benchmarks.rig import report
from bot.domain.llm import ChatMessage, Image, Request, ToolSpec
from bot.domain.settings import Model
from tests.support.endpoint import Call, Endpoint, Reply

APIS = {
    "chat": (CompletionCreateParamsStreaming, "openai", "12h"),
    "responses": (ResponseCreateParamsStreaming, "openai", "12h"),
    "messages": (MessageCreateParamsStreaming, "anthropic", "1h"),
}
TOOLS = (ToolSpec("look", "Looks.", {"type": "object", "properties": {"at": {"type": "string"}}}),)


@cache
def fields_of(typed):
    return get_type_hints(typed, include_extras=True)


def allows(typed, value):
    origin, args = get_origin(typed), get_args(typed)
    if origin in (Required, NotRequired, Annotated):
        return allows(args[0], value)
    if origin in (Union, UnionType):
        return any(allows(each, value) for each in args)
    if origin is Literal:
        return any(type(each) is type(value) and each == value for each in args)
    if is_typeddict(typed):
        fields = fields_of(typed)
        needed = {name for name, each in fields.items() if get_origin(each) is Required}
        has_keys = isinstance(value, dict) and needed <= value.keys() <= fields.keys()
        return has_keys and all(allows(fields[name], each) for name, each in value.items())
    if origin is dict:
        return isinstance(value, dict)
    if origin and issubclass(origin, Iterable):
        return isinstance(value, list) and all(allows(args[0], each) for each in value)
    return typed in (object, Any) or type(value) in {float: (int, float), None: (NoneType,)}.get(
        typed, (typed,)
    )


def spoiled(value, path=""):
    """Copies of the value, each with one thing missing, unknown or wrong, and what that is."""
    for wrong in (None, 7, "nonsense", [7]):
        yield f"{path} = {wrong!r}", wrong
    if isinstance(value, dict):
        yield f"{path}.unknown", value | {"unknown": 1}
        for key, each in value.items():
            yield f"no {path}.{key}", {other: kept for other, kept in value.items() if other != key}
            yield from ((what, value | {key: bad}) for what, bad in spoiled(each, f"{path}.{key}"))
    elif isinstance(value, list):
        for at, each in enumerate(value):
            for what, bad in spoiled(each, f"{path}.{at}"):
                yield what, [*value[:at], bad, *value[at + 1 :]]


def as_typed(body):
    """The one known difference: the types require a reasoning item's id, which the API looks for in vain."""
    if not isinstance(items := body.get("input"), list):
        return body
    named = ({"id": "rs_1"} | e if isinstance(e, dict) and "encrypted_content" in e else e for e in items)
    return body | {"input": list(named)}


async def converse(endpoint, api, cache, ttl):
    """A tool loop with an image, reasoning and effort: plain, and then with marks."""
    client = ModelClient()
    keys = {"api": api, "cache": cache, "cache_ttl": ttl, "max_output_tokens": 4000}
    model = Model(id="large", base_url=endpoint.url, context_window=128_000, **keys)
    for cut in (None, 5):
        messages = (
            ChatMessage("system", "Brief", breakpoint=cut),
            ChatMessage("user", "Look. Now.", (Image("image/png", b"PNG"),), breakpoint=cut),
        )
        # OpenAI's Chat Completions has no reasoning to send back.
        endpoint.script(Reply("I will.", calls=[Call("look")], reasoning="" if api == "chat" else "Hm"))
        request = Request(model, messages, "high", TOOLS)
        said = await client.complete(request, lambda _: None)
        messages += (
            ChatMessage("assistant", said.text, calls=said.calls, provider_state=said.provider_state),
            ChatMessage("tool", "Seen.", call_id=said.calls[0].id, breakpoint=cut),
        )
        await client.complete(replace(request, messages=messages, may_call=False), lambda _: None)
    await client.close()


async def compare(api, typed, cache, ttl):
    async with Endpoint() as endpoint, httpx.AsyncClient(headers={"anthropic-version": "1"}) as http:
        endpoint.caches["large"] = cache
        await converse(endpoint, api, cache, ttl)
        ours, tried = list(endpoint.requests), 0
        faults = {f"not allowed: {r.body}" for r in ours if not allows(typed, as_typed(r.body))}
        for request in ours:
            for what, body in spoiled(request.body):
                if isinstance(body, dict) and not allows(typed, as_typed(body)):
                    tried += 1
                    url = endpoint.url + request.path.removeprefix("/v1")
                    if (status := (await http.post(url, json=body)).status_code) != 400:
                        faults.add(f"{status} for {what}")
    report(api=api, requests=len(ours), spoiled=tried, faults=sorted(faults))
    return len(faults)


if __name__ == "__main__":
    sys.exit(sum(asyncio.run(compare(api, *rest)) for api, rest in APIS.items()) > 0)
