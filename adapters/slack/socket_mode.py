"""Keeping a Socket Mode connection open, and knowing when it is not."""

import asyncio
import logging
from collections.abc import Callable, Coroutine
from typing import Any, NoReturn

from pydantic import SecretStr
from slack_bolt.adapter.socket_mode.aiohttp import AsyncSocketModeHandler
from slack_bolt.async_app import AsyncApp
from slack_sdk.socket_mode.aiohttp import SocketModeClient
from slack_sdk.web.async_client import AsyncWebClient

from adapters.chat.retry import RetryLater, keep_trying
from adapters.slack.api import SlackApi, SlackError
from adapters.slack.listeners import SILENT

logger = logging.getLogger(__name__)

WATCH_SECONDS = 0.5
REOPEN_SECONDS = 0.5
_CONNECT_SECONDS = 10.0
_RENEWAL_SECONDS = 3.0

Work = Callable[[], Coroutine[Any, Any, None]]


class SocketMode:
    """Opens the socket, and reopens it itself: the SDK's reconnection can retry a dead address for ever."""

    def __init__(self, app: AsyncApp, api: SlackApi, app_token: SecretStr) -> None:
        self._app = app
        self._api = api
        self._token = app_token
        self.trouble: str | None = "the socket to Slack is not open yet"

    async def run(self, while_open: Work) -> NoReturn:
        """`while_open` starts afresh on every new connection, and is cancelled when that ends."""
        while True:
            await keep_trying(lambda: self._try_to_connect(while_open))
            self._note("the socket to Slack was lost")
            await asyncio.sleep(REOPEN_SECONDS)

    async def _try_to_connect(self, while_open: Work) -> None:
        try:
            return await self._hold_one_connection(while_open)
        except SlackError as error:
            self._note(f"Slack refuses app_token ({error.code})")
        except (RetryLater, TimeoutError):
            self._note("the socket to Slack cannot be opened")
        raise RetryLater

    def _note(self, trouble: str) -> None:
        self.trouble = trouble
        logger.warning("%s; trying again", trouble)

    async def _hold_one_connection(self, while_open: Work) -> None:
        address = (await self._api.send("apps.connections.open", {}, self._token)).result()["url"]
        # With this one, the SDK asks for the next address when Slack renews the socket.
        renewing = AsyncWebClient(
            base_url=self._api.url, session=self._api.session, logger=SILENT, retry_handlers=[]
        )
        client = AsyncSocketModeHandler(self._app, self._token.get_secret_value(), SILENT, renewing).client
        client.wss_uri = address
        client.proxy = renewing.proxy = self._api.proxy
        try:
            async with asyncio.timeout(_CONNECT_SECONDS):
                await client.connect()  # type: ignore[no-untyped-call]
            self.trouble = None
            while await _is_open(client):
                async with asyncio.TaskGroup() as group:
                    work = group.create_task(while_open())
                    session = client.current_session
                    while client.current_session is session and await client.is_connected():  # noqa: ASYNC110
                        await asyncio.sleep(WATCH_SECONDS)
                    work.cancel()
        finally:
            self.trouble = "the socket to Slack is closed"
            await client.close()  # type: ignore[no-untyped-call]


async def _is_open(client: SocketModeClient) -> bool:
    """Gives a renewal that is under way the time to finish."""
    async with asyncio.timeout(_RENEWAL_SECONDS), client.connect_operation_lock:
        return await client.is_connected()
