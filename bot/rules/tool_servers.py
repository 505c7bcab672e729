"""The MCP servers as a channel has them."""

from collections.abc import Sequence
from dataclasses import dataclass

from bot.domain.llm import Json
from bot.ports.tool_servers import RemoteTool, ToolServers
from bot.rules.policy import Policy


@dataclass(frozen=True)
class ChannelToolServers:
    """A tool that it does not list is neither offered nor found when a model calls it."""

    servers: ToolServers
    policy: Policy

    def tools(self) -> Sequence[RemoteTool]:
        return [tool for tool in self.servers.tools() if self.policy.offers(tool.spec.name, tool.full_name)]

    def missing(self) -> Sequence[str]:
        return self.servers.missing()

    async def call(self, name: str, arguments: Json) -> str:
        return await self.servers.call(name, arguments)
