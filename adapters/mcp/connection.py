"""One MCP server: stays connected to it, knows its tools, and calls them."""

import asyncio
import logging
import math
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import anyio
from mcp.client import Client, IncomingMessage, MCPMessage, SendNext
from mcp.shared.exceptions import ConnectionClosedError, MCPError
from mcp_types import CallToolResult, Tool, ToolListChangedNotification

from adapters.mcp.results import result_text
from adapters.mcp.settings import McpServer
from adapters.mcp.transports import Unavailable, open_transport
from bot.domain.errors import ToolError
from bot.domain.llm import Json
from bot.domain.text import storable

logger = logging.getLogger(__name__)

START_SECONDS = 60.0  # `npx` and `uvx` may have to download the server first
REFRESH_SECONDS = 60.0  # for servers that change or vanish without a word
FIRST_PAUSE = 0.5
LONGEST_PAUSE = 60.0

URL_REMEDY = "Check that it runs, and that url is its streamable HTTP endpoint, which often ends in /mcp."
COMMAND_REMEDY = (
    "Run the command yourself to see its errors. It gets only the variables in env, and many servers need "
    'env = { PATH = "${PATH}", HOME = "${HOME}" }.'
)


class Connection:
    def __init__(self, server: McpServer, on_change: Callable[[], None]) -> None:
        self.server = server
        self.tools: list[Tool] | None = None  # None while the server is down
        self.fault: Unavailable | None = None
        self.remedy = URL_REMEDY if server.url else COMMAND_REMEDY
        self.tried = asyncio.Event()
        self._on_change = on_change
        self._client: Client | None = None
        self._status = 0
        self._stale = asyncio.Event()  # asks for a fresh list, which also shows whether the server lives
        self._life = anyio.CancelScope()

    async def run(self) -> None:
        """Stay connected to the server, until `close` is called.

        Cancelling the task instead could interrupt the SDK while it stops a process.
        """
        pause = FIRST_PAUSE
        with self._life:
            while True:
                began = time.monotonic()
                try:
                    await self._serve()
                except Exception as error:  # whatever a server does, the bot goes on
                    self._note(self._explain(error))
                if time.monotonic() - began > LONGEST_PAUSE:
                    pause = FIRST_PAUSE
                await anyio.sleep(pause)
                pause = min(pause * 2, LONGEST_PAUSE)

    def close(self) -> None:
        self._life.cancel()

    async def call(self, tool: str, arguments: Json) -> str:
        result = await self._send(tool, arguments)
        text = storable(result_text(result))
        if result.is_error:
            raise ToolError(text)
        return text

    async def _send(self, tool: str, arguments: Json) -> CallToolResult:
        name, seconds = self.server.name, self.server.timeout_seconds
        if self._client is None:
            raise ToolError(f"The server {name} is not connected, so the tool did not run.")
        try:
            async with asyncio.timeout(seconds):
                # The session sends once. The client's own `call_tool` sends again in some cases.
                return await self._client.session.call_tool(tool, arguments)
        except TimeoutError:
            failure = f"The server {name} did not answer within {seconds:g} seconds. The tool may have run."
        except ConnectionClosedError:
            failure = f"The connection to the server {name} was lost. The tool may have run."
        except MCPError as error:
            failure = f"The server {name} answered with an error: {storable(error.message)}"
        except Exception as error:
            failure = f"The call to the server {name} failed ({type(error).__name__}). The tool may have run."
        self._stale.set()
        raise ToolError(failure)

    async def _serve(self) -> None:
        self._status = 0
        client = Client(
            open_transport(self.server, self._stale.set, self._note_status),
            message_handler=self._on_message,
            middleware=[_complete_schemas],
            cache=None,
            validate_tool_results=False,  # a model can use a result that strays from its schema
        )
        # A slow call may keep a server from listing its tools, so a list gets at least as long as a call.
        timeout = max(START_SECONDS, self.server.timeout_seconds)
        with anyio.fail_after(timeout) as limit:
            async with client, anyio.create_task_group() as tasks:
                tasks.start_soon(self._listen, client)
                try:
                    while True:
                        self._stale.clear()
                        limit.deadline = anyio.current_time() + timeout
                        self._publish(client, await _list_tools(client))
                        limit.deadline = math.inf
                        await anyio.sleep(0.1)  # a flood of notices must not become a flood of requests
                        with anyio.move_on_after(REFRESH_SECONDS):
                            await self._stale.wait()
                finally:
                    self._publish(None, None)

    async def _on_message(self, message: IncomingMessage) -> None:
        if isinstance(message, ToolListChangedNotification):
            self._stale.set()

    async def _listen(self, client: Client) -> None:
        """Since protocol 2026-07-28, a server announces changes only to those who subscribe."""
        capability = client.server_capabilities.tools
        while client.session.discover_result and capability and capability.list_changed:
            with suppress(Exception):  # the next list shows whether the server is gone
                async with client.listen(tools_list_changed=True) as changes:
                    self._stale.set()  # for a change just before we subscribed
                    async for _ in changes:
                        self._stale.set()
            self._stale.set()
            await anyio.sleep(REFRESH_SECONDS)

    def _publish(self, client: Client | None, tools: list[Tool] | None) -> None:
        self._client = client
        if tools != self.tools:
            self.tools = tools
            self._on_change()
            if tools is not None:
                logger.info("MCP server %s has %d tools", self.server.name, len(tools))
                self.fault = None
                self.tried.set()

    def _note_status(self, status: int) -> None:
        self._status = status

    def _note(self, fault: Unavailable) -> None:
        if str(fault) != str(self.fault):
            logger.warning("MCP server %s is down, and will be tried again: %s", self.server.name, fault)
        self.fault = fault
        self.tried.set()

    def _explain(self, error: BaseException) -> Unavailable:
        """In our own words, since an error's may quote the server or its address."""
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        if isinstance(error, Unavailable):
            return error
        if self._status in (401, 403):
            return Unavailable(f"it refused us with HTTP {self._status}", "Check the token in headers.")
        if isinstance(error, TimeoutError):
            return Unavailable("it does not answer", self.remedy)
        if isinstance(error, ConnectionClosedError):
            return Unavailable(
                "it cannot be reached" if self.server.url else "its process ended", self.remedy
            )
        if self._status >= 300:
            return Unavailable(f"it answered with HTTP {self._status}", self.remedy)
        return Unavailable(f"it does not speak MCP ({type(error).__name__})", self.remedy)


async def _complete_schemas(message: MCPMessage[Any], call_next: SendNext) -> Json:
    """Servers send schemas that are empty or have no type. For one such, the SDK would refuse all tools."""
    result = await call_next(message)
    if message.method == "tools/list":
        for tool in result.get("tools", ()):
            tool["inputSchema"] = (tool.get("inputSchema") or {}) | {"type": "object"}
    return result


async def _list_tools(client: Client) -> list[Tool]:
    tools: dict[str, Tool] = {}
    cursor = None
    while client.server_capabilities.tools is not None:
        page = await client.list_tools(cursor=cursor)
        tools |= {tool.name: tool for tool in page.tools}
        if not (cursor := page.next_cursor):
            break
    return [tools[name] for name in sorted(tools)]
