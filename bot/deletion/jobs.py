"""Erasing from a conversation's unfinished jobs: from their rows, and from their workers' memory."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import replace

from bot.deletion.history import Erased
from bot.deletion.target import Target
from bot.domain.cards import Card
from bot.domain.conversation import Conversation, Kind
from bot.domain.erasure import Subject
from bot.domain.events import File, Message, MessageChange, Quote
from bot.domain.tasks import NOBODY, Command, Notice, OpenJob, Progress, TurnState, sender_of
from bot.jobs.erased import unread
from bot.ports.store import Records
from bot.wording import prompts
from bot.wording import turns as words


async def erase_from_jobs(db: Records, conversation: Conversation, target: Target, erased: Erased) -> None:
    """A worker that may have read the text loses its lease, and another goes on from the stored progress."""
    here = target.is_in(conversation)
    await _rewrite(
        db, conversation, lambda job: _without(job, target, erased, here=here), restart=bool(erased)
    )


async def erase_subject_from_jobs(db: Records, conversation: Conversation, subject: Subject) -> None:
    """End the jobs of a person or a channel, and take their text out of others' forwards."""

    def without(job: OpenJob) -> OpenJob | None:
        task = job.task
        sender_id = task.sender_id if isinstance(task, MessageChange) else sender_of(task).id
        if sender_id and subject.covers(conversation.place.channel, sender_id):
            return _ended(job)
        if isinstance(task, Message):
            quotes = (unread(q) if subject.covers(q.channel, q.author_id) else q for q in task.quotes)
            job.task = replace(task, quotes=tuple(quotes))
        return job

    await _rewrite(db, conversation, without, restart=False)


async def _rewrite(
    db: Records, conversation: Conversation, change: Callable[[OpenJob], OpenJob | None], *, restart: bool
) -> None:
    """With `restart`, the jobs that stay as they are lose their leases too."""
    jobs = await db.open_jobs.of(conversation.id)
    changed = {job.id: left for job in jobs if (left := change(deepcopy(job))) != job}
    if not jobs or not (restart or changed):
        return
    await db.open_jobs.restart(conversation.id, None if restart else changed)
    for job_id, left in changed.items():
        await (db.open_jobs.rewrite(left) if left else db.inbox.finish(job_id))
    await db.signal("stop", everywhere=True)
    await db.signal("work", everywhere=True)


def _without(job: OpenJob, target: Target, erased: Erased, *, here: bool) -> OpenJob | None:
    """The job without the deleted text, or None if nothing is left of it."""
    task, progress, turn = job.task, job.progress, job.progress.turn
    if isinstance(task, MessageChange):
        is_of_message = here and target.is_whole and task.message_id == target.id
        return None if is_of_message or job.key == target.key else job
    if erased:
        progress.staged = {slot: _without_quotes(card) for slot, card in progress.staged.items()}

    typed_there = here and isinstance(task, Command) and task.source == target.id
    is_gone = typed_there or job.key == target.key
    if isinstance(task, Command) and is_gone:
        job.task = replace(task, argument="", source="")
    elif isinstance(task, Message) and here:
        job.task = left = _message_without(task, target)
        is_gone |= task.id == target.id  # a message that an edit made a question has another key
        is_gone |= left != task and task.scheduled_by == target.id
        is_gone |= left != task and not (left.text or left.files or left.mentioned or left.quotes)
    if isinstance(job.task, Message):
        job.task = replace(job.task, quotes=tuple(_quote_without(each, target) for each in job.task.quotes))

    if not turn.is_ingested:
        return _called_off(job) if is_gone else job
    if not _lost_question(turn, erased, is_retry=isinstance(task, Command) and task.name == "retry"):
        return job
    turn.question = target.text_left or prompts.DELETED
    return job if target.text_left else _called_off(job)


def _without_quotes(card: Card) -> Card:
    if not card.quotes:
        return card
    return replace(card, text=card.unquoted, footer="", quotes=False) if card.unquoted else _notice()


def _message_without(message: Message, target: Target) -> Message:
    if target.id in (message.id, message.scheduled_by) and target.id:
        return replace(message, text="", files=(), quotes=())
    is_its_part = message.id == target.message_id

    def stays(file: File) -> bool:
        if file.id or not is_its_part or target.files_left is None:
            return file.id != target.id
        return file.name in target.files_left

    text = target.text_left if is_its_part and target.text_left is not None else message.text
    return replace(message, text=text, files=tuple(filter(stays, message.files)))


def _quote_without(quote: Quote, target: Target) -> Quote:
    if (quote.channel, quote.id) != (target.channel, target.message_id):
        return quote
    if target.is_whole:
        return unread(quote)
    files = tuple(file for file in quote.files if file.id != target.id)
    return replace(quote, text=quote.text if target.text_left is None else target.text_left, files=files)


def _lost_question(turn: TurnState, erased: Erased, *, is_retry: bool) -> bool:
    """A question may be several messages. What follows the one of a !retry was only overheard."""
    return any(
        entry.kind is Kind.USER and (entry.seq == turn.asked if is_retry else entry.seq >= turn.asked)
        for entry in erased.entries
    )


def _called_off(job: OpenJob) -> OpenJob | None:
    """A job that may have shown something ends as after !stop, and an answer that is stored is still sent."""
    progress = job.progress
    is_answer = progress.turn.is_ingested
    if not (progress.posted or (is_answer and progress.concluded)):
        return None
    if not progress.concluded:
        # A card that was to replace a preview is still sent, or else its step counts as interrupted.
        shown = {slot: card for slot, card in progress.staged.items() if slot in progress.posted}
        job.stopped = True
        progress.staged = {slot: card for slot, card in shown.items() if is_answer and card.rows}
        progress.unfinished |= shown.keys() - progress.staged.keys()
    for slot, card in progress.staged.items():
        if not (is_answer and (card.markdown or card.rows)):  # an error may quote the message
            progress.staged[slot] = _notice()
    return job


def _ended(job: OpenJob) -> OpenJob | None:
    """The job without its text or its sender. It only replaces what it has posted with a notice."""
    if not (posted := job.progress.posted):
        return None
    left = Progress(staged=dict.fromkeys(posted, _notice()), posted=posted, concluded=True)
    return replace(job, task=Notice(_notice().text, NOBODY), progress=left, stopped=False)


def _notice() -> Card:
    return Card(text=words.DELETED_MEANWHILE())
