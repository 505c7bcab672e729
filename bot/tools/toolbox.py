"""All the tools that a job's model can be offered: the built-in ones, then those of the MCP servers."""

from bot.domain.errors import ToolError
from bot.domain.llm import ToolSpec
from bot.domain.settings import Settings
from bot.jobs.cancellation import Cancellation
from bot.jobs.injector import Injector, injectable
from bot.ports.tool_servers import ToolServers
from bot.rules.policy import Policy
from bot.tools.builtin import BUILTIN_TOOLS
from bot.tools.tool import Tool, ToolInput


@injectable
class Toolbox:
    injector: Injector
    servers: ToolServers
    settings: Settings
    policy: Policy

    def specs(self, *, subagent: bool) -> list[ToolSpec]:
        return self._wanted(subagent=subagent)[: self.settings.limits.offered_tools]

    def past_the_limit(self) -> list[ToolSpec]:
        return self._wanted(subagent=False)[self.settings.limits.offered_tools :]

    def _wanted(self, *, subagent: bool) -> list[ToolSpec]:
        builtin = [
            tool.spec
            for tool in BUILTIN_TOOLS.values()
            if (tool.for_subagents or not subagent)
            and self.policy.offers(tool.spec.name)
            and (not tool.offered_if or self.injector.call(tool.offered_if))
        ]
        return builtin + [tool.spec for tool in self.servers.tools()]

    def find(self, spec: ToolSpec) -> Tool:
        if spec.name in BUILTIN_TOOLS:
            return BUILTIN_TOOLS[spec.name]
        if not (remote := next((each for each in self.servers.tools() if each.spec.name == spec.name), None)):
            raise ToolError(f"{spec.name} is not available now, so it did not run")
        return Tool(
            spec, _call_server, needs_approval=not remote.safe, approvers=remote.approvers, has_effects=True
        )


async def _call_server(call: ToolInput, servers: ToolServers, cancellation: Cancellation) -> str:
    async with cancellation.stoppable():
        return await servers.call(call.name, call.arguments)
