"""A file and its caption, which some apps send as two messages. Together they get one answer."""

import time

from bot.domain.events import Message
from bot.jobs.job import Job

_SECONDS_APART = 3.0


def is_bare_file(message: Message) -> bool:
    return bool(message.files) and not message.text


def are_companions(first: Message, second: Message) -> bool:
    return (
        first.sender.id == second.sender.id
        and (is_bare_file(first) or is_bare_file(second))
        and abs(second.sent_at - first.sent_at) <= _SECONDS_APART
    )


async def companions_of(job: Job, message: Message, *, wait: bool) -> dict[int, Message]:
    """The next messages in the queue that belong with this one, by their jobs.

    With `wait`, a caption that has not arrived yet is given its few seconds.
    """
    found: dict[int, Message] = {}
    deadline = time.monotonic() + _SECONDS_APART
    while True:
        async with job.reading() as db:
            job_id, task = await db.inbox.next_after(job.claim, max(found, default=job.claim.id)) or (0, None)
        if isinstance(task, Message) and are_companions(message, task):
            found[job_id] = message = task
        elif task or not (wait and is_bare_file(message)) or time.monotonic() > deadline:
            return found
        else:
            await job.cancellation.pause()
