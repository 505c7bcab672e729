"""Storing messages that get no answer. One costs the same in a long thread as in a short one."""

from collections.abc import Sequence
from dataclasses import replace

from bot.compaction.compactor import Compactor
from bot.compaction.drafts import Drafter
from bot.context.context import Context
from bot.context.limits import DRAFT_FROM
from bot.domain.cards import Card
from bot.domain.conversation import Kind, RunningCount
from bot.domain.events import Message
from bot.jobs.context_loader import ContextLoader
from bot.jobs.injector import injectable
from bot.jobs.store import JobStore, Transaction
from bot.rules.policy import Policy
from bot.turns.ingest import Ingestion
from bot.turns.large_files import LargeFiles
from bot.wording import buttons
from bot.wording import turns as words

_STEPS = 20  # up to `compact_at`. Drafts begin at one of them, and so does each new try after a failure.


@injectable
class Overhearing:
    policy: Policy
    store: JobStore
    contexts: ContextLoader
    ingestion: Ingestion
    large_files: LargeFiles
    compactor: Compactor
    drafter: Drafter

    async def overhear(
        self, messages: Sequence[Message], refusal: str = "", *, warn_of_silence: bool = False
    ) -> None:
        """Store the messages, and end the job. A refusal says why the last one gets no answer."""
        context = await self.contexts.load_abridged()
        entries = await self.ingestion.read_overheard(context, messages)
        entries = await self.large_files.fitted(context, entries, context.room)
        async with self.store.writing(durable=False) as tx:
            stored = await self.ingestion.store_messages(tx, messages, entries)
            context = self.large_files.with_tool(context.plus(*stored), stored)
            card = None
            if refusal:
                await tx.change(asked=stored[-1].seq if stored else 0)
                card = Card(text=refusal, buttons=(buttons.retry(),))
            elif warn_of_silence:
                await tx.change(warned_of_silence=True)
                card = Card(text=words.FELL_SILENT())
            await self._compact_ahead(tx, context)
            await tx.conclude(card)

    async def _compact_ahead(self, tx: Transaction, context: Context) -> None:
        """Use a draft or ask for one, if it is time. Only that takes the whole context."""
        count = context.unloaded
        if count is None or await self._is_draft_due(tx, context, count):
            if count:
                context = await self.contexts.read(tx.db, tx.conversation)
            if context.size > context.compact_at:
                context = await self.compactor.apply_draft(tx, context)
            await self.drafter.plan_ahead(tx, context)
        step = self._step(context)  # which falls if the model's window is raised
        await tx.change(running_count=running_count(context, tx.conversation.last_seq, step))

    async def _is_draft_due(self, tx: Transaction, context: Context, count: RunningCount) -> bool:
        if self._step(context) > count.step:
            return True
        return context.size > context.compact_at and bool(await tx.db.checkpoints.drafts(tx.conversation.id))

    def _step(self, context: Context) -> int:
        """How far the context has grown. It is 0 while no draft would be asked for."""
        if self.policy.refusal:  # this sender's message starts none, so it is left to the next
            return context.unloaded.step if context.unloaded else 0
        if context.size < context.compact_at * DRAFT_FROM:
            return 0
        return context.size * _STEPS // context.compact_at


def running_count(context: Context, upto: int, step: int) -> RunningCount:
    """Each speaker's last entry of each kind is kept, for names and stamps, and so is each kind of gap."""
    latest = {(e.kind, e.speaker, e.speaker_id, e.kind is Kind.USER and e.name): e for e in context.entries}
    kept = tuple(sorted(latest.values(), key=lambda entry: entry.seq))
    rest = replace(context, entries=kept, unloaded=None)
    return RunningCount(
        model=context.model.title,
        upto=upto,
        kept=tuple(entry.seq for entry in kept),
        tokens=context.history - rest.history,
        framing=context.framing - rest.framing,
        step=step,
    )
