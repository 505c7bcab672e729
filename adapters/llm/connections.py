"""HTTP to model endpoints: connections, credentials, and the translation of network errors."""

import json
import logging
import ssl
from collections import defaultdict
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from functools import cache
from typing import Any

import httpcore  # noqa: F401  # httpx would import it in the middle of the first answer
import httpx

from adapters.llm.failures import failure, redacted
from bot.domain.errors import Cause, ModelError
from bot.domain.llm import Json
from bot.domain.settings import Endpoint, Model

CONNECT_SECONDS = 10
_ANTHROPIC_VERSION = "2023-06-01"
_SPARE_CONNECTIONS = 20
_ERROR_BYTES = 65_536
_ANSWER_BYTES = 64_000_000
# No limit on reading: a local server sends its headers only after prefill. Callers set a total deadline.
_TIMEOUT = httpx.Timeout(None, connect=CONNECT_SECONDS)
# People take longer to reply than the 5 s after which httpx would make a new TLS connection.
_LIMITS = httpx.Limits(keepalive_expiry=55)

# Their logs quote addresses and headers, which may hold a key.
for _name in ("httpx", "httpcore"):
    logging.getLogger(_name).setLevel(logging.WARNING)

_certificates = cache(httpx.create_ssl_context)  # loading them takes as long as ten requests


class Connections:
    """Lends each request a client of its own.

    httpx's pool looks at every connection whenever a request starts or ends, which costs seconds with
    hundreds of streams. With a limit on idle connections it is quicker, but reuses hardly any once more
    than that many are open. A stack of clients with one connection each has neither fault.
    """

    def __init__(self) -> None:
        self._spare: defaultdict[str, list[httpx.AsyncClient]] = defaultdict(list)
        self._closed = False
        self._verify = _certificates()

    @asynccontextmanager
    async def open(
        self,
        endpoint: Endpoint,
        path: str,
        body: Json | None = None,
        on_sent: Callable[[], None] = lambda: None,
    ) -> AsyncIterator[httpx.Response]:
        """POST the body, or GET without one. The response is unread, and may have any status."""
        spare = self._spare[endpoint.base_url]
        client = spare.pop() if spare else self._new_client()
        method = "GET" if body is None else "POST"
        content = None if body is None else json.dumps(body, ensure_ascii=False).encode(errors="replace")
        response: httpx.Response | None = None

        async def trace(event: str, _: object) -> None:
            if event.endswith("send_request_body.complete"):
                on_sent()

        try:
            async with client.stream(
                method,
                _address(endpoint.base_url, path),
                content=content,
                headers=_headers(endpoint),
                extensions={"trace": trace},
            ) as response:
                yield response
        except (httpx.HTTPError, httpx.InvalidURL, ssl.SSLError) as error:
            cause = Cause.UNREACHABLE if response is None else Cause.INTERRUPTED
            raise ModelError(cause, redacted(str(error) or type(error).__name__, endpoint)) from None
        finally:
            if response is not None:
                # A response and its stream refer to each other, which would keep the request's body
                # until the next garbage collection.
                response.stream = httpx.ByteStream(b"")
            if len(spare) < _SPARE_CONNECTIONS and not self._closed:
                spare.append(client)
            else:
                await client.aclose()

    async def fetch(self, endpoint: Endpoint, path: str, body: Json | None = None) -> Any:
        async with self.open(endpoint, path, body) as response:
            return await read_json(response, endpoint)

    async def close(self) -> None:
        self._closed = True
        for spare in list(self._spare.values()):
            while spare:
                await spare.pop().aclose()

    def _new_client(self) -> httpx.AsyncClient:
        try:
            return httpx.AsyncClient(verify=self._verify, timeout=_TIMEOUT, limits=_LIMITS)
        except (ImportError, ValueError, httpx.InvalidURL):  # their messages may quote the proxy's password
            detail = "ALL_PROXY, HTTP_PROXY or HTTPS_PROXY is set, but not to an HTTP proxy"
            raise ModelError(Cause.UNREACHABLE, detail) from None


async def read_json(response: httpx.Response, endpoint: Endpoint, effort: Json | None = None) -> Any:
    """The JSON of a good response. Any other becomes a ModelError."""
    limit = _ANSWER_BYTES if response.is_success else _ERROR_BYTES
    content = bytearray()
    async for piece in response.aiter_bytes():
        content += piece
        if len(content) > limit:
            break
    try:
        answer = json.loads(content)
    except (ValueError, RecursionError):
        answer = content[:_ERROR_BYTES].decode(errors="replace")
    if (
        not response.is_success
        or isinstance(answer, str)
        or (isinstance(answer, dict) and answer.get("error"))
    ):
        raise failure(response.status_code, answer, endpoint, effort, response.headers)
    return answer


def speaks_messages(endpoint: Endpoint) -> bool:
    return isinstance(endpoint, Model) and endpoint.api == "messages"


@cache
def _address(base_url: str, path: str) -> httpx.URL:
    base, mark, query = base_url.partition("?")  # such as Azure's api-version
    return httpx.URL(f"{base.rstrip('/')}{path}{'&' if mark and '?' in path else mark}{query}")


def _headers(endpoint: Endpoint) -> dict[str, str]:
    headers = {"content-type": "application/json", "user-agent": "longthread"}
    key = endpoint.api_key.get_secret_value() if endpoint.api_key else ""
    if speaks_messages(endpoint):
        headers |= {"anthropic-version": _ANTHROPIC_VERSION} | ({"x-api-key": key} if key else {})
    elif key:
        headers["authorization"] = f"Bearer {key}"
    return headers | {name.lower(): value.get_secret_value() for name, value in endpoint.headers.items()}
