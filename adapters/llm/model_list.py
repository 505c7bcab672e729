"""Asking a server which models it has, and what window it really gives them."""

import asyncio
from typing import Any

from adapters.llm.connections import Connections, speaks_messages
from bot.domain.errors import ModelError
from bot.domain.llm import Json
from bot.domain.settings import Endpoint

_SECONDS = 10
_Keys = tuple[str | int, ...]

# Where an entry of /models has the window.
_LISTED_WINDOWS: tuple[_Keys, ...] = (
    ("context_window",),  # DeepSeek
    ("context_length",),  # OpenRouter
    ("max_model_len",),  # vLLM
    ("max_input_tokens",),  # Anthropic
    ("meta", "n_ctx"),  # llama.cpp
    ("token_limits", "context_window"),  # Ark
)
# Servers with a list of their own beside /v1: its path, the key of the list, an entry's name, its window.
_NATIVE_LISTS: tuple[tuple[str, str, str, _Keys], ...] = (
    ("/api/ps", "models", "name", ("context_length",)),  # Ollama, for loaded models
    ("/api/v1/models", "models", "key", ("loaded_instances", 0, "config", "context_length")),  # LM Studio
    ("/model/info", "data", "model_name", ("model_info", "max_input_tokens")),  # LiteLLM
)


class ModelList:
    def __init__(self, connections: Connections, endpoint: Endpoint) -> None:
        self._connections = connections
        self._endpoint = endpoint
        self._path = "/models?limit=1000" if speaks_messages(endpoint) else "/models"  # else it lists 20

    async def ids(self, base_url: str | None = None) -> list[str]:
        """The models listed here or at another path of this server; none if there is no list."""
        entries = await self._entries(base_url or self._endpoint.base_url, self._path, "data")
        return [str(entry["id"]) for entry in entries if "id" in entry]

    async def window(self) -> int | None:
        base_url, model = self._endpoint.base_url, self._endpoint.id
        listed = await self._entries(base_url, self._path, "data")
        # A server with one model, such as llama.cpp, answers to any id.
        for entry in listed if len(listed) == 1 else (entry for entry in listed if entry.get("id") == model):
            for keys in _LISTED_WINDOWS:
                if window := _number(entry, keys):
                    return window
        for path, key, name, keys in _NATIVE_LISTS:
            for entry in await self._entries(base_url.removesuffix("/v1"), path, key):
                if entry.get(name) in (model, f"{model}:latest") and (window := _number(entry, keys)):
                    return window
        return None

    async def _entries(self, base_url: str, path: str, key: str) -> list[Json]:
        try:
            async with asyncio.timeout(_SECONDS):
                page = await self._connections.fetch(
                    self._endpoint.model_copy(update={"base_url": base_url}), path
                )
        except (ModelError, TimeoutError):
            return []
        entries = page.get(key) if isinstance(page, dict) else page
        return [entry for entry in entries if isinstance(entry, dict)] if isinstance(entries, list) else []


def _number(value: Any, keys: _Keys) -> int | None:
    try:
        for key in keys:
            value = value[key]
        return int(value)
    except (LookupError, TypeError, ValueError, OverflowError):
        return None
