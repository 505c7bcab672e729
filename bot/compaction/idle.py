"""Summarising a conversation that has fallen silent, while its provider still has it cached."""

import logging
import time
from contextlib import suppress
from dataclasses import replace

from bot import metrics
from bot.compaction.cuts import idle_cut
from bot.compaction.summary import Summariser
from bot.context.context import Context
from bot.domain.conversation import Conversation
from bot.domain.errors import Refusal, Stopped, SummaryError
from bot.domain.events import Person
from bot.domain.settings import Model, Settings
from bot.domain.tasks import IdleSummary, Lane
from bot.jobs.budgets import Budgets
from bot.jobs.context_loader import ContextLoader
from bot.jobs.indexing import index_later
from bot.jobs.injector import injectable
from bot.jobs.store import JobStore, Transaction
from bot.ports.store import Records
from bot.rules.policy import Policy

logger = logging.getLogger(__name__)

_TIMER = "idle summary"
_PREFIX_CACHE_SECONDS = 3600  # no life is promised: it is minutes at some providers, and days at others
_LATE_SECONDS = 60


def worth_until(model: Model, called_at: float, answered_at: float) -> float:
    """Until when an idle summary is worth its price: while the answer's request is still cached.

    If `idle_compact_seconds` is longer than the cache lives, the summary is written on time or not at all.
    """
    life, idle = model.cache_seconds or _PREFIX_CACHE_SECONDS, model.idle_compact_seconds or 0
    return called_at + life if idle < life else answered_at + idle + _LATE_SECONDS


async def put_off_idle_summary(db: Records, settings: Settings, conversation: Conversation) -> None:
    if seconds := settings.model_or_default(conversation.model).idle_compact_seconds:
        await db.timers.put_off(conversation.id, _TIMER, seconds=seconds)


@injectable
class IdleDrafter:
    """Writes the summary as a draft, beside the turns. The next question puts it to use, and shows it."""

    policy: Policy
    store: JobStore
    asker: Person
    contexts: ContextLoader
    budgets: Budgets
    summariser: Summariser

    async def plan(self, tx: Transaction, context: Context, called_at: float) -> None:
        """Start to wait for silence, after an answer whose request was sent at this time."""
        model, conversation = context.model, tx.conversation
        is_own = self.policy.is_own_model(model, conversation)
        if (seconds := model.idle_compact_seconds) and is_own and idle_cut(context):
            until = worth_until(model, called_at, time.time())
            task = IdleSummary(conversation.revision, conversation.asked, until, self.asker)
            await tx.db.timers.set(conversation.id, _TIMER, Lane.DRAFT, task, seconds=seconds)

    async def write(self, task: IdleSummary) -> None:
        """Write the draft, if it is still worth it. A failure is not shown, and costs only the saving."""
        conversation = self.store.conversation
        is_unchanged = (task.revision, task.asked) == (conversation.revision, conversation.asked)
        if not is_unchanged or time.time() > task.worth_until:
            return
        context = await self.contexts.load()
        if not (context.model.idle_compact_seconds and (upto := idle_cut(context))):
            return
        async with self.store.reading() as db:
            is_silent = not await db.inbox.is_busy(conversation.id, Lane.TURN)
            drafts = await db.checkpoints.drafts(conversation.id)
        if not is_silent or any(draft.idle for draft in drafts) or await self.budgets.refusal():
            return
        try:
            with suppress(Stopped, Refusal):
                await self._draft(context, upto)
        except SummaryError:
            metrics.COMPACTIONS.labels("draft_failed").inc()
            logger.warning("the idle summary failed in conversation %d", conversation.id)

    async def _draft(self, context: Context, upto: int) -> None:
        checkpoint = await self.summariser.summarise(context, upto, keep_drafts=False)
        async with self.store.writing() as tx:
            await tx.db.checkpoints.add_draft(context.conversation, replace(checkpoint, id=0, idle=True))
            await index_later(tx, self.store.claim.key)
            await tx.conclude()
