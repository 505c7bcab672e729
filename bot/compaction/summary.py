"""Having a model fold entries into the summary, in as many pieces as its window needs."""

import asyncio
import time
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import replace

from bot.compaction import audit
from bot.compaction.plan import groups_of
from bot.context.context import Context
from bot.context.counting import NO_SUFFIX, PER_MESSAGE, counted, start_of, suffix
from bot.context.limits import SUMMARY
from bot.context.preamble import build_preamble
from bot.domain.conversation import Checkpoint, Entry, Kind
from bot.domain.errors import ModelError, Overflow, SummaryError
from bot.domain.settings import Model
from bot.jobs.job import Job
from bot.jobs.model_call import call_model, explain, record
from bot.wording import compaction as words
from bot.wording import prompts

_MOST_WORDS = 1500
_WORDS_PER_TOKEN = 0.5  # leaves a margin, since models count words badly
_MOST_APPENDIX_TOKENS = 600
_RUNAWAY_CHARACTERS = 12  # for each token allowed
_OVERFLOWS = 3
_LEAST_PIECE = 50


class Summariser:
    """The summary is sized for `context`. It is written by `summary_model`, or else by `author`."""

    def __init__(self, job: Job, context: Context, author: Model | None = None, focus: str = "") -> None:
        self._job = job
        self._counter = job.services.counter
        self._context = context
        self._focus = focus
        self._writer = _writer_context(job, context, author or context.model)
        self._allowance = min(context.share(SUMMARY), self._writer.share(SUMMARY))
        self._overflows = 0

    async def fold(self, upto: int, on_progress: Callable[[float], None] = lambda _: None) -> Checkpoint:
        """Each finished piece is stored as a draft, so that none is done twice. Raises SummaryError."""
        job, context = self._job, self._context
        async with job.reading() as db:
            drafts = await db.checkpoints.drafts(job.conversation.id)
        done = next((draft for draft in drafts if self._can_build_on(draft, upto)), context.checkpoint)
        waiting = deque(groups_of(context.after(done) if done else context, upto))
        if done and not waiting and done is context.checkpoint:  # only the summary itself is left to shrink
            old = Entry(Kind.USER, prompts.summary(done), done.tokens, done.at, seq=upto)
            done, waiting = None, deque([[old]])
        total = len(waiting)
        while waiting:
            on_progress(1 - len(waiting) / total)
            done = await self._fold_some(done, waiting)
            if self._is_shorter(done):
                async with job.writing() as db:
                    await db.checkpoints.add_draft(context.conversation, done)
        if done is None or not self._is_shorter(done):
            raise SummaryError(words.NOT_SHORTER())
        return done

    def _can_build_on(self, draft: Checkpoint, upto: int) -> bool:
        usable = draft.focus == self._focus and draft.tokens <= self._allowance
        return usable and self._context.upto < draft.upto <= upto

    def _is_shorter(self, checkpoint: Checkpoint) -> bool:
        return self._context.after(checkpoint).history < self._context.history

    async def _fold_some(self, done: Checkpoint | None, waiting: deque[Sequence[Entry]]) -> Checkpoint:
        """Takes as many groups from the queue as one call can hold, and at least one."""
        while True:
            room, piece, taken = self._room(done), list[Entry](), 0
            for group in waiting:
                if (room := room - sum(map(self._writer.tokens_of, group))) < 0:
                    break
                piece += group
                taken += 1
            try:
                done = await (self._write(done, piece) if taken else self._write_in_slices(done, waiting[0]))
            except Overflow as overflow:
                self._overflows += 1
                if self._overflows > _OVERFLOWS:
                    raise SummaryError(explain(overflow, self._writer)) from overflow
            else:
                for _ in range(taken or 1):
                    waiting.popleft()
                return done

    def _room(self, done: Checkpoint | None) -> int:
        writer, token_limits = self._writer, self._writer.token_limits
        reply = token_limits.scaled(min(self._allowance, int(_MOST_WORDS / _WORDS_PER_TOKEN)))
        asking = suffix(self._counter, prompts.summarise(_MOST_WORDS, self._focus)).tokens
        room = (
            token_limits.local(min(token_limits.max_input, token_limits.window - reply))
            - writer.fixed
            - asking
        )
        return (room - (done.tokens if done else 0)) >> self._overflows

    async def _write_in_slices(self, done: Checkpoint | None, group: Sequence[Entry]) -> Checkpoint:
        text = "\n\n".join(map(prompts.as_transcript, group))
        while True:
            if (room := self._room(done) - PER_MESSAGE) < _LEAST_PIECE:
                raise SummaryError(words.NO_ROOM(model=self._writer.model.title))
            part = await asyncio.to_thread(start_of, self._counter, text, room)
            as_entry = Entry(Kind.USER, part, 0, group[-1].at, seq=group[-1].seq)
            done = await self._write(done, [await counted(self._counter, as_entry)])
            if not (text := text[len(part) :]):
                return done

    async def _write(self, done: Checkpoint | None, piece: Sequence[Entry]) -> Checkpoint:
        wanted = min(_MOST_WORDS, int(self._allowance * _WORDS_PER_TOKEN))
        request = replace(self._writer, checkpoint=done, entries=tuple(piece))
        for limit in (wanted, wanted // 3):
            instruction = suffix(self._counter, prompts.summarise(limit, self._focus))
            if text := await self._ask(replace(request, instruction=instruction)):
                checkpoint = await asyncio.to_thread(self._audited, text, request)
                if checkpoint.tokens <= self._allowance:
                    return checkpoint
        raise SummaryError(words.TOO_LONG())

    async def _ask(self, request: Context) -> str | None:
        """None if the model ran on and on."""
        job = self._job

        def watch(text: str) -> None:
            if len(text) > self._allowance * _RUNAWAY_CHARACTERS:
                raise SummaryError

        try:
            response = await call_model(job, request, "summary", watch, may_call=False)
        except SummaryError:
            return None
        except Overflow as overflow:
            job.services.calibration.learn_from_overflow(request.model, request.certain, overflow)
            raise
        except ModelError as error:
            raise SummaryError(explain(error, request)) from error
        async with job.writing() as db:
            await record(job, db, response)
        if response.completion.cut_off:
            raise SummaryError(words.CUT_OFF())
        if not response.completion.text:
            raise SummaryError(words.EMPTY())
        return response.completion.text

    def _audited(self, text: str, request: Context) -> Checkpoint:
        shown = [
            request.preamble.system,
            self._focus,
            *map(prompts.as_transcript, request.pins + request.entries),
        ]
        sources = "\n".join([*shown, prompts.summary(request.checkpoint)] if request.checkpoint else shown)
        bare = Checkpoint(
            request.entries[-1].seq, audit.mark_invented(text, sources), 0, time.time(), focus=self._focus
        )
        used = self._counted(replace(bare, appendix=" ")).tokens
        budget = min(
            _MOST_APPENDIX_TOKENS, self._allowance // 3, self._allowance - used, (request.history - used) // 2
        )
        dropped = audit.appendix(text, request.checkpoint, request.entries, budget, self._counter)
        return self._counted(replace(bare, appendix=dropped))

    def _counted(self, checkpoint: Checkpoint) -> Checkpoint:
        return replace(checkpoint, tokens=suffix(self._counter, prompts.summary(checkpoint)).tokens)


def _writer_context(job: Job, context: Context, author: Model) -> Context:
    """The conversation's own model gets the prefix that it has cached. Another has no use for it."""
    model = job.settings.find_model(job.settings.summary_model) or author
    writer = context if model is context.model else job.services.for_model(context, model)
    if model is not author:
        bare = build_preamble(job.services.counter, prompts.SYSTEM, job.place)
        writer = replace(
            writer, preamble=bare, pins=(), conversation=replace(writer.conversation, effort=None)
        )
    return replace(writer, recalled=NO_SUFFIX, instruction=NO_SUFFIX)
