"""Having a model fold entries into the summary, in as many pieces as its window needs."""

import asyncio
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from bot.compaction.cuts import groups_of
from bot.compaction.slices import take_slice
from bot.compaction.summary_plan import SummaryPlan
from bot.compaction.tool_call_text import is_only_a_tool_call
from bot.context.calibration import Calibration
from bot.context.context import Context
from bot.context.counting import NO_SUFFIX, PER_MESSAGE, counted
from bot.context.preamble import build_preamble
from bot.domain.conversation import Checkpoint, Entry, Kind
from bot.domain.erasure import byline
from bot.domain.errors import ModelError, Overflow, Rejected, SummaryError
from bot.domain.llm import Completion
from bot.domain.settings import Model, Settings
from bot.jobs.context_loader import ContextLoader
from bot.jobs.injector import injectable
from bot.jobs.model_call import ModelCaller, explain, record
from bot.jobs.store import JobStore
from bot.ports.llm import Counter
from bot.recovery.fallback import Fallbacks
from bot.recovery.recovery import Recovered, Recovery, RefusedCall
from bot.wording import compaction as words
from bot.wording import prompts

_RUNAWAY_CHARACTERS = 12  # for each token allowed
_REASONING_CHARACTERS = 60_000  # reasoning without an opening tag passes for text until it ends
_OVERFLOWS = 3
_LEAST_PIECE = 50


class _Runaway(SummaryError):
    """The model is writing far more than it was asked for."""


class _TrySmaller(Exception):
    """A piece was refused, and half of it is to be tried."""


class _NoteGone(Exception):
    """A note that the writer was given has been forgotten or edited since."""


@contextmanager
def _unless_too_large(plan: SummaryPlan) -> Iterator[None]:
    """Leaves the block if its piece may be too large. The plan then has room for a smaller one."""
    try:
        yield
    except Overflow:
        plan.overflows += 1
        if plan.overflows > _OVERFLOWS:
            raise
    except _TrySmaller:
        pass


@injectable
class Summariser:
    """Has a model write a summary, and checks the result."""

    settings: Settings
    store: JobStore
    contexts: ContextLoader
    model: ModelCaller
    recovery: Recovery
    fallbacks: Fallbacks
    calibration: Calibration
    counter: Counter

    async def summarise(
        self,
        context: Context,
        upto: int,
        author: Model | None = None,
        focus: str = "",
        on_progress: Callable[[float], None] = lambda _: None,
        *,
        keep_drafts: bool = True,
        must_shrink: bool = True,
    ) -> Checkpoint:
        """A summary of the entries up to `upto`, sized for `context`. Raises SummaryError.

        It is written by `summary_model`, or else by `author`, or else by the context's model. Each finished
        piece is stored as a draft, so that none is written twice.
        """
        author = author or context.model
        while True:
            plan = SummaryPlan(context, self._writer_context(context, author), focus, self.counter)
            try:
                return await self._fold(plan, upto, on_progress, keep_drafts, must_shrink)
            except _NoteGone:
                context = replace(context, notes=(await self.contexts.load()).notes)
            except ModelError as error:
                if not self.fallbacks.can_replace(plan.writer.model, error):
                    raise SummaryError(explain(error, plan.writer)) from error

    async def _fold(
        self,
        plan: SummaryPlan,
        upto: int,
        on_progress: Callable[[float], None],
        keep_drafts: bool,
        must_shrink: bool,
    ) -> Checkpoint:
        context = plan.context
        async with self.store.reading() as db:
            drafts = await db.checkpoints.drafts(context.conversation.id)
        done = next((draft for draft in drafts if plan.can_build_on(draft, upto)), context.checkpoint)
        waiting = deque(groups_of(context.after(done) if done else context, upto))
        if done and not waiting and done is context.checkpoint:  # only the summary itself is left to shrink
            old = Entry(Kind.USER, prompts.summary(done), done.tokens, done.at)
            done, waiting = None, deque([[old]])
        total = len(waiting)
        while waiting:
            on_progress(1 - len(waiting) / total)
            done = await self._fold_some(plan, done, waiting)
            if keep_drafts and plan.is_shorter(done):
                async with self.store.writing() as tx:
                    await tx.db.checkpoints.add_draft(context.conversation, done)
        if plan.refused:  # halving alone has helped
            self.calibration.learn_too_large(plan.refused)
        if done is None or (must_shrink and not plan.is_shorter(done)):
            raise SummaryError(words.NOT_SHORTER())
        return done

    def _writer_context(self, context: Context, author: Model) -> Context:
        """The conversation's own model gets the prefix that it has cached. Another has no use for it."""
        model = self.fallbacks.choose(self.settings.find_model(self.settings.summary_model) or author)
        writer = context if model is context.model else self.contexts.for_model(context, model)
        if model is not author:
            bare = build_preamble(
                self.counter, prompts.SYSTEM, context.conversation.place, zone=context.clock.zone
            )
            writer = replace(
                writer,
                preamble=bare,
                pins=(),
                notes=(),
                conversation=replace(writer.conversation, effort=None),
            )
        return replace(writer, recalled=NO_SUFFIX, now=NO_SUFFIX, instruction=NO_SUFFIX, is_for_summary=True)

    async def _fold_some(
        self, plan: SummaryPlan, done: Checkpoint | None, waiting: deque[Sequence[Entry]]
    ) -> Checkpoint:
        """Fold in as many groups from the queue as one call can hold, and at least one."""
        while groups := plan.next_groups(done, waiting):
            piece = [entry for group in groups for entry in group]
            with _unless_too_large(plan):
                done = await self._write(plan, done, piece, piece[-1].seq or plan.context.upto)
                for _ in groups:
                    waiting.popleft()
                return done
        return await self._write_in_slices(plan, done, waiting.popleft())

    async def _write_in_slices(
        self, plan: SummaryPlan, done: Checkpoint | None, group: Sequence[Entry]
    ) -> Checkpoint:
        """A refused slice is cut again, smaller. Those before it are not written twice."""
        upto = group[-1].seq or plan.context.upto  # the old summary, as an entry, has no seq
        waiting = deque(passage for entry in group for passage in plan.passages(entry))
        while True:
            if (room := plan.room(done) - PER_MESSAGE) < _LEAST_PIECE:
                raise SummaryError(words.NO_ROOM(model=plan.writer.model.title))
            rest = waiting.copy()
            part = await asyncio.to_thread(take_slice, self.counter, rest, room)
            as_entry = await counted(self.counter, Entry(Kind.USER, part, 0, group[-1].at))
            with _unless_too_large(plan):
                done, waiting = await self._write(plan, done, [as_entry], upto), rest
                if not waiting:
                    return done

    async def _write(
        self, plan: SummaryPlan, done: Checkpoint | None, piece: Sequence[Entry], upto: int
    ) -> Checkpoint:
        for limit in (plan.words, plan.words // 3):
            request = plan.request(done, piece, limit)
            try:
                request, completion = await self._ask(plan, request)
            except _Runaway:
                continue
            if completion.cut_off:
                raise SummaryError(words.CUT_OFF())
            if not completion.text:
                raise SummaryError(words.EMPTY())
            if is_only_a_tool_call(completion.text):
                raise SummaryError(words.ONLY_A_TOOL_CALL())
            checkpoint = await asyncio.to_thread(plan.audited, completion.text, request, upto)
            if checkpoint.tokens <= plan.allowance:
                await self._trace_notes(request, upto)
                return checkpoint
        raise SummaryError(words.TOO_LONG())

    async def _trace_notes(self, request: Context, upto: int) -> None:
        """Record which notes the summary may repeat, so that it goes when one of them does."""
        if not (given := [entry for entry in request.standing if entry.kind is Kind.NOTE]):
            return
        place = request.conversation.place
        async with self.store.writing() as tx:
            kept = {(-note.id, note.text): note for note in await tx.db.notes.of(place)}
            keys = []
            for entry in given:
                if not (note := kept.get((entry.seq, entry.text))):
                    raise _NoteGone
                keys += [note.origin, byline(place.platform, place.channel, note.author_id, note.at)]
            await tx.db.origins.add(tx.conversation.id, "note", [(key, upto) for key in keys])

    async def _ask(self, plan: SummaryPlan, request: Context) -> tuple[Context, Completion]:
        """The request as it was accepted, and what the model made of it."""

        def watch(text: str) -> None:
            if len(text) > plan.allowance * _RUNAWAY_CHARACTERS + _REASONING_CHARACTERS:
                raise _Runaway

        try:
            response = await self.model.call(request, "summary", watch, may_call=False)
        except Overflow as overflow:
            self.calibration.learn_from_overflow(request.model, request.content_tokens, overflow)
            if overflow.window or not plan.can_halve(request):
                raise
            plan.refused = request  # the true window may be any fraction of ours
            raise _TrySmaller from None
        except Rejected as error:
            recovered = await self._recover(plan, RefusedCall(request, error, "summary", watch=watch))
            request, response = recovered.context, recovered.response
        async with self.store.writing() as tx:
            await record(tx, response)
        return request, response.completion

    async def _recover(self, plan: SummaryPlan, refused: RefusedCall) -> Recovered:
        request = refused.context

        async def halve(_: Context) -> None:
            plan.refused = request
            raise _TrySmaller

        if plan.refused:  # refused twice, so it is no passing fault
            refused = replace(refused, error=Rejected(refused.error.detail, is_deliberate=True))
        recovered = await self.recovery.recover(
            replace(refused, shortenings=[halve] if plan.can_halve(request) else [])
        )
        plan.writer = plan.writer.omitting(recovered.context.omissions)
        if recovered.form.omitted:  # so the size was not the cause
            plan.refused = None
        return recovered
