"""The `delegate` tool: a sub-agent, which is a model with a fresh context that lasts for one task."""

import asyncio
from dataclasses import dataclass, field, replace

from bot.compaction.cuts import cuts_of
from bot.context.context import Context
from bot.context.counting import counted, suffix
from bot.domain.conversation import Entry, Kind, Omissions
from bot.domain.errors import BudgetSpent, ModelError, ToolError
from bot.domain.llm import ToolSpec
from bot.domain.tasks import TurnState
from bot.domain.text import storable
from bot.jobs.context_loader import ContextLoader
from bot.jobs.injector import injectable
from bot.jobs.model_call import ModelCaller, ModelResponse, record
from bot.jobs.store import JobStore
from bot.ports.llm import Counter
from bot.tools.agent_loop import AgentLoop
from bot.tools.finished import FinishedWork
from bot.tools.tool import Tool, ToolInput, object_schema
from bot.wording import prompts

_AT_ONCE = 4
_MOST_CALLS = 256  # in a turn; after that, its sub-agents must answer with what they have


@injectable
class SubAgentLimits:
    """What all the sub-agents of one turn share."""

    turn: TurnState
    running: asyncio.Semaphore = field(default_factory=lambda: asyncio.Semaphore(_AT_ONCE), init=False)

    @property
    def has_calls_left(self) -> bool:
        return len(self.turn.calls) < _MOST_CALLS


async def delegate(
    call: ToolInput,
    loop: AgentLoop,
    contexts: ContextLoader,
    store: JobStore,
    model: ModelCaller,
    counter: Counter,
    finished: FinishedWork,
    limits: SubAgentLimits,
) -> str:
    parent = call.context
    now = next(entry.at for entry in reversed(parent.entries) if entry.calls)  # the same after a restart
    stamp = prompts.stamp(parent.clock.local(now), dated=True)
    task = Entry(Kind.USER, stamp + storable(call.arguments["task"]), 0, now)
    context = Context(
        replace(store.conversation, set_aside=0, omissions=_only_entries(parent)),
        parent.model,
        replace(parent.token_limits, reported_count=None),
        contexts.preamble(parent.model, subagent=True),
        entries=(await counted(counter, task),),
        restrictions=parent.restrictions,
    )
    agent = _SubAgent(context, call.key, store, model, counter, finished, limits)
    async with limits.running:
        while said := await finished.earlier(agent.step):  # after a restart, it goes through its steps again
            agent.context = agent.context.plus(replace(said, kind=Kind.ASSISTANT, seq=0))
            agent.take_results(await loop.tools.run(agent.context, agent.step, aside=True))
        report = (await loop.run(agent)).completion.text
    call.origins.extend(parent.restrictions.origins_of(entry.seq for entry in agent.context.entries))
    return report


def _only_entries(parent: Context) -> dict[str, Omissions]:
    """What the provider refuses stays out of recall here too. The sub-agent's own reasoning is all new."""
    return {parent.model.title: Omissions(parent.omissions.entries)}


@dataclass
class _SubAgent:
    """An agent whose context lives in memory. Its steps are stored aside, for recall and a restart."""

    context: Context
    key: str
    store: JobStore
    model: ModelCaller
    counter: Counter
    finished: FinishedWork
    limits: SubAgentLimits
    steps: int = 0
    is_subagent: bool = True

    @property
    def step(self) -> str:
        return f"{self.key} {self.steps}"

    def open_step(self) -> str | None:
        return self.step if self.context.entries[-1].calls else None

    async def call_model(self, *, may_call: bool) -> ModelResponse:
        context, compact_at = self.context, self.context.token_limits.compact_at
        if context.size > compact_at and (cuts := cuts_of(context)):
            self.context = context = context.setting_aside(cuts[-1].upto)
        if not (may_call := may_call and self.limits.has_calls_left and context.size <= compact_at):
            context = replace(context, instruction=suffix(self.counter, prompts.STEPS_USED_UP))
        if not context.fits:
            raise ToolError("the task is too large for a sub-agent's context; split it")
        try:
            response = await self.model.call(context, "subagent", lambda _: None, may_call=may_call)
        except BudgetSpent as error:
            raise ToolError("a budget is spent, so the sub-agent cannot go on") from error
        except ModelError as error:
            raise ToolError(f"the sub-agent's model failed ({error.cause})") from error
        async with self.store.writing() as tx:
            await record(tx, response)
        return response

    async def keep_calls(self, response: ModelResponse) -> None:
        said = await counted(self.counter, response.entry())
        await self.finished.keep_calls(self.step, said)
        self.context = self.context.plus(said)

    def take_results(self, results: list[Entry]) -> None:
        self.context = self.context.plus(*(replace(result, kind=Kind.TOOL) for result in results))
        self.steps += 1


TOOL = Tool(
    ToolSpec(
        "delegate",
        "Give a task to a sub-agent that has your tools but not this conversation. "
        "Only its result comes back.",
        object_schema({"task": {"type": "string", "minLength": 1}}, "task"),
    ),
    delegate,
    result_kind=Kind.SUBAGENT,
    for_subagents=False,
    position=3,
)
