"""Why each request gets a client of its own: the work of httpx's pool grows with the open streams."""

import asyncio
import gc
import weakref
from contextlib import AsyncExitStack

import httpcore
import httpx
import pytest

from adapters.llm.connections import Connections
from bot.domain.settings import Model
from tests.support.endpoint import Reply

BODY = {"model": "large", "messages": [{"role": "user", "content": "Hello"}], "stream": True}


@pytest.fixture
def inspected(endpoint, monkeypatch):
    """How many connections a pool inspects to open one more stream beside ten."""
    seen, has_expired = set(), httpcore.AsyncHTTPConnection.has_expired

    def spy(connection):
        seen.add(connection)
        return has_expired(connection)

    async def inspected(open_stream):
        endpoint.script(*[Reply(["a", "b"], hold=asyncio.Event())] * 11)
        async with AsyncExitStack() as streams:
            for _ in range(11):
                seen.clear()
                assert (await streams.enter_async_context(open_stream())).is_success
            return len(seen)

    monkeypatch.setattr(httpcore.AsyncHTTPConnection, "has_expired", spy)
    return inspected


async def test_a_request_does_no_work_for_the_other_streams(endpoint, inspected):
    model, connections = Model(id="large", base_url=endpoint.url, context_window=128_000), Connections()
    try:
        assert await inspected(lambda: connections.open(model, "/chat/completions", BODY)) == 0
    finally:
        await connections.close()


async def test_the_pool_of_httpx_still_does(endpoint, inspected):
    async with httpx.AsyncClient(base_url=endpoint.url) as client:
        count = await inspected(lambda: client.stream("POST", "/chat/completions", json=BODY))
    assert count == 10, "measure whether one shared client will now do"


async def test_a_request_is_freed_without_a_garbage_collection(ask, monkeypatch):
    sent, send = [], httpx.AsyncClient.send

    def spy(client, request, **options):
        sent.append(weakref.ref(request))
        return send(client, request, **options)

    monkeypatch.setattr(httpx.AsyncClient, "send", spy)
    gc.disable()
    try:
        await ask()
        assert [request() for request in sent] == [None]
    finally:
        gc.enable()
