import pytest

from adapters.llm.client import ModelClient
from bot.domain.llm import ChatMessage, Request
from bot.domain.settings import Model


@pytest.fixture
def shown():
    return []


@pytest.fixture
async def ask(endpoint, shown):
    """Complete against the stand-in. Keywords that are not the request's are the model's settings."""
    client = ModelClient(first_pause=0)

    async def ask(*messages, level=None, offered_tools=(), may_call=True, on_text=shown.append, **settings):
        model = Model(**{"id": "large", "base_url": endpoint.url, "context_window": 128_000} | settings)
        messages = messages or (ChatMessage("system", "Be brief."), ChatMessage("user", "Hello"))
        return await client.complete(Request(model, messages, level, offered_tools, may_call), on_text)

    yield ask
    await client.close()


@pytest.fixture(params=["chat", "responses", "messages"])
def api(request):
    return request.param
