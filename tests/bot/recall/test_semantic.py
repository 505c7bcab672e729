"""Recall by meaning, through the real client, on both databases."""

import asyncio

import pytest

from adapters.llm.embeddings import EmbeddingClient
from bot.domain.conversation import Kind
from bot.domain.settings import Endpoint
from bot.recall import Recall, semantic
from tests.support.endpoint import Reply
from tests.support.recall import COUNTER, chatter, said

PUPPY = "We adopted a puppy."
QUESTION = "Any dog?"


async def about_dogs(texts):
    return [[1.0, 0.0] if "puppy" in text or "dog" in text else [0.0, 1.0] for text in texts]


def sent(endpoint):
    return [request.body["input"] for request in endpoint.embedding_requests]


@pytest.fixture
async def embedder(endpoint, monkeypatch):
    monkeypatch.setattr(semantic, "QUESTION_SECONDS", 60)  # a busy machine is not a dead endpoint
    endpoint.embed = about_dogs
    client = EmbeddingClient(Endpoint(id="embedder", base_url=endpoint.url))
    yield client
    await client.close()


@pytest.fixture
async def thread(new_thread, embedder):
    thread = await new_thread(*chatter(40), PUPPY, *chatter(40))
    thread.recaller = Recall(thread.archive, COUNTER, embedder, "first")
    return thread


async def test_passages_are_embedded_once_in_batches_and_never_for_an_answer(thread, endpoint):
    assert await thread.recall(QUESTION) == ""
    assert sent(endpoint) == [[QUESTION]]
    await thread.prepare()
    await thread.prepare()
    assert list(map(len, sent(endpoint))) == [1, 32, 32, 17]
    assert PUPPY in await thread.recall(QUESTION, tokens=20)

    await thread.add("A second puppy came.")
    await thread.prepare()
    assert sent(endpoint)[-1] == ["A second puppy came."]
    assert "second puppy" in await thread.recall(QUESTION, tokens=30)
    assert "second puppy" not in await thread.recall(QUESTION, upto=81)


async def test_an_exact_match_without_a_vector_still_comes_first(thread):
    await thread.prepare()
    await thread.add("dog licence DL-7731")
    assert await thread.recall("dog DL-7731", tokens=12) == "[2025-03-10]\nAda: dog licence DL-7731"


@pytest.mark.parametrize("fault", ["refuses", "hangs"])
async def test_words_serve_while_the_endpoint_is_down_and_it_is_left_alone(
    thread, endpoint, monkeypatch, fault
):
    async def broken(_):
        return Reply(status=503) if fault == "refuses" else await asyncio.Event().wait()

    await thread.prepare()
    endpoint.embed = broken
    monkeypatch.setattr(semantic, "QUESTION_SECONDS", 0.05)
    monkeypatch.setattr(semantic, "COOLDOWN_SECONDS", 3600)
    assert PUPPY in await thread.recall("adopted")
    endpoint.embed = about_dogs
    assert await thread.recall(QUESTION) == ""
    assert [QUESTION] not in sent(endpoint)


async def test_embedding_carries_on_after_an_outage(thread, endpoint, monkeypatch):
    async def fails_after_a_batch(texts):
        return await about_dogs(texts) if len(sent(endpoint)) <= 2 else Reply(status=500)

    monkeypatch.setattr(semantic, "COOLDOWN_SECONDS", 0)
    endpoint.embed = fails_after_a_batch
    await thread.prepare()
    endpoint.embed = about_dogs
    endpoint.embedding_requests.clear()
    await thread.prepare()
    assert list(map(len, sent(endpoint))) == [32, 17]
    assert PUPPY in await thread.recall(QUESTION, tokens=20)


async def test_a_refused_text_or_batch_size_holds_up_nothing(thread, endpoint):
    async def choosy(texts):
        refused = len(texts) > 10 or "lorem ipsum dolor n3" in texts
        return Reply(status=400) if refused else await about_dogs(texts)

    endpoint.embed = choosy
    await thread.prepare()
    endpoint.embedding_requests.clear()
    await thread.prepare()
    assert sent(endpoint) == []
    assert PUPPY in await thread.recall(QUESTION, tokens=20)


async def test_another_model_or_size_makes_the_vectors_anew(thread, endpoint, embedder):
    async def mirrored(texts):
        return [vector[::-1] for vector in await about_dogs(texts)]

    async def longer(texts):
        return [[0.0, *vector] for vector in await about_dogs(texts)]

    await thread.prepare()
    thread.recaller = Recall(thread.archive, COUNTER, embedder, "second")
    for endpoint.embed in (mirrored, longer):
        assert await thread.recall(QUESTION) == ""
        await thread.prepare()
        assert PUPPY in await thread.recall(QUESTION, tokens=20)
    index = await thread.archive.index(thread.conversation)
    assert await thread.archive.vectors(index, "first 2", 0, 100) == []


async def test_cached_vectors_follow_edits_and_stay_within_their_conversation(thread, new_thread):
    other = await new_thread("Nothing here.")
    other.recaller = thread.recaller
    [cat] = await thread.add(said("We have a cat.", kind=Kind.ASSISTANT))
    for each in (thread, other):
        await each.prepare()
    assert "cat" not in await thread.recall(QUESTION, tokens=30)
    assert "puppy" not in await other.recall(QUESTION)

    await thread.edit(cat, "We have a third puppy.")
    await thread.prepare()
    assert "third puppy" in await thread.recall(QUESTION, tokens=30)
    await thread.edit(cat, "We have a cat.")
    assert "cat" not in await thread.recall(QUESTION, tokens=30)

    await thread.start_anew()
    await thread.add("Hello again.")
    await thread.prepare()
    assert "puppy" not in await thread.recall(QUESTION)


async def test_the_cache_is_bounded(thread, new_thread, monkeypatch):
    monkeypatch.setattr(semantic, "CACHE_BYTES", 3_000)
    monkeypatch.setattr(semantic, "CONVERSATION_BYTES", 60)  # ten vectors
    await thread.prepare()
    assert PUPPY not in await thread.recall(QUESTION)
    for _ in range(4):
        other = await new_thread(PUPPY)
        other.recaller = thread.recaller
        await other.prepare()
        assert PUPPY in await other.recall(QUESTION)
    assert len(thread.recaller._semantic._cache) == 2
