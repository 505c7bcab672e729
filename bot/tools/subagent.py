"""The `delegate` tool: a model with a fresh context, which lasts for one task."""

import time
from collections.abc import Awaitable, Callable
from dataclasses import replace
from itertools import count

from bot.compaction.plan import cuts_of
from bot.context.context import Context
from bot.context.counting import counted, suffix
from bot.domain.conversation import Entry, Kind
from bot.domain.errors import ModelError, ToolError
from bot.jobs.job import Job
from bot.jobs.model_call import call_model, record
from bot.tools.steps import take_step
from bot.wording import prompts

RunCalls = Callable[[Context, Entry, str], Awaitable[list[Entry]]]


async def delegate(job: Job, parent: Context, task: str, key: str, run_calls: RunCalls) -> str:
    services, counter = job.services, job.services.counter
    context = Context(
        replace(job.conversation, set_aside=0),
        parent.model,
        replace(parent.token_limits, reported_count=None),
        services.preamble(job.place, parent.model, subagent=True),
        entries=(await counted(counter, Entry(Kind.USER, task, 0, time.time())),),
    )
    for step in count():
        if context.size > context.token_limits.compact_at and (cuts := cuts_of(context)):
            context = context.setting_aside(cuts[-1].upto)
        may_call = await take_step(job) and context.size <= context.token_limits.compact_at
        if not may_call:
            context = replace(context, instruction=suffix(counter, prompts.STEPS_USED_UP))
        if not context.fits:
            break
        try:
            response = await call_model(job, context, "subagent", lambda _: None, may_call=may_call)
        except ModelError as error:
            raise ToolError(f"the sub-agent's model failed ({error.cause})") from error
        async with job.writing() as db:
            await record(job, db, response)
        if not response.completion.calls:
            return response.completion.text
        said = await counted(counter, response.entry())
        results = await run_calls(context, said, f"{key} {step}")
        async with job.writing() as db:  # so that the sub-agent can recall them too
            stored = await job.append(db, [replace(result, kind=Kind.ASIDE) for result in results])
        context = context.plus(said, *(replace(result, kind=Kind.TOOL) for result in stored))
    raise ToolError("the task is too large for a sub-agent's context; split it")
