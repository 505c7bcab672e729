"""What bounds a turn with tools. Its sub-agents draw on the same steps."""

from bot import budgets
from bot.errors import Refusal
from bot.job import Job


async def take_step(job: Job) -> bool:
    """Whether the model may call tools once more. If not, it is asked to answer with what it has."""
    job.marks["steps"] = taken = job.marks.get("steps", 0) + 1
    if taken > 1:
        try:
            await budgets.refuse_if_spent(job)
        except Refusal:
            return False
    return bool(taken <= job.settings.limits.tool_steps)
