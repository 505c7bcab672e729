"""What bounds a turn with tools. Its sub-agents draw on the same steps."""

from bot.jobs import budgets
from bot.jobs.job import Job


async def take_step(job: Job) -> bool:
    """Whether the model may call tools once more. If not, it is asked to answer with what it has."""
    job.turn.steps += 1
    taken = job.turn.steps  # a sub-agent may take another while the budgets are read
    return taken == 1 or (taken <= job.settings.limits.tool_steps and not await budgets.refusal(job))
