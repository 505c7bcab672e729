"""Making room in a context, by the cheapest means that will do, and showing it."""

from dataclasses import replace
from typing import Any

from bot import metrics
from bot.compaction import cards
from bot.compaction.drafts import usable_draft
from bot.compaction.plan import automatic_cut, cut_after_overflow, output_to_set_aside
from bot.compaction.summary import Summariser
from bot.context.context import Context
from bot.context.counting import NO_SUFFIX
from bot.domain.conversation import Checkpoint
from bot.domain.errors import Stopped, SummaryError
from bot.domain.settings import Model
from bot.domain.tasks import Lane
from bot.jobs.indexing import index_later
from bot.jobs.job import Job
from bot.ports.store import Records
from bot.wording import compaction as words


class Compactor:
    def __init__(self, job: Job) -> None:
        self._job = job
        self.failed = False  # then this job does not try again
        self._waited = False

    async def make_room(self, context: Context, *, overflowed: bool = False) -> Context:
        """For a request that is over its limit. It comes back as large as it was if nothing can be done."""
        job = self._job
        is_over = context.size > context.limit
        if is_over and (upto := output_to_set_aside(context)):
            async with job.writing() as db:
                await job.change(db, set_aside=upto)
                await index_later(job, db, f"aside {job.conversation.id} {upto}")
            return context.setting_aside(upto)
        upto = automatic_cut(context) if is_over else cut_after_overflow(context)
        if upto is None or self.failed:
            return context
        try:
            checkpoint = await self._await_draft(context) or await self.summarise(context, upto)
        except SummaryError as error:
            return await self._hold(
                context, str(error), replace(context, recalled=NO_SUFFIX).fits and not overflowed
            )
        waited, slot = self._waited, _slot(context)
        async with job.writing() as db:
            context = await self.commit(db, context, checkpoint)
        if waited:  # else the card follows the answer, which is then as quick as any other
            await job.replies.deliver(slot)
        return context

    async def apply_draft(self, db: Records, context: Context) -> Context:
        """For a thread that crosses the line while the bot only listens."""
        drafts = await db.checkpoints.drafts(context.conversation.id)
        return await self.commit(db, context, drafts[0]) if drafts else context

    async def summarise(
        self, context: Context, upto: int, author: Model | None = None, focus: str = ""
    ) -> Checkpoint:
        try:
            return await Summariser(self._job, context, author, focus).fold(
                upto, lambda done: self._show(context, done)
            )
        except SummaryError:
            metrics.COMPACTIONS.labels("failed").inc()
            raise

    async def commit(
        self, db: Records, context: Context, checkpoint: Checkpoint, text: str = "", **fields: Any
    ) -> Context:
        """Append the checkpoint, make the other changes to the conversation, and stage the card."""
        job = self._job
        checkpoint_id = await db.checkpoints.add(job.conversation, checkpoint)
        await job.revise(db, checkpoint_id=checkpoint_id, **fields)
        await index_later(job, db, f"checkpoint {job.conversation.id} {job.conversation.revision}")
        after = self.outcome(context, checkpoint)
        await job.stage(db, _slot(context), cards.checkpoint(context, after, text))
        metrics.COMPACTIONS.labels("waited" if self._waited else "drafted").inc()
        self._waited = False
        return after

    def outcome(self, context: Context, checkpoint: Checkpoint) -> Context:
        """The context after the checkpoint, measured with what the summary's call has taught us."""
        conversation = self._job.conversation
        token_limits = self._job.services.calibration.token_limits(context.model, conversation.reported_count)
        return replace(context.after(checkpoint), conversation=conversation, token_limits=token_limits)

    async def _await_draft(self, context: Context) -> Checkpoint | None:
        job = self._job
        while True:
            async with job.reading() as db:
                under_way = await db.inbox.is_busy(job.conversation.id, Lane.DRAFT)
                if draft := await usable_draft(db, context):
                    return draft
            if not under_way:
                return None
            self._show(context, 0)
            try:
                await job.cancellation.pause()
            except Stopped:
                async with job.writing() as db:
                    await job.stop_draft(db)
                raise

    async def _hold(self, context: Context, cause: str, fits: bool) -> Context:
        job, slot = self._job, _slot(context)
        self.failed = True
        outlook, again = (words.STILL_FITS(), "compact") if fits else (words.NOT_ANSWERED(), "retry")
        async with job.writing() as db:
            await job.change(db, compaction_held=True)
            await job.stage(db, slot, cards.failure(cause, outlook, again))
        await job.replies.deliver(slot)
        return replace(context, conversation=job.conversation)

    def _show(self, context: Context, done: float) -> None:
        self._waited = True
        self._job.replies.show(_slot(context), cards.compacting(context, done))


def _slot(context: Context) -> str:
    return f"compaction {context.upto}"
