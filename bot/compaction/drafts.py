"""Drafts: the next summary, written ahead so that nobody waits for it."""

import logging
import time
from contextlib import suppress

from bot import metrics
from bot.compaction.cuts import draft_cut, wants_draft
from bot.compaction.dropping import plan_new_summary
from bot.compaction.summary import Summariser
from bot.context.context import Context
from bot.domain.conversation import Checkpoint
from bot.domain.errors import BudgetSpent, Stopped, SummaryError
from bot.domain.events import Person
from bot.domain.tasks import DraftSummary, Lane
from bot.jobs.budgets import Budgets
from bot.jobs.context_loader import ContextLoader
from bot.jobs.indexing import index_later
from bot.jobs.injector import injectable
from bot.jobs.store import JobStore, Transaction
from bot.ports.store import Records
from bot.rules.policy import Policy

logger = logging.getLogger(__name__)

_ACTIVE_SECONDS = 7 * 86_400


async def usable_draft(db: Records, context: Context) -> Checkpoint | None:
    drafts = await db.checkpoints.drafts(context.conversation.id)
    return drafts[0] if drafts and context.after(drafts[0]).size <= context.token_limits.compact_at else None


@injectable
class Drafter:
    """Queues and writes the next summary in the background."""

    policy: Policy
    store: JobStore
    asker: Person
    contexts: ContextLoader
    budgets: Budgets
    summariser: Summariser

    async def plan_ahead(self, tx: Transaction, context: Context) -> None:
        """Queue a draft if the context will soon need a summary."""
        db, conversation = tx.db, tx.conversation
        if not wants_draft(context) or not self.policy.is_own_model(context.model, conversation):
            return
        if (
            self.policy.refusal
            or await db.inbox.is_busy(conversation.id, Lane.DRAFT)
            or await usable_draft(db, context)
        ):
            return
        # After a failure, the key lets another draft begin only when the context has grown by a tenth.
        tenths = (context.size * 20 // context.compact_at + 1) // 2
        key = f"draft {conversation.id} {conversation.revision} {tenths}"
        await db.inbox.add(
            conversation.id, key, Lane.DRAFT, DraftSummary(conversation.revision, self.asker), at=time.time()
        )
        await index_later(tx, key)

    async def write(self, draft: DraftSummary) -> None:
        """Write the draft. A failure is not shown: the turn that needs the summary tries again."""
        is_current = draft.revision == self.store.conversation.revision
        if not (is_current or (draft.revision is None and await self._is_time_for_dropped())):
            return
        context = await self.contexts.load()
        async with self.store.reading() as db:
            if not (is_current or (wants_draft(context) and not await usable_draft(db, context))):
                return
        if (upto := draft_cut(context)) and not await self.budgets.refusal():
            try:
                with suppress(Stopped, BudgetSpent):
                    await self.summariser.summarise(context, upto)
            except SummaryError:
                metrics.COMPACTIONS.labels("draft_failed").inc()
                logger.warning("the draft of a summary failed in conversation %d", self.store.conversation.id)

    async def _is_time_for_dropped(self) -> bool:
        """Whether to write a dropped summary now. While a turn runs, which may write it, it is put off.

        False after a long silence: one !forget may drop the summaries of hundreds of finished threads.
        """
        conversation = self.store.conversation
        async with self.store.reading() as db:
            latest = await db.entries.at(conversation.id, [conversation.last_seq])
            is_busy = await db.inbox.is_busy(conversation.id, Lane.TURN)
        if is_busy:
            async with self.store.writing() as tx:
                await plan_new_summary(tx.db, conversation.id)
        return not is_busy and any(entry.at > time.time() - _ACTIVE_SECONDS for entry in latest)
