"""Giving up a job that cannot be done, so that the rest of its conversation goes on."""

import logging
import time

from bot import metrics
from bot.commands import REGISTRY
from bot.domain.cards import Card
from bot.domain.events import Message, MessageChange, key_of
from bot.domain.tasks import MAIN, Claim, Command, IdleSummary, Lane, RunSchedule, sender_of
from bot.jobs.store import JobStore
from bot.wording import buttons
from bot.wording import turns as words

logger = logging.getLogger(__name__)

_SCHEDULE_RETRY_SECONDS = 600


async def set_aside(store: JobStore) -> None:
    """End the job with a notice. Its message leaves the context, or it would make the next turn fail too."""
    claim = store.claim
    metrics.ERRORS.labels("poison").inc()
    logger.error("job %d is set aside", claim.id)
    claim.progress.staged.clear()
    async with store.writing() as tx:
        if claim.lease.lane is Lane.INDEX or isinstance(claim.task, IdleSummary):
            return await tx.conclude()  # nobody waits for it, and the next one does its work too
        if isinstance(claim.task, RunSchedule):  # it would else stay listed, and never run again
            if schedule := await tx.db.schedules.get(claim.task.schedule_id):
                await tx.db.schedules.run_at(schedule, time.time() + _SCHEDULE_RETRY_SECONDS)
            return await tx.conclude()
        what, _, source = (redo := _redo_of(claim)).partition(" ")
        if what == "message" and claim.lease.lane is Lane.TURN:
            stored = await tx.db.entries.from_source(tx.conversation.id, source)
            await tx.withdraw([entry.seq for entry in stored])
        card = Card(text=words.SET_ASIDE(), buttons=(buttons.redo(redo),))
        claim.progress.concluded = True
        return await tx.stage(MAIN, card, only_for=sender_of(claim.task).id or None)


def _redo_of(claim: Claim) -> str:
    """The argument of `redo`. It names a chat message rather than copy it, since that may yet be deleted."""
    place = claim.conversation.place
    match claim.task:
        case _ if claim.lease.lane is Lane.DRAFT:
            return "command compact"
        case Message(id=message_id):
            return f"message {message_id}"
        case MessageChange(message_id=message_id, text=text):
            return f"{'deletion' if text is None else 'edit'} {message_id}"
        case Command(name="redo", argument=argument):
            return argument
        case Command(name, argument, source=source) if name in REGISTRY and not (source and argument):
            return f"command {name} {argument}".strip()
        case Command(source=source) if source:
            return f"message {source}"
    return f"message {claim.key.removeprefix(key_of(place.platform, place.channel, ''))}"
