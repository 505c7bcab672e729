"""nio's client, with every failure raised as one error and no hidden retries."""

import json
import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any
from urllib.parse import quote, urlencode

from aiohttp import ClientError, ClientResponse, ClientSession
from nio import AsyncClient, AsyncClientConfig
from nio.store import SqliteStore

from adapters.chat.responses import json_object
from adapters.matrix.fields import Json, text_at
from bot.domain.errors import LongthreadError
from bot.domain.text import one_line

logging.getLogger("nio").setLevel(logging.CRITICAL)  # it quotes the events that it finds fault with

NOTHING = {"not_types": ["*"]}  # as a filter
_NOT_MATRIX = "an answer that is not Matrix"
_DEFAULT_WAIT_SECONDS = 5.0  # after a 429 that names none


class MatrixError(LongthreadError):
    """A failed request to the homeserver.

    `status` is 0 where no answer came. `wait` is the pause that a 429 asked for. `expired` is a 401 after
    which the device still exists.
    """

    def __init__(
        self, status: int, code: str = "", wait: float | None = None, *, text: str = "", expired: bool = False
    ) -> None:
        super().__init__(text or f"{status} {code}".strip())
        self.status = status
        self.code = code
        self.wait = wait
        self.expired = expired

    @property
    def is_transient(self) -> bool:
        """Worth another try. An answer without a code comes from a proxy whose homeserver is away."""
        if self.status in (0, 401, 408, 429) or self.status >= 500:
            return True
        return not self.code and self.status in (200, 404)


def route(*segments: str, version: str = "v3", **query: str | int) -> str:
    path = "/".join(quote(segment, safe="") for segment in segments)
    given = urlencode({name: value for name, value in query.items() if value != ""})
    return f"/_matrix/client/{version}/{path}" + (f"?{given}" if given else "")


@contextmanager
def network_errors() -> Iterator[None]:
    try:
        yield
    except (ClientError, TimeoutError) as error:
        raise MatrixError(0, text=f"no answer ({type(error).__name__})") from error


class Client(AsyncClient):  # type: ignore[misc]
    """Makes requests to the homeserver. `call` returns plain JSON.

    nio's typed responses check each event against several schemas and write to its store on every sync,
    so they are used only for keys.
    """

    def __init__(self, homeserver: str) -> None:
        super().__init__(homeserver, config=AsyncClientConfig(store=SqliteStore))
        self.client_session = ClientSession()  # nio's own traces every request, to show uploads' progress

    async def call(self, method: str, path: str, body: Json | None = None, *, seconds: float = 60) -> Json:
        data = None if body is None else json.dumps(body)
        return await self.json_of(await self.request(method, path, data, "application/json", seconds))

    async def call_for_list(self, path: str) -> list[Json]:
        response = await self.request("GET", path, None, "application/json", 60)
        with network_errors(), suppress(ValueError):
            if isinstance(body := json.loads(await response.read()), list):
                return body
        raise MatrixError(200, text=_NOT_MATRIX)

    async def room_at(self, address: str, seconds: float = 60) -> str:
        """The directory is asked, because a room can claim any address for itself."""
        return text_at(
            await self.call("GET", route("directory", "room", address), seconds=seconds), "room_id"
        )

    async def request(
        self, method: str, path: str, data: object, media_type: str, seconds: float
    ) -> ClientResponse:
        headers = {"Content-Type": media_type}
        if self.access_token:
            headers["Authorization"] = f"Bearer {self.access_token}"
        return await self.send(method, path, data, headers, None, seconds)

    async def send(self, *request: Any) -> ClientResponse:
        with network_errors():
            response: ClientResponse = await super().send(*request)
        if response.ok:
            return response
        body = await self.json_of(response)
        wait = _wait(response, body) if response.status == 429 else None
        code = one_line(text_at(body, "errcode"), 60)
        raise MatrixError(response.status, code, wait, expired=body.get("soft_logout") is True)

    @staticmethod
    async def json_of(response: ClientResponse) -> Json:
        with network_errors():
            body = json_object(await response.read())
        if body is None and response.ok:
            raise MatrixError(200, text=_NOT_MATRIX)
        return body or {}


def _wait(response: ClientResponse, body: Json) -> float:
    if isinstance(milliseconds := body.get("retry_after_ms"), int):
        return max(milliseconds, 10) / 1000
    header = response.headers.get("Retry-After", "")
    return max(float(header), 1) if header.isdecimal() else _DEFAULT_WAIT_SECONDS
