"""Rate-limited calls to Slack's Web API, with failures sorted by what the caller does next."""

import json
import logging
import math
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import lru_cache
from typing import Any
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import aiohttp
from slack_sdk.errors import SlackApiError
from slack_sdk.web.async_client import AsyncWebClient
from slack_sdk.web.async_slack_response import AsyncSlackResponse

from adapters.chat.retry import RetryLater
from adapters.slack.rate_limits import MethodRateLimiter
from adapters.slack.settings import SlackSettings
from bot.domain.errors import LongthreadError

Json = dict[str, Any]

# Slack's libraries quote payloads and socket tickets in their logs.
SILENT = logging.getLogger(f"{__name__}.library")
SILENT.setLevel(logging.CRITICAL + 1)

BAD_TOKEN = {"invalid_auth", "not_authed", "token_revoked", "token_expired", "account_inactive"}
_THROTTLED = {"ratelimited", "rate_limited"}
_SERVER_FAULTS = {"internal_error", "fatal_error", "service_unavailable", "request_timeout"}

_guard: ContextVar[Callable[[], None] | None] = ContextVar("guard", default=None)


class SlackError(LongthreadError):
    """Slack refused, and did nothing."""

    def __init__(self, method: str, code: str) -> None:
        super().__init__(f"{method}: {code}")
        self.code = code


class OutcomeUnknown(RetryLater):
    """No clear answer came back: the call may have taken effect."""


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


class SlackApi:
    """The Web API client that all parts of the adapter share."""

    def __init__(self, settings: SlackSettings, share: Callable[[], float] = lambda: 1.0) -> None:
        address = urlsplit(settings.api_url)
        self.proxy = None if proxy_bypass(address.netloc) else getproxies().get(address.scheme)
        hooks = aiohttp.TraceConfig()
        hooks.on_request_chunk_sent.append(_run_guard)
        self.session = aiohttp.ClientSession(
            timeout=aiohttp.ClientTimeout(total=30), proxy=self.proxy, trace_configs=[hooks]
        )
        self.client = AsyncWebClient(
            settings.bot_token.get_secret_value(),
            base_url=f"{settings.api_url}/",
            session=self.session,
            logger=SILENT,
            retry_handlers=[],  # the SDK would repeat a post whose answer was lost
        )
        self.client.proxy = self.proxy  # the SDK's own choice ignores NO_PROXY
        self.token_fault: str | None = None
        self._limiter = lru_cache(maxsize=1024)(lambda method, channel: MethodRateLimiter(method, share))

    async def aclose(self) -> None:
        await self.session.close()

    async def take_spare(self, method: str) -> None:
        """Set a call aside for later. Raises RetryLater if previews have none left."""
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
                if response.status_code != 429 and _body(response).get("error") not in _THROTTLED:
                    break
                wait = str(response.headers.get("Retry-After", ""))
                limiter.throttled(max(1, int(wait)) if wait.isdecimal() else 1)
        try:
            body = outcome(method, response)
        except SlackError as error:
            if error.code not in BAD_TOKEN:
                raise
            self.token_fault = error.code
            raise RetryLater from error  # the job waits until someone replaces the token
        self.token_fault = None
        return body

    async def send(self, method: str, arguments: Json, token: str | None = None) -> AsyncSlackResponse:
        """One bare request. Raises RetryLater if there is no response."""
        given = {name: value for name, value in arguments.items() if value is not None}
        headers = {"Authorization": f"Bearer {token}"} if token else None
        try:
            if method.startswith(("chat.", "agents.")):
                return await self.client.api_call(method, json=given, headers=headers)
            form = {name: v if isinstance(v, str) else json.dumps(v) for name, v in given.items()}
            return await self.client.api_call(method, data=form, headers=headers)
        except SlackApiError as error:
            if isinstance(error.response, AsyncSlackResponse):
                return error.response
            raise OutcomeUnknown from None
        except aiohttp.ClientConnectorError:
            raise RetryLater from None
        except (aiohttp.ClientError, TimeoutError):
            raise OutcomeUnknown from None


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


def outcome(method: str, response: AsyncSlackResponse) -> Json:
    body = _body(response)
    if body.get("ok"):
        return body
    if "error" not in body or body["error"] in _SERVER_FAULTS or response.status_code >= 500:
        raise OutcomeUnknown
    raise SlackError(method, body["error"])


def _body(response: AsyncSlackResponse) -> Json:
    return response.data if isinstance(response.data, dict) else {}
