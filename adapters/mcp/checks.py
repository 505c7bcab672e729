"""What `longthread doctor` finds out about the MCP servers."""

import math
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from adapters.mcp.servers import INSTALL_SDK, McpServers, has_sdk
from adapters.mcp.settings import McpServer
from bot.domain.findings import Finding
from bot.domain.patterns import matches
from bot.domain.text import one_line
from bot.ports.tool_servers import RemoteTool

if TYPE_CHECKING:
    from adapters.mcp.connection import Connection


async def check(
    servers: Sequence[McpServer], seconds: float = 30, room: float = math.inf, wanted: Sequence[str] = ()
) -> list[Finding]:
    """`room` is how many of their tools a request is sure to hold. `wanted` are channels' patterns."""
    if not servers:
        return list(_unmatched(wanted, []))
    if not has_sdk():
        return [Finding("MCP", "the MCP SDK is not installed", INSTALL_SDK)]
    async with McpServers(servers, seconds) as running:
        findings = [
            finding for connection in running.connections for finding in _findings(connection, seconds)
        ]
        if (count := len(running.tools())) > room:
            text = (
                f"the servers have {count} tools, and beside the bot's own only {room} are sure to be offered"
            )
            remedy = "Offer fewer tools, or raise limits.offered_tools if all your models take more."
            findings.append(Finding("MCP", text, remedy, optional=True))
        if not running.missing():
            findings += _unmatched(wanted, running.tools())
        return findings


def _unmatched(patterns: Sequence[str], tools: Sequence[RemoteTool]) -> Iterator[Finding]:
    names = [name for tool in tools for name in (tool.spec.name, tool.full_name)]
    for pattern in patterns:
        if not any(matches(name, [pattern]) for name in names):
            remedy = 'Name a built-in tool, or a server\'s as "server__tool" or "server_*".'
            yield Finding("channels", f"tools lists {pattern!r}, which matches no tool", remedy)


def _findings(connection: "Connection", seconds: float) -> Iterator[Finding]:
    subject = f"MCP server {connection.server.name}"
    if connection.fault:
        yield Finding(subject, str(connection.fault), connection.fault.remedy)
    elif connection.tools is None:
        yield Finding(subject, f"it did not answer within {seconds:g} seconds", connection.remedy)
    else:
        names = [tool.name for tool in connection.tools]
        yield Finding(subject, f"its tools are: {one_line(', '.join(names), 500) or 'none'}")
        for name in connection.server.safe:
            if name not in names:
                remedy = "Write it exactly as the server does, without the server's name in front."
                yield Finding(subject, f"safe lists {name!r}, which is not one of its tools", remedy)
        for pattern in connection.server.tools or ():
            if not any(matches(name, [pattern]) for name in names):
                remedy = "Write it as the server does, without the server's name in front."
                yield Finding(subject, f"tools lists {pattern!r}, which matches none of its tools", remedy)
