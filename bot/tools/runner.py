"""Running the calls of one step, side by side, and turning whatever happens into their results."""

import asyncio
import time

from bot import metrics
from bot.context.context import Context
from bot.context.counting import bounded
from bot.context.limits import EXCERPT, KEPT
from bot.domain.conversation import Entry, Kind
from bot.domain.errors import Stopped, ToolError
from bot.domain.llm import Json, ToolCall
from bot.domain.text import storable
from bot.jobs.job import Job
from bot.ports.store import Records
from bot.tools import call_list, specs
from bot.tools.approval import Approvals
from bot.tools.arguments import checked_arguments
from bot.tools.recall import recall
from bot.tools.subagent import delegate
from bot.wording import prompts

_ALL_RESULTS = 0.5  # of the line, for one step
_MOST_CALLS = 32


class ToolRunner:
    def __init__(self, job: Job) -> None:
        self._job = job
        self._approvals = Approvals(job)
        self._call_list = call_list.CallList(job)

    async def run(self, context: Context, said: Entry, step: str = "") -> list[Entry]:
        """One result for each call, in their order."""
        self._call_list.lead_with(said.text)
        tokens = min(context.share(KEPT), context.share(_ALL_RESULTS) // len(said.calls))
        try:
            async with asyncio.TaskGroup() as group:
                results = [
                    group.create_task(
                        self._result(context, said, place, f"{step or said.seq} {place}", tokens)
                    )
                    for place in range(len(said.calls))
                ]
        except ExceptionGroup as failures:
            raise failures.exceptions[0] from None
        return [result.result() for result in results]

    async def close_questions(self, db: Records) -> None:
        await self._approvals.close_all(db)

    async def list_calls(self, db: Records) -> None:
        await self._call_list.conclude(db)

    async def _result(self, context: Context, said: Entry, place: int, key: str, tokens: int) -> Entry:
        job, call = self._job, said.calls[place]
        self._call_list.note(key, call, call_list.RUNNING)
        try:
            if place >= _MOST_CALLS:
                raise ToolError(f"one step may make at most {_MOST_CALLS} calls")
            text, state = await self._call(context, call, key, tokens), call_list.DONE
        except ToolError as error:
            metrics.ERRORS.labels("tool").inc()
            text, state = f"Error: {error}", call_list.FAILED
        except Stopped:  # the other calls keep their results, and the turn ends at its next step
            fate = prompts.MAY_HAVE_RUN if key in job.turn.begun else prompts.DID_NOT_RUN
            text, state = f"Error: {fate}", call_list.BROKEN_OFF
        self._call_list.note(key, call, state)
        result = Entry(
            Kind.SUBAGENT if call.name == specs.DELEGATE.name else Kind.TOOL,
            storable(text) or prompts.NO_OUTPUT,
            tokens=0,
            at=time.time(),
            speaker=call.name,
            source=job.turn.source,
            call_id=call.id,
        )
        return await bounded(job.services.counter, result, tokens, context.share(EXCERPT))

    async def _call(self, context: Context, call: ToolCall, key: str, tokens: int) -> str:
        job = self._job
        if key in job.turn.begun:
            raise ToolError(prompts.MAY_HAVE_RUN)
        arguments = checked_arguments(call, context.preamble.tools)
        match call.name:
            case specs.RECALL.name:
                return await recall(job, arguments, min(tokens, context.share(EXCERPT * 2)))
            case specs.LOAD_SKILL.name:
                return job.services.library.read_skill(arguments["name"], arguments.get("file") or None)
            case specs.DELEGATE.name:
                await self._begin(key)
                return await delegate(job, context, storable(arguments["task"]), key, self.run)
        return await self._call_server(call.name, arguments, key)

    async def _call_server(self, name: str, arguments: Json, key: str) -> str:
        job, servers = self._job, self._job.services.tool_servers
        assert servers, "only they add other tools to a context"
        if not any(tool.safe for tool in servers.tools() if tool.spec.name == name):
            await self._approvals.obtain(key, name, arguments)
        await self._begin(key)
        async with job.cancellation.stoppable():
            return await servers.call(name, arguments)

    async def _begin(self, key: str) -> None:
        """From here on, the call may have had its effect, so no later try repeats it."""
        job = self._job
        job.cancellation.check_stop()
        async with job.writing() as db:
            job.turn.begun.append(key)
            await job.save(db)
