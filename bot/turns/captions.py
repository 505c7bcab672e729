"""A file and its caption, which some apps send as two messages. Together they get one answer."""

import time

from bot.domain import captions
from bot.domain.events import Message
from bot.jobs.job import Job


async def companions_of(job: Job, message: Message, *, wait: bool) -> dict[int, Message]:
    """The next messages in the queue that belong with this one, by their jobs.

    With `wait`, a caption that has not arrived yet is given its few seconds.
    """
    found: dict[int, Message] = {}
    deadline = time.monotonic() + captions.SECONDS_APART
    while True:
        async with job.reading() as db:
            job_id, task = await db.inbox.next_after(job.claim, max(found, default=job.claim.id)) or (0, None)
        if isinstance(task, Message) and captions.pair_in_thread(message, task):
            found[job_id] = message = task
        elif task or not (wait and captions.is_bare_file(message)) or time.monotonic() > deadline:
            return found
        else:
            await job.cancellation.pause()
