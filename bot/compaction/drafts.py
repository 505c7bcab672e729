"""The work done ahead, so that nobody waits for it: the next summary, and the index for recall."""

import logging
import time
from collections.abc import Sequence
from contextlib import suppress

from bot import budgets, metrics
from bot.compaction.plan import draft_cut, wants_draft
from bot.compaction.summary import Summariser
from bot.context.context import Context
from bot.errors import Refusal, Stopped, SummaryError
from bot.job import Job
from bot.log import Conversation, Entry
from bot.store import Records
from bot.tasks import Draft, Index, Lane

logger = logging.getLogger(__name__)


def draft_key(conversation: Conversation) -> str:
    """One for each revision, so that no turn starts a second draft."""
    return f"draft {conversation.id} {conversation.revision}"


async def plan_ahead(job: Job, db: Records, context: Context) -> None:
    conversation = job.conversation
    if wants_draft(context) and context.model is job.settings.model_or_default(conversation.model):
        key, draft = draft_key(conversation), Draft(conversation.revision, job.asker)
        await db.inbox.add(conversation.id, key, Lane.DRAFT, draft, at=time.time())
        await index_later(job, db, key)


async def plan_indexing(job: Job, db: Records, stored: Sequence[Entry]) -> None:
    if any(entry.excerpt is not None for entry in stored):
        await index_later(job, db, f"entry {job.conversation.id} {stored[-1].seq}")


async def index_later(job: Job, db: Records, occasion: str) -> None:
    await db.inbox.add(job.conversation.id, f"index {occasion}", Lane.INDEX, Index(), at=time.time())
    await db.signal("work")


async def write_draft(job: Job, draft: Draft) -> None:
    """A failure is not shown: the turn that crosses the line tries again, and shows its own."""
    if draft.revision != job.conversation.revision:
        return
    context = await job.context()
    if upto := draft_cut(context):
        try:
            with suppress(Refusal, Stopped):
                await budgets.refuse_if_spent(job)
                await Summariser(job, context).fold(upto)
        except SummaryError:
            metrics.COMPACTIONS.labels("draft_failed").inc()
            logger.warning("the draft of a summary failed in conversation %d", job.conversation.id)
