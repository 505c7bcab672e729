"""!retry: answer the last message again."""

from dataclasses import replace

from bot.commands.registry import command
from bot.domain.conversation import Kind
from bot.domain.errors import Refusal
from bot.domain.events import Message
from bot.domain.tasks import Lane
from bot.jobs.job import Job
from bot.turns.answer import Answer, begin_answer
from bot.wording import turns as words


@command("retry", Lane.TURN, words.RETRY_HELP, spends=True, bound_to="asked")
async def retry(job: Job, _: str) -> None:
    conversation = job.conversation
    context = await job.context()
    if not job.turn.model:
        if conversation.asked <= conversation.floor:
            raise Refusal(words.NOTHING_TO_RETRY())
        # Tool calls stay: they have had their effects, and the model should not ask for them again.
        since = (entry for entry in context.entries if entry.seq > conversation.asked)
        job.turn.replaces = [entry.seq for entry in since if entry.kind is Kind.ASSISTANT and not entry.calls]
        async with job.writing() as db:
            asked = await db.entries.page(conversation.id, conversation.asked - 1, 1)
            if [entry.seq for entry in asked] != [conversation.asked]:
                raise Refusal(words.NOTHING_TO_RETRY())
            await begin_answer(job, db, context, asked)
    kept = tuple(entry for entry in context.entries if entry.seq not in job.turn.replaces)
    context = replace(context, entries=kept)
    async with job.platform.working(Message(job.turn.source, job.place, job.asker, "", 0)):
        await Answer(job, context).give()
