"""Preparing a question's request: compact it if it is too large, and add what recall finds for it."""

from dataclasses import field, replace

from bot.compaction.compactor import Compactor
from bot.context.calibration import Calibration
from bot.context.context import Context
from bot.context.counting import NO_SUFFIX, Suffix, suffix
from bot.context.limits import EXCERPT, RECALL
from bot.domain.errors import Overflow, Refusal, Unanswerable
from bot.domain.settings import Settings
from bot.domain.tasks import TurnState
from bot.domain.text import both_ends
from bot.jobs.contexts import ContextLoader
from bot.jobs.injector import injectable
from bot.jobs.store import JobStore
from bot.ports.llm import Counter
from bot.ports.search import Recaller
from bot.turns.message_reader import too_large
from bot.wording import prompts

_ROUNDS = 2  # a second one is for a first count by the provider, which may come only with the summary


@injectable
class RequestPreparer:
    settings: Settings
    store: JobStore
    turn: TurnState
    contexts: ContextLoader
    compactor: Compactor
    calibration: Calibration
    recaller: Recaller
    counter: Counter
    _recalled: dict[tuple[int, int], Suffix] = field(default_factory=dict, init=False)

    async def prepare(self, context: Context, *, last_step: bool, squeezed: bool = False) -> Context:
        """Make the context fit, and add what recall finds.

        Raises Refusal if the question is too large, and Unanswerable after a failure that was shown.
        """
        context = await self._with_suffixes(context, last_step, squeezed)
        for _ in range(_ROUNDS):
            if context.size > context.compact_at:
                context = await self._with_suffixes(await self.compactor.make_room(context), last_step, True)
        if context.size <= context.compact_at:
            return context
        if self.compactor.failed:
            raise Unanswerable
        raise self._refusal(context)

    async def shrink(self, context: Context, overflow: Overflow, *, last_step: bool) -> Context:
        """Prepare a smaller request, after the provider has refused one as too large."""
        calibration = self.calibration
        calibration.learn_from_overflow(context.model, context.content_tokens, overflow)
        async with self.store.writing() as tx:
            await tx.change(reported_count=None)
        context = replace(context, token_limits=calibration.token_limits(context.model))
        smaller = await self.compactor.make_room(context, overflowed=True)
        if self.compactor.failed:
            raise Unanswerable
        if smaller.history == context.history and context.size <= context.compact_at:
            raise overflow
        return await self.prepare(smaller, last_step=last_step, squeezed=True)

    def _refusal(self, context: Context) -> Refusal:
        asked = [entry for entry in context.entries if entry.seq >= self.turn.asked]
        before = replace(context, entries=context.entries[: len(context.entries) - len(asked)])
        return Refusal(too_large(self.contexts, before, sum(map(context.tokens_of, asked))))

    async def _with_suffixes(self, context: Context, last_step: bool, squeezed: bool) -> Context:
        """Add recall and the closing instruction. If `squeezed`, recall takes only the room that is left."""
        turn, notes = self.turn, []
        if context.upto >= turn.asked:
            notes.append(prompts.still_open(both_ends(turn.question, max(8, context.share(EXCERPT) * 2))))
        if last_step:
            notes.append(prompts.STEPS_USED_UP)
        instruction = suffix(self.counter, "\n".join(notes)) if notes else NO_SUFFIX
        context = replace(context, recalled=NO_SUFFIX, instruction=instruction)
        budget = min(
            context.token_limits.to_local(self.settings.compaction.recall_tokens), context.share(RECALL)
        )
        if squeezed:
            budget = min(budget, context.token_limits.to_local(context.compact_at - context.size - 1))
        return replace(context, recalled=await self._recall(context, budget))

    async def _recall(self, context: Context, budget: int) -> Suffix:
        """The same for each step of a turn, so that the provider's cache holds."""
        key = (context.upto, context.conversation.set_aside)
        if key not in self._recalled or self._recalled[key].tokens > budget:
            text = ""
            if (
                context.has_archive
                and (room := budget - suffix(self.counter, prompts.recalled("")).tokens) > 0
            ):
                question = self.turn.question
                text = await self.recaller.recall(self.store.conversation, question, context.upto, room)
            items = sum(not line.startswith("[") and ": " in line for line in text.splitlines())
            self._recalled[key] = suffix(self.counter, prompts.recalled(text), items) if text else NO_SUFFIX
        return self._recalled[key]
