"""Answering a question that is in the log: ask the model, run its tools, and store what it says."""

import time
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace

from bot import metrics
from bot.compaction.drafts import plan_ahead
from bot.context.context import Context
from bot.context.counting import counted
from bot.context.limits import WARN_FROM
from bot.domain.cards import Card
from bot.domain.conversation import Entry, Kind
from bot.domain.errors import Cause, ModelError, Overflow, Refusal, Stopped, Unanswerable
from bot.domain.text import both_ends, storable
from bot.domain.usage import Scope
from bot.jobs import budgets
from bot.jobs.indexing import plan_indexing
from bot.jobs.job import Job
from bot.jobs.model_call import ModelResponse, call_model, explain, record
from bot.jobs.replies import MAIN
from bot.ports.store import Records
from bot.tools.runner import ToolRunner
from bot.tools.steps import take_step
from bot.turns.footer import footer
from bot.turns.prepare import RequestPreparer
from bot.wording import buttons
from bot.wording import turns as words

Latecomers = Callable[[Context], Awaitable[Context | None]]
_QUESTION_CHARACTERS = 2000


async def begin_answer(job: Job, db: Records, context: Context, asked: Sequence[Entry]) -> None:
    """Note which entries are being answered, and by which model."""
    turn, question = job.turn, "\n".join(entry.text for entry in asked if entry.kind is Kind.USER)
    turn.model, turn.question = context.model.title, both_ends(question, _QUESTION_CHARACTERS)
    turn.asked, turn.source = asked[0].seq, asked[-1].source
    await job.save(db)


class Answer:
    def __init__(self, job: Job, context: Context, latecomers: Latecomers | None = None) -> None:
        self._job = job
        self._context = context
        self._latecomers = latecomers
        self._preparer = RequestPreparer(job)
        self._tools = ToolRunner(job)
        self._so_far = ""

    @property
    def _slot(self) -> str:
        """Once there are tool calls, the first message lists them, and the answer comes below."""
        return "answer" if self._job.turn.last_calls else MAIN

    async def give(self) -> None:
        outcome = "failed"
        try:
            await self._converse()
            outcome = "answered"
        except Stopped:
            outcome = "stopped"
            await self._keep_what_came()
        except ModelError as error:
            await self._give_up(Card(text=explain(error, self._context), buttons=(buttons.retry(),)))
        except Refusal as refusal:
            await self._give_up(Card(text=str(refusal)), withdraw=True)
        except Unanswerable:
            await self._give_up(None)
        metrics.TURNS.labels(self._job.place.platform, outcome).inc()

    async def _converse(self) -> None:
        job = self._job
        while True:
            await self._run_open_calls()
            response = await self._ask()
            if response.completion.calls:
                said = await counted(job.services.counter, response.entry(job.turn.source))
                async with job.writing() as db:
                    await self._keep(db, response, said)
                    job.turn.last_calls = job.conversation.last_seq
                    await job.save(db)
            elif not response.completion.text:
                async with job.writing() as db:
                    await self._keep(db, response)
                raise ModelError(Cause.EMPTY)
            elif self._latecomers and (grown := await self._latecomers(self._context)):
                self._context = grown
                async with job.writing() as db:
                    await self._keep(db, response)
            else:
                return await self._finish(response)

    async def _run_open_calls(self) -> None:
        job, entries = self._job, self._context.entries
        if entries and entries[-1].seq == job.turn.last_calls:
            self._so_far = ""
            results = await self._tools.run(self._context, entries[-1])
            async with job.writing() as db:
                stored = await job.append(db, results)
                await plan_indexing(job, db, stored)
                await job.save(db)
            self._context = self._context.plus(*stored)

    async def _ask(self) -> ModelResponse:
        job = self._job
        may_call = await take_step(job)
        self._context = await self._preparer.fit(self._context, last_step=not may_call)
        try:
            return await call_model(job, self._context, "answer", self._follow, may_call=may_call)
        except Overflow as overflow:
            self._context = await self._preparer.shrink(self._context, overflow, last_step=not may_call)
            return await call_model(job, self._context, "answer", self._follow, may_call=may_call)

    def _follow(self, text: str) -> None:
        self._so_far = text
        self._job.replies.show(self._slot, Card(markdown=text))

    async def _keep(self, db: Records, response: ModelResponse, *said: Entry) -> None:
        job = self._job
        await record(job, db, response)
        context = self._context.plus(*await self._append(db, said))
        reported_count = (
            response.count_after(context) if said else response.reported_count
        ) or job.conversation.reported_count
        await job.change(
            db,
            reported_count=reported_count,
            recalled_tokens=context.recalled.tokens,
            recalled_items=context.recalled.items,
        )
        token_limits = job.services.calibration.token_limits(context.model, reported_count)
        self._context = replace(context, conversation=job.conversation, token_limits=token_limits)
        if (cut := response.cut_silently) and not job.conversation.warned_of_cutting:
            await job.change(db, warned_of_cutting=True)
            warning = words.CUTTING(model=cut.model, sent=cut.local, reported=cut.reported)
            await job.stage(db, "cutting", Card(text=warning))

    async def _append(self, db: Records, said: Sequence[Entry]) -> list[Entry]:
        """The answer that /retry replaces goes only when there is another."""
        job = self._job
        if said and job.turn.replaces:
            await db.entries.withdraw(job.conversation.id, job.turn.replaces)
        return await job.append(db, said)

    async def _finish(self, response: ModelResponse) -> None:
        job = self._job
        said = await counted(job.services.counter, response.entry(job.turn.source))
        async with job.writing() as db:
            await self._keep(db, response, said)
            context = self._context
            card = Card(
                markdown=said.text,
                note=words.CUT_OFF() if response.completion.cut_off else "",
                footer=footer(context, await db.ledger.total(Scope(job.conversation.id))),
            )
            if context.size >= context.token_limits.compact_at * WARN_FROM:
                card = replace(card, footer=f"{card.footer} ⚠️", buttons=(buttons.compact(), buttons.new()))
            await plan_ahead(job, db, context)
            await self._conclude(db, card)

    async def _keep_what_came(self) -> None:
        job, text = self._job, storable(self._so_far).strip()
        speaker, source = self._context.model.title, job.turn.source
        said = Entry(Kind.ASSISTANT, text, 0, time.time(), speaker=speaker, source=source)
        entries = [await counted(job.services.counter, said)] if text else []
        async with job.writing() as db:
            await self._append(db, entries)
            card = Card(markdown=text, note=words.STOPPED(), buttons=(buttons.retry(),))
            await self._conclude(db, card)

    async def _give_up(self, card: Card | None, *, withdraw: bool = False) -> None:
        job = self._job
        async with job.writing() as db:
            if withdraw:
                asked = [entry.seq for entry in self._context.entries if entry.seq >= job.turn.asked]
                await db.entries.withdraw(job.conversation.id, asked)
                await job.change(db, asked=0)
            await self._conclude(db, card)

    async def _conclude(self, db: Records, card: Card | None) -> None:
        job = self._job
        await budgets.stage_warnings(job, db)
        await self._tools.close_questions(db)
        await job.conclude(db, card, job.replies.in_progress(besides=MAIN) or self._slot)
        await self._tools.list_calls(db)
