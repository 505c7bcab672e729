"""The next summary, written ahead so that nobody waits for it."""

import logging
import time
from contextlib import suppress

from bot import metrics
from bot.compaction.plan import draft_cut, wants_draft
from bot.compaction.summary import Summariser
from bot.context.context import Context
from bot.domain.conversation import Checkpoint
from bot.domain.errors import Stopped, SummaryError
from bot.domain.tasks import DraftSummary, Lane
from bot.jobs import budgets
from bot.jobs.indexing import index_later
from bot.jobs.job import Job
from bot.ports.store import Records

logger = logging.getLogger(__name__)


async def usable_draft(db: Records, context: Context) -> Checkpoint | None:
    drafts = await db.checkpoints.drafts(context.conversation.id)
    return drafts[0] if drafts and context.after(drafts[0]).size <= context.token_limits.compact_at else None


async def plan_ahead(job: Job, db: Records, context: Context) -> None:
    conversation = job.conversation
    if not wants_draft(context) or context.model is not job.settings.model_or_default(conversation.model):
        return
    if await db.inbox.is_busy(conversation.id, Lane.DRAFT) or await usable_draft(db, context):
        return
    # After a failure, the key lets another draft begin only when the context has grown by a tenth.
    key = f"draft {conversation.id} {conversation.revision} {(context.size * 20 // context.limit + 1) // 2}"
    await db.inbox.add(
        conversation.id, key, Lane.DRAFT, DraftSummary(conversation.revision, job.asker), at=time.time()
    )
    await index_later(job, db, key)


async def write_draft(job: Job, draft: DraftSummary) -> None:
    """A failure is not shown: the turn that crosses the line tries again, and shows its own."""
    if draft.revision != job.conversation.revision:
        return
    context = await job.context()
    if (upto := draft_cut(context)) and not await budgets.refusal(job):
        try:
            with suppress(Stopped):
                await Summariser(job, context).fold(upto)
        except SummaryError:
            metrics.COMPACTIONS.labels("draft_failed").inc()
            logger.warning("the draft of a summary failed in conversation %d", job.conversation.id)
