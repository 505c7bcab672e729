"""Stopping an answer, and asking for it again."""

from dataclasses import replace
from itertools import takewhile

from bot.answer import Answer, begin_answer
from bot.cards import Card
from bot.commands.registry import command
from bot.errors import Refusal
from bot.events import Message
from bot.job import Job
from bot.log import Kind
from bot.tasks import Lane
from bot.wording import turns as words


@command("stop", Lane.QUICK, words.STOP_HELP)
async def stop(job: Job, _: str) -> None:
    conversation_id = job.conversation.id
    async with job.writing() as db:
        if await db.inbox.stop(conversation_id, Lane.TURN, before=job.claim.id):
            await job.conclude(db)  # the turn itself says that it has stopped
        elif await db.inbox.stop(conversation_id, Lane.DRAFT):
            await job.conclude(db, Card(text=words.DRAFT_STOPPED()))
        else:
            await job.conclude(db, Card(text=words.NOTHING_RUNNING()))
        await db.signal("stop", everywhere=True)


@command("retry", Lane.TURN, words.RETRY_HELP, spends=True, bound_to="last_seq")
async def retry(job: Job, _: str) -> None:
    context = await job.context(job.settings.find_model(job.marks.get("model")))
    if "model" not in job.marks:
        # Tool calls stay: they have had their effects, and the model should not ask for them again.
        answered = list(
            takewhile(lambda e: e.kind is Kind.ASSISTANT and not e.calls, reversed(context.entries))
        )
        context = replace(context, entries=context.entries[: len(context.entries) - len(answered)])
        asked = [entry for entry in context.entries if entry.kind in (Kind.USER, Kind.ATTACHMENT, Kind.IMAGE)]
        if not asked:
            raise Refusal(words.NOTHING_TO_RETRY())
        async with job.writing() as db:
            await db.log.withdraw(job.conversation.id, [entry.seq for entry in answered])
            await begin_answer(job, db, context, asked[-1:])
    async with job.platform.working(Message(job.marks["source"], job.place, job.asker, "", 0)):
        await Answer(job, context).give()
