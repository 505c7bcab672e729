"""Preparing a question's request: compact it if it is too large, and add what recall finds for it."""

import time
from collections.abc import Hashable
from dataclasses import field, replace
from functools import partial

from bot.compaction.compactor import Compactor
from bot.compaction.cuts import cut_keeping, cuts_of
from bot.compaction.summary import Summariser
from bot.context.calibration import Calibration
from bot.context.context import Context
from bot.context.counting import NO_SUFFIX, Suffix, suffix
from bot.context.limits import EXCERPT, KEPT, RECALL
from bot.domain.cards import Card
from bot.domain.conversation import Entry, Kind
from bot.domain.errors import ModelError, Overflow, Refusal, SummaryError, Unanswerable
from bot.domain.settings import Settings
from bot.domain.tasks import TurnState
from bot.domain.text import both_ends
from bot.elsewhere.memory import ChannelMemory
from bot.jobs.context_loader import ContextLoader
from bot.jobs.injector import injectable
from bot.jobs.meter import Meter
from bot.jobs.replies import Replies
from bot.jobs.store import JobStore
from bot.ports.llm import Counter
from bot.ports.search import Recaller
from bot.recall.channel import Stretch
from bot.recall.question import EARLIER
from bot.recall.quoting import as_suffix
from bot.recovery.plan import MOST_HALVED
from bot.recovery.recovery import Shorten
from bot.turns.large_files import LargeFiles, is_file, notices
from bot.turns.message_reader import too_large
from bot.wording import prompts

_LEAST_FOLDED = 700  # tokens; no window is so small that less would matter
_LATE_SECONDS = 300
_ROUNDS = 2  # a second one is for a first count by the provider, which may come only with the summary


@injectable
class RequestPreparer:
    settings: Settings
    store: JobStore
    turn: TurnState
    contexts: ContextLoader
    compactor: Compactor
    summariser: Summariser
    calibration: Calibration
    recaller: Recaller
    memory: ChannelMemory
    meter: Meter
    counter: Counter
    large_files: LargeFiles
    replies: Replies
    _recalled: dict[Hashable, Suffix] = field(default_factory=dict, init=False)
    _began: float = field(default_factory=time.time, init=False)

    async def prepare(self, context: Context, *, last_step: bool, squeezed: bool = False) -> Context:
        """Make the context fit, and add what recall finds.

        Raises Refusal if the question is too large, and Unanswerable after a failure that was shown.
        """
        if self._question_is_too_large(context):  # it was admitted for a larger model
            context = await self._with_files_folded(context)
            if self._question_is_too_large(context):
                raise self._refusal(context)
        if not self.turn.last_calls:  # between two steps it would only spoil the cache
            context = await self.compactor.apply_idle_draft(context, self.turn.asked)
        context = await self._with_suffixes(context, last_step, squeezed)
        for _ in range(_ROUNDS):
            if context.size > context.compact_at:
                context = await self._with_suffixes(await self.compactor.make_room(context), last_step, True)
        if context.size <= context.compact_at:
            return context
        if self.compactor.failed:
            raise Unanswerable
        if (smaller := await self._with_files_folded(context)) is not context:
            return await self.prepare(smaller, last_step=last_step, squeezed=squeezed)
        raise self._refusal(context)

    async def shrink(self, context: Context, overflow: Overflow, *, last_step: bool) -> Context:
        """Prepare a smaller request, after the provider has refused one as too large."""
        calibration = self.calibration
        calibration.learn_from_overflow(context.model, context.content_tokens, overflow)
        async with self.store.writing() as tx:
            await tx.change(reported_count=None)
        context = replace(context, token_limits=calibration.token_limits(context.model))
        if (smaller := await self._with_files_folded(context)) is context:
            smaller = await self.compactor.make_room(context, overflowed=True)
        if self.compactor.failed:
            raise Unanswerable
        if smaller.history == context.history and context.size <= context.compact_at:
            raise overflow
        return await self.prepare(smaller, last_step=last_step, squeezed=True)

    def shortenings(self, context: Context, *, last_step: bool) -> list[Shorten]:
        """The summaries that could cure a refusal that names no cause, the mildest first."""
        cuts = cuts_of(context)
        if not cuts or (context.history - cuts[-1].kept < _LEAST_FOLDED and len(cuts) <= MOST_HALVED):
            return []
        is_near = self.calibration.largest_accepted(context.model) * 2 > context.local_tokens
        mild = cut_keeping(context, int(context.history * KEPT)) if is_near else None
        uptos = sorted({cut.upto for cut in (mild, cuts[-1]) if cut})
        return [partial(self._shorten, upto=upto, last_step=last_step) for upto in uptos]

    async def _shorten(self, context: Context, *, upto: int, last_step: bool) -> Context | None:
        """The request with a summary that is not stored."""
        try:
            checkpoint = await self.summariser.summarise(context, upto, keep_drafts=False)
        except SummaryError as error:
            if isinstance(cause := error.__cause__, ModelError) and cause.is_outage:
                raise cause from None  # which says nothing about the request
            return None
        shorter = replace(
            context.after(checkpoint), token_limits=self.calibration.token_limits(context.model)
        )
        return await self._with_suffixes(shorter, last_step, True, int(context.local_tokens * RECALL))

    def _question(self, context: Context) -> tuple[Entry, ...]:
        """With its files, which for !retry stand before the entry that is asked."""
        turn = self.turn
        files = (e for e in context.entries if is_file(e) and e.source == turn.source and e.seq < turn.asked)
        return (*files, *turn.question_in(context.entries))

    def _question_is_too_large(self, context: Context) -> bool:
        """Whether no summary would help."""

        def is_too_large(part: Context) -> bool:
            return context.token_limits.to_provider(part.fixed + part.history) > context.compact_at

        if self.turn.last_calls or not is_too_large(context):
            return False
        return is_too_large(replace(context, checkpoint=None, entries=self._question(context)))

    async def _with_files_folded(self, context: Context) -> Context:
        """Fold the question's large files, and say so. The same context comes back if it has none."""
        if not (files := await self.large_files.refolded(context, self._question(context))):
            return context
        slot = f"folded {files[0].seq}"
        async with self.store.writing() as tx:
            await tx.db.entries.rewrite(tx.conversation.id, files)
            await self.large_files.note_stored(tx, files)
            await tx.stage(slot, Card(text="\n".join(notices(context, files))))
        await self.replies.deliver(slot)
        by_seq = {file.seq: file for file in files}
        entries = tuple(by_seq.get(entry.seq, entry) for entry in context.entries)
        return self.large_files.with_tool(replace(context, entries=entries), files)

    def _refusal(self, context: Context) -> Refusal:
        asked = [entry for entry in context.entries if entry.seq >= self.turn.asked]
        before = replace(context, entries=context.entries[: len(context.entries) - len(asked)])
        return Refusal(too_large(self.contexts, before, sum(map(context.tokens_of, asked))))

    async def _with_suffixes(
        self, context: Context, last_step: bool, squeezed: bool, most: int | None = None
    ) -> Context:
        """Add recall and the closing instruction. If `squeezed`, recall takes only the room that is left."""
        turn, notes = self.turn, []
        if context.upto >= turn.asked:
            notes.append(prompts.still_open(both_ends(turn.question, max(8, context.share(EXCERPT) * 2))))
        if last_step:
            notes.append(prompts.STEPS_USED_UP)
        instruction = suffix(self.counter, "\n".join(notes)) if notes else NO_SUFFIX
        # A summary's calls may have added to the omissions.
        conversation = replace(context.conversation, omissions=self.store.conversation.omissions)
        context = replace(
            context,
            conversation=conversation,
            recalled=NO_SUFFIX,
            now=self._now(context),
            instruction=instruction,
        )
        budget = min(
            context.token_limits.to_local(self.settings.compaction.recall_tokens), context.share(RECALL)
        )
        budget = min(budget, most or budget)
        if squeezed:
            budget = min(budget, context.token_limits.to_local(context.compact_at - context.size - 1))
        return replace(context, recalled=await self._recall(context, budget))

    def _now(self, context: Context) -> Suffix:
        """The time, if the question is old, as after !retry or an outage. It is the same for each step."""
        latest = next(reversed(context.stamps.values()), None)
        if latest and abs(self._began - latest.moment.timestamp()) < _LATE_SECONDS:
            return NO_SUFFIX
        return suffix(self.counter, prompts.now(context.clock.local(self._began)))

    async def _recall(self, context: Context, budget: int) -> Suffix:
        """The same for each step of a turn, so that the provider's cache holds."""
        omitted = context.left_out
        stretches = await self._search_channel(context) if self.memory.is_on and budget > 0 else ()
        key = (context.upto, context.conversation.set_aside, omitted, stretches)
        if key not in self._recalled or self._recalled[key].tokens > budget:
            own = await self._recall_in_thread(context, self.memory.left_for_thread(stretches, budget))
            self._recalled[key] = own.plus(self.memory.as_suffix(stretches, budget - own.tokens))
        return self._recalled[key]

    async def _search_channel(self, context: Context) -> tuple[Stretch, ...]:
        turn, memory = self.turn, self.memory
        earlier = [e.shown for e in reversed(context.entries) if e.kind is Kind.USER and e.seq < turn.asked]
        stretches = await memory.search(turn.question, earlier[:EARLIER])
        if memory.gap and memory.gap not in turn.notes:
            turn.notes.append(memory.gap)
        return tuple(stretches)

    async def _recall_in_thread(self, context: Context, budget: int) -> Suffix:
        found = []
        if context.has_archive and (room := budget - suffix(self.counter, prompts.recalled("")).tokens) > 0:
            conversation, question = self.store.conversation, self.turn.question
            async with self.meter.embedding() as tries:
                found = await self.recaller.recall(
                    conversation,
                    question,
                    context.upto,
                    room,
                    context.left_out,
                    tries,
                    self.turn.asked,
                )
        return as_suffix(found, self.counter, context.clock.zone)
