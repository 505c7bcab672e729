"""Rate-limited calls to Slack's Web API, with failures sorted by what the caller does next."""

import json
import math
from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import lru_cache
from typing import Any
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import aiohttp
from pydantic import SecretStr

from adapters.chat.responses import json_object
from adapters.chat.retry import OutcomeUnknown, RetryLater
from adapters.slack.rate_limits import MethodRateLimiter
from adapters.slack.settings import SlackSettings
from bot.domain.errors import LongthreadError

Json = dict[str, Any]

_BAD_TOKEN = {"invalid_auth", "not_authed", "token_revoked", "token_expired", "account_inactive"}
_THROTTLED = {"ratelimited", "rate_limited"}
_SERVER_FAULTS = {"internal_error", "fatal_error", "service_unavailable", "request_timeout"}

_guard: ContextVar[Callable[[], None] | None] = ContextVar("guard", default=None)


class SlackError(LongthreadError):
    """Slack refused, and did nothing."""

    def __init__(self, method: str, code: str) -> None:
        super().__init__(f"{method}: {code}")
        self.code = code


class Throttled(RetryLater):
    """A rate limit asks for a longer pause than the caller will wait."""

    def __init__(self, pause: float) -> None:
        super().__init__(pause)
        self.pause = pause


@dataclass(frozen=True)
class Identity:
    """The bot's own user and workspace, from auth.test."""

    user: str
    team: str
    enterprise: str
    url: str  # of the workspace


@dataclass(frozen=True)
class Response:
    """Slack's answer to one request. `body` is empty if it was no JSON object."""

    method: str
    status: int
    headers: Mapping[str, str]
    body: Json

    def result(self) -> Json:
        """The body of a call that succeeded. Raises SlackError or OutcomeUnknown."""
        if self.body.get("ok"):
            return self.body
        if "error" not in self.body or self.body["error"] in _SERVER_FAULTS or self.status >= 500:
            raise OutcomeUnknown
        raise SlackError(self.method, self.body["error"])


class SlackApi:
    """The Web API client that all parts of the adapter share.

    Not the SDK's, whose retries would repeat a post whose answer was lost, and whose proxy ignores NO_PROXY.
    """

    def __init__(self, settings: SlackSettings, share: Callable[[], float] = lambda: 1.0) -> None:
        address = urlsplit(settings.api_url)
        self.proxy = None if proxy_bypass(address.netloc) else getproxies().get(address.scheme)
        hooks = aiohttp.TraceConfig()
        hooks.on_request_chunk_sent.append(_run_guard)
        self.session = aiohttp.ClientSession(
            timeout=aiohttp.ClientTimeout(total=30), proxy=self.proxy, trace_configs=[hooks]
        )
        self.url = f"{settings.api_url}/"
        self._token = settings.bot_token
        self.token_fault: str | None = None
        self._limiter = lru_cache(maxsize=1024)(lambda method, channel: MethodRateLimiter(method, share))

    async def aclose(self) -> None:
        await self.session.close()

    def take_spare(self, method: str) -> None:
        """Pay now, from the previews' budget, for a later call. Raises RetryLater if that is used up."""
        self._limiter(method, "").take_spare()

    async def call(
        self,
        method: str,
        arguments: Json,
        *,
        final: bool = True,
        patience: float = math.inf,
        prepare: Callable[[], Awaitable[None]] | None = None,
        guard: Callable[[], None] | None = None,
    ) -> Json:
        """Raises SlackError or RetryLater. A final call waits out 429s; any other takes only spare budget.

        `prepare` runs once the budget allows the call, and `guard` as its bytes leave. Either may raise.
        `patience` is the longest pause that a final call waits out.
        """
        limiter = self._limiter(method, arguments["channel"] if method == "chat.postMessage" else "")
        while True:
            if limiter.pause > patience:
                raise Throttled(limiter.pause)
            async with limiter.acquire(final=final):
                if prepare:
                    await prepare()
                with _guarded(guard):
                    response = await self.send(method, arguments)
                if response.status != 429 and response.body.get("error") not in _THROTTLED:
                    break
                wait = response.headers.get("Retry-After", "")
                limiter.throttled(max(1, int(wait)) if wait.isdecimal() else 1)
        try:
            body = response.result()
        except SlackError as error:
            if error.code not in _BAD_TOKEN:
                raise
            self.token_fault = error.code
            raise RetryLater from error  # the job waits until someone replaces the token
        self.token_fault = None
        return body

    async def send(self, method: str, arguments: Json, token: SecretStr | None = None) -> Response:
        """One bare request. Raises RetryLater if there is no response."""
        headers = {"Authorization": f"Bearer {(token or self._token).get_secret_value()}"}
        try:
            async with self.session.post(
                self.url + method, data=_payload(method, arguments), headers=headers
            ) as response:
                body = json_object(await response.read())
        except aiohttp.ClientConnectorError:
            raise RetryLater from None
        except (aiohttp.ClientError, TimeoutError):
            raise OutcomeUnknown from None
        return Response(method, response.status, response.headers, body or {})


def _payload(method: str, arguments: Json) -> aiohttp.JsonPayload | Json:
    """JSON for the methods that write, and a form for the rest, some of which take nothing else."""
    given = {name: value for name, value in arguments.items() if value is not None}
    if method.startswith(("chat.", "agents.")):
        return aiohttp.JsonPayload(given, content_type="application/json;charset=utf-8")
    return {name: value if isinstance(value, str) else json.dumps(value) for name, value in given.items()}


@contextmanager
def _guarded(guard: Callable[[], None] | None) -> Iterator[None]:
    if guard:
        guard()
    token = _guard.set(guard)
    try:
        yield
    finally:
        _guard.reset(token)


async def _run_guard(*_: object) -> None:
    """aiohttp calls this just before it writes, so a process that froze on the way here sends nothing."""
    if guard := _guard.get():
        guard()
