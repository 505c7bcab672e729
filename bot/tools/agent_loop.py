"""The agent loop: call the model, run the tools that it asks for, and repeat until it answers in text."""

from typing import Protocol

from bot.context.context import Context
from bot.domain.conversation import Entry
from bot.domain.settings import Settings
from bot.domain.tasks import TurnState
from bot.jobs.budgets import Budgets
from bot.jobs.injector import injectable
from bot.jobs.model_call import ModelResponse
from bot.tools.runner import ToolRunner


class Agent(Protocol):
    """What differs between the conversation's own model and a sub-agent: how each keeps its context."""

    context: Context
    is_subagent: bool

    def open_step(self) -> str | None:
        """If the last entry has calls that are still to be run: a name for them, the same on every try."""

    async def call_model(self, *, may_call: bool) -> ModelResponse: ...

    async def keep_calls(self, response: ModelResponse) -> None: ...

    def take_results(self, results: list[Entry]) -> None:
        """Go on with these results, which are stored already."""


@injectable
class AgentLoop:
    settings: Settings
    turn: TurnState
    budgets: Budgets
    tools: ToolRunner

    async def run(self, agent: Agent) -> ModelResponse:
        """Run steps until a response has no tool calls, and return it. The agent has not stored it."""
        while True:
            if step := agent.open_step():
                agent.take_results(await self.tools.run(agent.context, step, aside=agent.is_subagent))
            response = await agent.call_model(may_call=await self._take_step())
            if not response.completion.calls:
                return response
            await agent.keep_calls(response)

    async def _take_step(self) -> bool:
        """Whether the model may call tools once more. A turn and its sub-agents share one limit."""
        self.turn.steps += 1
        taken = self.turn.steps  # a sub-agent may take another while the budgets are read
        return taken == 1 or (taken <= self.settings.limits.tool_steps and not await self.budgets.refusal())
