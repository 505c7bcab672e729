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
from bot.jobs.context_loader import ToolSpecs
from bot.jobs.injector import Injector, injectable
from bot.jobs.store import JobStore
from bot.ports.llm import Counter
from bot.ports.tool_servers import ToolServers
from bot.tools import call_list
from bot.tools.approval import Approvals
from bot.tools.arguments import checked_arguments
from bot.tools.call_list import CallList
from bot.tools.finished import FinishedWork
from bot.tools.tool import Tool, ToolInput
from bot.wording import prompts

_ALL_RESULTS = 0.5  # the share of `compact_at` that one step's results may take
_MOST_CALLS = 32
_RECONNECT_SECONDS = 60


class ToolFinder(Protocol):
    def __call__(self, spec: ToolSpec) -> Tool: ...


@injectable
class ToolRunner:
    injector: Injector
    find_tool: ToolFinder
    offered: ToolSpecs
    approvals: Approvals
    calls: CallList
    finished: FinishedWork
    servers: ToolServers
    store: JobStore
    turn: TurnState
    cancellation: Cancellation
    counter: Counter

    async def run(self, context: Context, step: str, *, aside: bool) -> list[Entry]:
        """Run those calls of the context's last entry that no earlier try has finished.

        Returns one result for each call, in the order in which they were stored.
        """
        said = context.entries[-1]
        self.calls.lead_with(said.text)
        tokens = min(context.share(KEPT), context.share(_ALL_RESULTS) // len(said.calls))
        keys = [f"{step} {place}" for place in range(len(said.calls))]
        results = {key: entry for key in keys if (entry := await self.finished.earlier(key))}

        async def finish(place: int, key: str) -> None:
            result, tool, outcome = await self._result(context, said.calls[place], place, key, tokens)
            results[key] = await self.finished.keep_result(key, result, tool, outcome, aside=aside)

        try:
            async with asyncio.TaskGroup() as group:
                for place, key in enumerate(keys):
                    if key not in results:
                        group.create_task(finish(place, key))
        except ExceptionGroup as failures:
            raise failures.exceptions[0] from None
        return sorted(results.values(), key=lambda result: result.seq)

    async def _result(
        self, context: Context, call: ToolCall, place: int, key: str, tokens: int
    ) -> tuple[Entry, str, str]:
        """The call's result, and the tool and outcome for the audit log, which gets no made-up name."""
        self.calls.note(key, call, call_list.RUNNING)
        tool, origins, read = None, list[str](), list[tuple[str, float]]()
        try:
            if place >= _MOST_CALLS:
                raise ToolError(f"one step may make at most {_MOST_CALLS} calls")
            if key in self.turn.begun:
                raise ToolError(prompts.MAY_HAVE_RUN)
            if (tool := await self._tool_named(call.name, context)) is None:
                raise ToolError(f"there is no tool named {one_line(call.name, 100)}")
            given = ToolInput(
                call.name, checked_arguments(call, tool.spec), context, key, tokens, origins, read
            )
            text, state = await self._call(tool, given), call_list.DONE
        except ToolError as error:
            metrics.ERRORS.labels("tool").inc()
            text, state = f"Error: {error}", call_list.FAILED
        except Stopped:  # the other calls keep their results, and the turn ends at its next step
            begun = any(f"{other} ".startswith(f"{key} ") for other in self.turn.begun)  # or its sub-agent's
            fate = prompts.MAY_HAVE_RUN if begun else prompts.DID_NOT_RUN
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
            origins=tuple(origins),
            read_from=min(read, default=None),
        )
        result = await with_excerpt_if_long(self.counter, result, tokens, context.share(EXCERPT))
        return result, call.name if tool else "", self._outcome(tool, key, state)

    def _outcome(self, tool: Tool | None, key: str, state: str) -> str:
        if key in self.turn.begun and (tool is None or state == call_list.BROKEN_OFF):
            return "may have run"
        if tool is None or (tool.has_effects and key not in self.turn.begun):
            return "not run"
        return {call_list.DONE: "done", call_list.FAILED: "failed", call_list.BROKEN_OFF: "stopped"}[state]

    async def _tool_named(self, name: str, context: Context) -> Tool | None:
        specs, deadline = list(context.preamble.tools), time.monotonic() + _RECONNECT_SECONDS
        while not (spec := next((each for each in specs if each.name == name), None)):
            # After a restart, the tool's server may still be starting.
            is_late = self.servers.missing() and time.monotonic() < deadline
            is_remote = any(tool.spec.name == name for tool in self.servers.tools())
            specs = [spec for spec in self.offered(subagent=False) if is_remote and spec.name == name]
            if not (self.store.claim.resumed and context.preamble.tools and (specs or is_late)):
                return None
            await self.cancellation.pause()
        return self.find_tool(spec)

    async def _call(self, tool: Tool, given: ToolInput) -> str:
        if tool.needs_approval:
            await self.approvals.obtain(given.key, given.name, given.arguments, listed=tool.approvers)
        if tool.has_effects:  # noted first, so that no later try repeats the call
            self.cancellation.check_stop()
            async with self.store.writing() as tx:
                self.turn.begun.append(given.key)
                await tx.audit("tool_call", given.name, "begun", part=given.key)
                await tx.save_progress()
        return await self.injector.call(tool.run, given)
