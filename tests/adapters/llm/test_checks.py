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


PRICES = {"input": 1, "output": 5}


@pytest.mark.parametrize(
    ("settings", "advice"),
    [
        ({"id": "openai/gpt-5.6"}, ['Set cache = "openai".']),
        ({"id": "gpt-5.5", "prices": PRICES, "idle_compact_seconds": 9000}, []),
        ({"id": "anthropic/claude-a"}, ['Set cache = "anthropic".']),
        ({"cache": "anthropic", "prices": PRICES}, ["Set prices.cache_write."]),
        ({"cache": "anthropic", "idle_compact_seconds": 300}, ["Set idle_compact_seconds below 300."]),
        ({"cache": "anthropic", "idle_compact_seconds": 300, "cache_ttl": "1h"}, []),
        ({"cache": "openai", "prices": PRICES | {"cache_write": 1.25}}, []),
    ],
)
async def test_settings_that_waste_a_cache_get_a_note_and_are_no_fault(endpoint, settings, advice):
    endpoint.windows[settings.get("id", "large")] = 8192
    findings = await check_model(model(endpoint, **settings))
    assert [finding.remedy for finding in findings if finding.remedy] == advice
    assert not any(finding.is_fault for finding in findings)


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
