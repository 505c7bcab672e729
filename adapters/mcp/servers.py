"""The tools of all MCP servers, under names that are unique and that every provider accepts."""

import asyncio
import hashlib
import logging
import re
from collections.abc import Sequence
from contextlib import suppress
from importlib.util import find_spec
from typing import TYPE_CHECKING, Self

from adapters.mcp.settings import McpServer
from bot.domain.errors import ToolError
from bot.domain.llm import Json, ToolSpec
from bot.domain.text import one_line, storable
from bot.ports.tool_servers import RemoteTool

if TYPE_CHECKING:
    from adapters.mcp.connection import Connection

logger = logging.getLogger(__name__)

INSTALL_SDK = "Install Longthread with its mcp extra: longthread[mcp]."
NAME_CHARACTERS = 64


def has_sdk() -> bool:
    return find_spec("mcp") is not None


def tool_name(server: str, tool: str) -> str:
    """`server__tool`, whichever other servers are up. No built-in tool has two underscores in a row."""
    name = f"{server}__{tool}"
    splits_one_way = name.index("__") == len(server)
    if splits_one_way and len(name) <= NAME_CHARACTERS and re.fullmatch(r"[A-Za-z][\w-]*", name, re.ASCII):
        return name
    digest = hashlib.sha256(ascii((server, tool)).encode()).hexdigest()[:8]
    readable = re.sub(r"[^\w-]", "_", f"{server[:16]}__{tool}", flags=re.ASCII)
    return f"_{readable[: NAME_CHARACTERS - 10]}_{digest}"


class McpServers:
    """The tools of all configured servers.

    Entering waits up to `wait_seconds` for the first attempts; connecting goes on in the background.
    """

    def __init__(self, servers: Sequence[McpServer], wait_seconds: float = 5) -> None:
        self.connections: list[Connection] = []
        self._servers = servers
        self._wait_seconds = wait_seconds
        self._tasks: list[asyncio.Task[None]] = []
        self._tools: tuple[RemoteTool, ...] = ()
        self._routes: dict[str, tuple[Connection, str]] = {}

    async def __aenter__(self) -> Self:
        if not has_sdk():
            logger.error("The [[mcp]] servers are not loaded. %s", INSTALL_SDK)
            return self
        from adapters.mcp.connection import Connection

        self.connections = [Connection(server, self._gather_tools) for server in self._servers]
        self._tasks = [asyncio.create_task(connection.run()) for connection in self.connections]
        try:
            with suppress(TimeoutError):
                async with asyncio.timeout(self._wait_seconds):
                    for connection in self.connections:
                        await connection.tried.wait()
        except asyncio.CancelledError:
            await self.__aexit__()
            raise
        return self

    async def __aexit__(self, *_: object) -> None:
        for connection in self.connections:
            connection.close()
        if self._tasks:
            await asyncio.wait(self._tasks)

    def tools(self) -> Sequence[RemoteTool]:
        return self._tools

    def missing(self) -> Sequence[str]:
        loaded = {connection.server.name for connection in self.connections if connection.tools is not None}
        return [server.name for server in self._servers if server.name not in loaded]

    async def call(self, name: str, arguments: Json) -> str:
        if name not in self._routes:
            raise ToolError(f"The tool {one_line(name, 80)!r} is not available now, so it did not run.")
        connection, tool = self._routes[name]
        return await connection.call(tool, arguments)

    def _gather_tools(self) -> None:
        tools = []
        self._routes = {}
        for connection in self.connections:
            server = connection.server
            for tool in connection.tools or ():
                if not server.offers(tool.name):
                    continue
                name = tool_name(server.name, tool.name)
                spec = ToolSpec(
                    name, storable(tool.description or tool.title or "").strip(), tool.input_schema
                )
                full_name = f"{server.name}__{tool.name}"
                tools.append(RemoteTool(spec, tool.name in server.safe, full_name, server.approvers))
                self._routes[name] = (connection, tool.name)
        self._tools = tuple(tools)
