"""A message's way into the log, and on to its answer."""

from collections.abc import Sequence
from functools import partial

from bot.commands.parsing import parse_command
from bot.compaction.compactor import Compactor
from bot.compaction.drafts import plan_ahead
from bot.context.context import Context
from bot.domain.captions import is_bare_file
from bot.domain.cards import Card
from bot.domain.conversation import Entry
from bot.domain.events import Message, key_of
from bot.domain.text import storable_message
from bot.jobs import budgets
from bot.jobs.indexing import plan_indexing
from bot.jobs.job import Job
from bot.ports.store import Records
from bot.turns.answer import Answer, begin_answer
from bot.turns.captions import companions_of
from bot.turns.message_reader import MessageReader, too_large
from bot.turns.reply_policy import having_heard, wants_answer
from bot.wording import buttons

_EARLIER_MESSAGES = 500


async def take_turn(job: Job, message: Message) -> None:
    context, latecomers = await job.context(), partial(_admit_latecomers, job, message)
    if job.turn.model:  # an earlier try has stored the message
        async with job.platform.working(message):
            await Answer(job, context, latecomers).give()
        return
    earlier = await _earlier(job, message)
    if not wants_answer(job.settings.reply, message, having_heard(job.conversation, earlier)):
        await _listen(job, context, [*earlier, message])
    elif refusal := await budgets.refusal(job):
        await _listen(job, context, [*earlier, message], refusal)
    else:
        async with job.platform.working(message):
            companions = await companions_of(job, message, wait=True) if is_bare_file(message) else {}
            if admitted := await _admit(job, context, earlier, [message], companions):
                await Answer(job, admitted, latecomers).give()


async def _earlier(job: Job, message: Message) -> list[Message]:
    """What was said in the thread before the bot was called into it."""
    if job.conversation.speaker_id is not None or message.place.thread in ("", message.id):
        return []
    found = await job.platform.earlier(message, _EARLIER_MESSAGES)
    cleaned = (storable_message(each, job.settings.limits.message_characters) for each in found)
    return [each for each in cleaned if not parse_command(each.text)]


async def _overhear(job: Job, context: Context, messages: Sequence[Message]) -> list[Entry]:
    reader = MessageReader(job, context)  # newest first, in case there are too many files
    newest_first = [await reader.entries_of(message, overheard=True) for message in reversed(messages)]
    return [entry for entries in reversed(newest_first) for entry in entries]


async def _store(job: Job, db: Records, messages: Sequence[Message], entries: Sequence[Entry]) -> list[Entry]:
    if (heard := having_heard(job.conversation, messages)) != job.conversation:
        await job.change(db, speaker_id=heard.speaker_id, crowded=heard.crowded)
    # What was read from the thread may yet arrive as an event, late or repeated.
    keys = (key_of(job.place.platform, job.place.channel, each.id) for each in messages if not each.mentioned)
    await db.inbox.dismiss(job.conversation.id, [key for key in keys if key != job.claim.key])
    stored = await job.append(db, entries)
    await plan_indexing(job, db, stored)
    return stored


async def _listen(job: Job, context: Context, messages: Sequence[Message], refusal: str = "") -> None:
    entries = await _overhear(job, context, messages)
    async with job.writing() as db:
        stored = await _store(job, db, messages, entries)
        context = context.plus(*stored)
        if context.size > context.limit:
            context = await Compactor(job).apply_draft(db, context)
        await plan_ahead(job, db, context)
        if refusal:
            await job.change(db, asked=stored[-1].seq if stored else 0)
        await job.conclude(db, Card(text=refusal, buttons=(buttons.retry(),)) if refusal else None)


async def _admit(
    job: Job,
    context: Context,
    earlier: list[Message],
    messages: list[Message],
    companions: dict[int, Message],
) -> Context | None:
    """Store the messages, and say what is wrong with them. None if they bring nothing to answer."""
    messages = [*messages, *companions.values()]
    backlog = await _overhear(job, context, earlier)
    reader, grown = MessageReader(job, context), context.plus(*backlog)
    entries = [entry for message in messages for entry in await reader.entries_of(message)]
    if (size := sum(map(context.tokens_of, entries))) > grown.room:
        reader.complaints.append(too_large(job, grown, size))
        entries = []
    answerable, slot = bool(entries) and not reader.lost_all_files, f"complaints {messages[0].id}"
    async with job.writing(durable=False) as db:
        stored = await _store(job, db, [*earlier, *messages], backlog + entries)
        for job_id in companions:
            await db.inbox.finish(job_id)
        if reader.complaints:
            await job.stage(db, slot, Card(text="\n".join(reader.complaints)))
        if not job.turn.model:
            await job.change(db, asked=stored[-1].seq if entries else 0)
            await (begin_answer(job, db, context, stored[len(backlog) :]) if answerable else job.conclude(db))
    if reader.complaints:
        await job.replies.deliver(slot)
    return context.plus(*stored) if answerable else None


async def _admit_latecomers(job: Job, message: Message, context: Context) -> Context | None:
    """A file that follows its caption. Looking for it only after the answer keeps other turns quick."""
    companions = await companions_of(job, message, wait=False)
    return await _admit(job, context, [], [], companions) if companions else None
