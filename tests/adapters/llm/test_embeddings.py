from contextlib import suppress

import pytest

from adapters.llm.embeddings import EmbeddingClient, embedding_endpoint
from bot.domain.errors import Cause, ModelError
from bot.domain.settings import Endpoint, Settings
from tests.support.endpoint import Reply


@pytest.fixture
async def embed_with(endpoint):
    client = EmbeddingClient(Endpoint(id="embedder", base_url=endpoint.url))

    async def embed_with(answer):
        async def embed(texts):
            return answer

        endpoint.embed = embed
        return await client.embed(["one", ""])

    yield embed_with
    await client.close()


async def test_vectors_come_in_the_order_of_the_texts(embed_with):
    rows = [{"index": 1, "embedding": [2]}, {"index": 0, "embedding": [1]}]
    assert await embed_with(Reply(error={"data": rows})) == [[1.0], [2.0]]


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (Reply(status=500), Cause.SERVER),
        (Reply(html="<html>"), Cause.NOT_AN_API),
        ([[1.0]], Cause.NOT_AN_API),
        ([[1.0], [1.0, 2.0]], Cause.NOT_AN_API),
        ([[1.0], [float("nan")]], Cause.NOT_AN_API),
        ([[1.0], None], Cause.NOT_AN_API),
    ],
)
async def test_a_bad_answer_fails_without_a_retry(embed_with, endpoint, answer, cause):
    with pytest.raises(ModelError) as caught:
        await embed_with(answer)
    assert (caught.value.cause, len(endpoint.embedding_requests)) == (cause, 1)


def test_the_default_models_key_goes_to_no_other_address():
    model = {"id": "a", "base_url": "http://127.0.0.1:1", "api_key": "key", "context_window": 8192}

    def endpoint(**recall):
        return embedding_endpoint(Settings(models=[model], recall=recall))

    assert endpoint() is None
    assert endpoint(embedding_model="e").api_key.get_secret_value() == "key"
    assert endpoint(embedding_model="e", base_url="http://127.0.0.1:2").api_key is None


async def test_only_a_served_request_is_a_try(endpoint):
    tries = []
    for model in ("embedder", "no such model"):
        client = EmbeddingClient(Endpoint(id=model, base_url=endpoint.url))
        with suppress(ModelError):
            await client.embed(["x" * 400], tries)
        await client.close()
    assert [(each.usage.input, each.is_whole) for each in tries] == [(100, False)]
