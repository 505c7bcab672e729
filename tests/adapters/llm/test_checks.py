import asyncio

import pytest

from adapters.llm.checks import check_embeddings, check_model
from bot.domain.settings import Endpoint, Model
from tests.support.endpoint import Reply


def listed(**fields):
    return {"/v1/models": {"data": [{"id": "other", "context_length": 999}, {"id": "large", **fields}]}}


LOADED = [{"config": {"context_length": 4096}}]
WINDOWS = {
    "DeepSeek": listed(context_window=4096),
    "OpenRouter": listed(context_length=4096),
    "vLLM": listed(max_model_len=4096),
    "Ark": listed(token_limits={"context_window": 4096}),
    "llama.cpp": {"/v1/models": {"data": [{"id": "a.gguf", "meta": {"n_ctx": 4096, "n_ctx_train": 8192}}]}},
    "Ollama": listed() | {"/api/ps": {"models": [{"name": "large:latest", "context_length": 4096}]}},
    "LM Studio": listed() | {"/api/v1/models": {"models": [{"key": "large", "loaded_instances": LOADED}]}},
    "LiteLLM": listed()
    | {"/model/info": {"data": [{"model_name": "large", "model_info": {"max_input_tokens": 4096}}]}},
}


def model(endpoint, **settings):
    return Model(**{"id": "large", "base_url": endpoint.url, "context_window": 8192} | settings)


@pytest.mark.parametrize("pages", WINDOWS.values(), ids=WINDOWS)
async def test_a_window_larger_than_the_servers_is_found(endpoint, pages):
    endpoint.pages = pages
    _, window = await check_model(model(endpoint))
    assert window.remedy.startswith("Set context_window = 4096")


@pytest.mark.parametrize(
    "pages", [listed(), listed(context_length=None), {"/v1/models": None}, {"/v1/models": 7}]
)
async def test_a_server_that_keeps_its_window_to_itself_is_no_fault(endpoint, pages):
    endpoint.pages = pages
    _, window = await check_model(model(endpoint))
    assert ("on trust" in window.text, window.remedy) == (True, "")


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"effort": "ultra"}, "Change effort"),
        ({"tools": True}, "does not support tools"),
        ({"id": "small", "context_window": 64_000, "max_output_tokens": 32_000}, "Lower context_window"),
    ],
)
async def test_the_model_is_asked_with_its_own_settings(endpoint, settings, words):
    endpoint.without_tools.add("large")
    [finding] = await check_model(model(endpoint, **settings))
    assert finding.remedy
    assert words in finding.text + finding.remedy


async def test_an_address_with_the_whole_path(endpoint):
    [finding] = await check_model(model(endpoint, base_url=f"{endpoint.url}/chat/completions"))
    assert finding.remedy == "Remove /chat/completions from the end of base_url."


async def test_a_rambling_model_is_not_heard_out(endpoint):
    endpoint.script(Reply(["word " * 100, "more"], hold=asyncio.Event()))
    answer, _ = await check_model(model(endpoint))
    assert answer.text == "answers"


async def test_embedding_models(endpoint):
    [good] = await check_embeddings(Endpoint(id="embedder", base_url=endpoint.url))
    [bad] = await check_embeddings(Endpoint(id="absent", base_url=endpoint.url))
    assert (good.text, good.remedy) == ("gives vectors of 64 numbers", "")
    assert bad.remedy.startswith("Set embedding_model")
