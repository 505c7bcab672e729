"""Running the tool calls of one step, side by side, and turning whatever happens into their results."""

import asyncio
import time
from typing import Protocol

from bot import metrics
from bot.context.context import Context
from bot.context.counting import with_excerpt_if_long
from bot.context.limits import EXCERPT, KEPT
from bot.domain.conversation import Entry, Kind
from bot.domain.errors import Stopped, ToolError
from bot.domain.llm import ToolCall, ToolSpec
from bot.domain.tasks import TurnState
from bot.domain.text import one_line, storable
from bot.jobs.cancellation import Cancellation
from bot.jobs.injector import Injector, injectable
from bot.jobs.store import JobStore
from bot.ports.llm import Counter
from bot.tools import call_list
from bot.tools.approval import Approvals
from bot.tools.arguments import checked_arguments
from bot.tools.call_list import CallList
from bot.tools.tool import Tool, ToolInput
from bot.wording import prompts

_ALL_RESULTS = 0.5  # the share of `compact_at` that one step's results may take
_MOST_CALLS = 32


class ToolFinder(Protocol):
    def __call__(self, spec: ToolSpec) -> Tool: ...


@injectable
class ToolRunner:
    injector: Injector
    find_tool: ToolFinder
    approvals: Approvals
    calls: CallList
    store: JobStore
    turn: TurnState
    cancellation: Cancellation
    counter: Counter

    async def run(self, context: Context, step: str) -> list[Entry]:
        """Run the calls of the context's last entry. Returns one result for each, in their order."""
        said = context.entries[-1]
        self.calls.lead_with(said.text)
        tokens = min(context.share(KEPT), context.share(_ALL_RESULTS) // len(said.calls))
        try:
            async with asyncio.TaskGroup() as group:
                results = [
                    group.create_task(self._result(context, call, place, f"{step} {place}", tokens))
                    for place, call in enumerate(said.calls)
                ]
        except ExceptionGroup as failures:
            raise failures.exceptions[0] from None
        return [result.result() for result in results]

    async def _result(self, context: Context, call: ToolCall, place: int, key: str, tokens: int) -> Entry:
        self.calls.note(key, call, call_list.RUNNING)
        tool = next((self.find_tool(spec) for spec in context.preamble.tools if spec.name == call.name), None)
        try:
            if place >= _MOST_CALLS:
                raise ToolError(f"one step may make at most {_MOST_CALLS} calls")
            if key in self.turn.begun:
                raise ToolError(prompts.MAY_HAVE_RUN)
            if tool is None:
                raise ToolError(f"there is no tool named {one_line(call.name, 100)}")
            given = ToolInput(call.name, checked_arguments(call, tool.spec), context, key, tokens)
            text, state = await self._call(tool, given), call_list.DONE
        except ToolError as error:
            metrics.ERRORS.labels("tool").inc()
            text, state = f"Error: {error}", call_list.FAILED
        except Stopped:  # the other calls keep their results, and the turn ends at its next step
            fate = prompts.MAY_HAVE_RUN if key in self.turn.begun else prompts.DID_NOT_RUN
            text, state = f"Error: {fate}", call_list.BROKEN_OFF
        self.calls.note(key, call, state)
        result = Entry(
            tool.result_kind if tool else Kind.TOOL,
            storable(text) or prompts.NO_OUTPUT,
            tokens=0,
            at=time.time(),
            speaker=call.name,
            source=self.turn.source,
            call_id=call.id,
        )
        return await with_excerpt_if_long(self.counter, result, tokens, context.share(EXCERPT))

    async def _call(self, tool: Tool, given: ToolInput) -> str:
        if tool.needs_approval:
            await self.approvals.obtain(given.key, given.name, given.arguments)
        if tool.has_effects:  # noted first, so that no later try repeats the call
            self.cancellation.check_stop()
            async with self.store.writing() as tx:
                self.turn.begun.append(given.key)
                await tx.save_progress()
        return await self.injector.call(tool.run, given)
