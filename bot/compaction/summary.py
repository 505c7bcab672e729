"""Having a model fold entries into the summary, in as many pieces as its window needs."""

import asyncio
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import replace

from bot.compaction.plan import groups_of
from bot.compaction.slices import take_slice
from bot.compaction.summary_plan import SummaryPlan
from bot.context.calibration import Calibration
from bot.context.context import Context
from bot.context.counting import NO_SUFFIX, PER_MESSAGE, counted
from bot.context.preamble import build_preamble
from bot.domain.conversation import Checkpoint, Entry, Kind
from bot.domain.errors import ModelError, Overflow, SummaryError
from bot.domain.settings import Model, Settings
from bot.jobs.contexts import ContextLoader
from bot.jobs.injector import injectable
from bot.jobs.model_call import ModelCaller, explain, record
from bot.jobs.store import JobStore
from bot.ports.llm import Counter
from bot.wording import compaction as words
from bot.wording import prompts

_RUNAWAY_CHARACTERS = 12  # for each token allowed
_OVERFLOWS = 3
_LEAST_PIECE = 50


@injectable
class Summariser:
    """Has a model write a summary, and checks the result."""

    settings: Settings
    store: JobStore
    contexts: ContextLoader
    model: ModelCaller
    calibration: Calibration
    counter: Counter

    async def summarise(
        self,
        context: Context,
        upto: int,
        author: Model | None = None,
        focus: str = "",
        on_progress: Callable[[float], None] = lambda _: None,
    ) -> Checkpoint:
        """A summary of the entries up to `upto`, sized for `context`. Raises SummaryError.

        It is written by `summary_model`, or else by `author`, or else by the context's model. Each finished
        piece is stored as a draft, so that none is written twice.
        """
        plan = SummaryPlan(
            context, self._writer_context(context, author or context.model), focus, self.counter
        )
        async with self.store.reading() as db:
            drafts = await db.checkpoints.drafts(context.conversation.id)
        done = next((draft for draft in drafts if plan.can_build_on(draft, upto)), context.checkpoint)
        waiting = deque(groups_of(context.after(done) if done else context, upto))
        if done and not waiting and done is context.checkpoint:  # only the summary itself is left to shrink
            old = Entry(Kind.USER, prompts.summary(done), done.tokens, done.at, seq=upto)
            done, waiting = None, deque([[old]])
        total = len(waiting)
        while waiting:
            on_progress(1 - len(waiting) / total)
            done = await self._fold_some(plan, done, waiting)
            if plan.is_shorter(done):
                async with self.store.writing() as tx:
                    await tx.db.checkpoints.add_draft(context.conversation, done)
        if done is None or not plan.is_shorter(done):
            raise SummaryError(words.NOT_SHORTER())
        return done

    def _writer_context(self, context: Context, author: Model) -> Context:
        """The conversation's own model gets the prefix that it has cached. Another has no use for it."""
        model = self.settings.find_model(self.settings.summary_model) or author
        writer = context if model is context.model else self.contexts.for_model(context, model)
        if model is not author:
            bare = build_preamble(self.counter, prompts.SYSTEM, context.conversation.place)
            writer = replace(
                writer, preamble=bare, pins=(), conversation=replace(writer.conversation, effort=None)
            )
        return replace(writer, recalled=NO_SUFFIX, instruction=NO_SUFFIX)

    async def _fold_some(
        self, plan: SummaryPlan, done: Checkpoint | None, waiting: deque[Sequence[Entry]]
    ) -> Checkpoint:
        """Fold in as many groups from the queue as one call can hold, and at least one."""
        while True:
            groups = plan.next_groups(done, waiting)
            try:
                if groups:
                    done = await self._write(plan, done, [entry for group in groups for entry in group])
                else:
                    done = await self._write_in_slices(plan, done, waiting[0])
            except Overflow as overflow:
                plan.overflows += 1
                if plan.overflows > _OVERFLOWS:
                    raise SummaryError(explain(overflow, plan.writer)) from overflow
            else:
                for _ in range(len(groups) or 1):
                    waiting.popleft()
                return done

    async def _write_in_slices(
        self, plan: SummaryPlan, done: Checkpoint | None, group: Sequence[Entry]
    ) -> Checkpoint:
        waiting = deque(passage for entry in group for passage in prompts.passages(entry))
        while True:
            if (room := plan.room(done) - PER_MESSAGE) < _LEAST_PIECE:
                raise SummaryError(words.NO_ROOM(model=plan.writer.model.title))
            part = await asyncio.to_thread(take_slice, self.counter, waiting, room)
            as_entry = Entry(Kind.USER, part, 0, group[-1].at, seq=group[-1].seq)
            done = await self._write(plan, done, [await counted(self.counter, as_entry)])
            if not waiting:
                return done

    async def _write(self, plan: SummaryPlan, done: Checkpoint | None, piece: Sequence[Entry]) -> Checkpoint:
        request = replace(plan.writer, checkpoint=done, entries=tuple(piece))
        for limit in (plan.words, plan.words // 3):
            if text := await self._ask(plan, replace(request, instruction=plan.instruction(limit))):
                checkpoint = await asyncio.to_thread(plan.audited, text, request)
                if checkpoint.tokens <= plan.allowance:
                    return checkpoint
        raise SummaryError(words.TOO_LONG())

    async def _ask(self, plan: SummaryPlan, request: Context) -> str | None:
        """The model's summary, or None if it ran on and on."""

        def watch(text: str) -> None:
            if len(text) > plan.allowance * _RUNAWAY_CHARACTERS:
                raise SummaryError

        try:
            response = await self.model.call(request, "summary", watch, may_call=False)
        except SummaryError:
            return None
        except Overflow as overflow:
            self.calibration.learn_from_overflow(request.model, request.content_tokens, overflow)
            raise
        except ModelError as error:
            raise SummaryError(explain(error, request)) from error
        async with self.store.writing() as tx:
            await record(tx, response)
        if response.completion.cut_off:
            raise SummaryError(words.CUT_OFF())
        if not response.completion.text:
            raise SummaryError(words.EMPTY())
        return response.completion.text
