"""Making room in a context, by the cheapest means that will do, and showing it."""

from dataclasses import field, replace

from bot import metrics
from bot.compaction import cards
from bot.compaction.cuts import automatic_cut, cut_after_overflow, output_to_set_aside
from bot.compaction.drafts import usable_draft
from bot.compaction.gap import gap_checkpoint, may_leave_gap
from bot.compaction.summary import Summariser
from bot.context.calibration import Calibration
from bot.context.context import Context
from bot.context.counting import NO_SUFFIX
from bot.domain.conversation import Checkpoint
from bot.domain.errors import Stopped, SummaryError
from bot.domain.settings import Model
from bot.domain.tasks import Lane
from bot.jobs.cancellation import Cancellation
from bot.jobs.indexing import index_later
from bot.jobs.injector import injectable
from bot.jobs.replies import Replies
from bot.jobs.store import JobStore, Transaction
from bot.ports.llm import Counter
from bot.wording import compaction as words


@injectable
class Compactor:
    """Compacts a conversation, and shows the compaction's card."""

    store: JobStore
    replies: Replies
    cancellation: Cancellation
    calibration: Calibration
    summariser: Summariser
    counter: Counter
    failed: bool = field(default=False, init=False)  # then this job does not try again
    _waited: bool = field(default=False, init=False)
    # If the oldest part is left out unsummarised: the context before, what replaces that part, and why.
    _gap: tuple[Context, Checkpoint, str] | None = field(default=None, init=False)

    async def make_room(self, context: Context, *, overflowed: bool = False) -> Context:
        """Shrink a context that is over its limit. It comes back unchanged if nothing can be done."""
        is_over = context.size > context.compact_at
        if is_over and (upto := output_to_set_aside(context)):
            async with self.store.writing() as tx:
                await tx.change(set_aside=upto)
                await index_later(tx, f"aside {tx.conversation.id} {upto}")
            return context.setting_aside(upto)
        upto = automatic_cut(context) if is_over else cut_after_overflow(context)
        if upto is None or self.failed:
            return context
        try:
            checkpoint = await self._await_draft(context) or await self.summarise(context, upto)
        except SummaryError as error:
            fits = replace(context, recalled=NO_SUFFIX).fits and not overflowed
            if fits or not may_leave_gap(context):
                return await self._hold(context, str(error), fits)
            checkpoint = gap_checkpoint(context, upto, self.counter)
            self._gap = self._gap[0] if self._gap else context, checkpoint, str(error)
            return context.after(checkpoint)
        waited, slot = self._waited, _slot(context)
        async with self.store.writing() as tx:
            context = await self.commit(tx, context, checkpoint)
        if waited:  # else the card follows the answer, which is then as quick as any other
            await self.replies.deliver(slot)
        return context

    async def commit_gap(self, tx: Transaction) -> None:
        """Store that the oldest part is left out. Call it only once the model has answered without it."""
        if self._gap:
            before, checkpoint, cause = self._gap
            await self._commit(tx, before, checkpoint, f"{cause} {words.WITHOUT_OLDEST()}")
            self._gap = None

    async def apply_idle_draft(self, context: Context, asked: int) -> Context:
        """Compact with what was written in the silence before this question. Its card follows the answer."""
        if not context.model.idle_compact_seconds:
            return context
        async with self.store.reading() as db:
            drafts = await db.checkpoints.drafts(context.conversation.id)
        if not (drafts and any(draft.idle for draft in drafts) and drafts[0].upto < asked):
            return context
        async with self.store.writing() as tx:
            return await self.commit(tx, context, drafts[0])

    async def apply_draft(self, tx: Transaction, context: Context) -> Context:
        """Compact with a finished draft, if there is one, in a thread where the bot only listens."""
        drafts = await tx.db.checkpoints.drafts(context.conversation.id)
        return await self.commit(tx, context, drafts[0]) if drafts else context

    async def summarise(
        self, context: Context, upto: int, author: Model | None = None, focus: str = ""
    ) -> Checkpoint:
        await self.replies.begin_step(_slot(context))
        try:
            return await self.summariser.summarise(
                context, upto, author, focus, lambda done: self._show(context, done)
            )
        except SummaryError:
            metrics.COMPACTIONS.labels("failed").inc()
            raise

    async def commit(
        self, tx: Transaction, context: Context, checkpoint: Checkpoint, text: str = ""
    ) -> Context:
        """Make the checkpoint the conversation's, and stage the card that shows it."""
        await self.commit_gap(tx)
        return await self._commit(tx, context, checkpoint, text)

    async def _commit(self, tx: Transaction, context: Context, checkpoint: Checkpoint, text: str) -> Context:
        checkpoint_id = await tx.db.checkpoints.add(tx.conversation, checkpoint)
        await tx.revise(checkpoint_id=checkpoint_id)
        await index_later(tx, f"checkpoint {tx.conversation.id} {tx.conversation.revision}")
        after = self.outcome(context, checkpoint)
        await tx.stage(_slot(context), cards.checkpoint(context, after, text))
        metrics.COMPACTIONS.labels("waited" if self._waited else "drafted").inc()
        self._waited = False
        return after

    def outcome(self, context: Context, checkpoint: Checkpoint) -> Context:
        """The context after the checkpoint, measured with what the summary's call has taught us."""
        conversation = self.store.conversation
        token_limits = self.calibration.token_limits(context.model, conversation.reported_count)
        return replace(context.after(checkpoint), conversation=conversation, token_limits=token_limits)

    async def _await_draft(self, context: Context) -> Checkpoint | None:
        while True:
            async with self.store.reading() as db:
                under_way = await db.inbox.is_busy(self.store.conversation.id, Lane.DRAFT)
                if draft := await usable_draft(db, context):
                    return draft
            if not under_way:
                return None
            await self.replies.begin_step(_slot(context))
            self._show(context, 0)
            try:
                await self.cancellation.pause()
            except Stopped:
                async with self.store.writing() as tx:
                    await tx.stop_draft()
                raise

    async def _hold(self, context: Context, cause: str, fits: bool) -> Context:
        slot = _slot(context)
        self.failed = True
        outlook, again = (words.STILL_FITS(), "compact") if fits else (words.NOT_ANSWERED(), "retry")
        async with self.store.writing() as tx:
            await tx.change(compaction_held=True)
            await tx.stage(slot, cards.failure(cause, outlook, again))
        await self.replies.deliver(slot)
        return replace(context, conversation=self.store.conversation)

    def _show(self, context: Context, done: float) -> None:
        self._waited = True
        self.replies.show(_slot(context), cards.compacting(context, done))


def _slot(context: Context) -> str:
    return f"compaction {context.upto}"
