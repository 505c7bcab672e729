"""An MCP server with one tool, which tells the time."""

from datetime import datetime
from zoneinfo import ZoneInfo

from mcp.server.mcpserver import MCPServer

server = MCPServer("clock")


@server.tool()
def time_in(zone: str) -> str:
    """The date and time now in an IANA time zone, such as Asia/Shanghai."""
    return datetime.now(ZoneInfo(zone)).isoformat(timespec="minutes")


server.run()
