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
from bot.jobs.model_call import Exchange, call_model, explain, record
from bot.jobs.replies import MAIN
from bot.ports.store import Records
from bot.tools.runner import ToolRunner
from bot.tools.steps import take_step
from bot.turns.footer import footer
from bot.turns.prepare import Fitter
from bot.wording import buttons
from bot.wording import turns as words

Latecomers = Callable[[Context], Awaitable[Context | None]]
_QUESTION_CHARACTERS = 2000


async def begin_answer(job: Job, db: Records, context: Context, asked: Sequence[Entry]) -> None:
    """Note which entries are being answered, and by which model."""
    marks, question = job.marks, "\n".join(entry.text for entry in asked if entry.kind is Kind.USER)
    marks.model, marks.question = context.model.title, both_ends(question, _QUESTION_CHARACTERS)
    marks.asked, marks.source = asked[0].seq, asked[-1].source
    await job.save(db)


class Answer:
    def __init__(self, job: Job, context: Context, latecomers: Latecomers | None = None) -> None:
        self._job = job
        self._context = context
        self._latecomers = latecomers
        self._fitter = Fitter(job)
        self._tools = ToolRunner(job)
        self._so_far = ""

    @property
    def _slot(self) -> str:
        """Once there are tool calls, the first message lists them, and the answer comes below."""
        return "answer" if self._job.marks.last_calls else MAIN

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
            exchange = await self._ask()
            if exchange.completion.calls:
                said = await counted(job.services.counter, exchange.entry(job.marks.source))
                async with job.writing() as db:
                    await self._keep(db, exchange, said)
                    job.marks.last_calls = job.conversation.last_seq
                    await job.save(db)
            elif not exchange.completion.text:
                async with job.writing() as db:
                    await self._keep(db, exchange)
                raise ModelError(Cause.EMPTY)
            elif self._latecomers and (grown := await self._latecomers(self._context)):
                self._context = grown
                async with job.writing() as db:
                    await self._keep(db, exchange)
            else:
                return await self._finish(exchange)

    async def _run_open_calls(self) -> None:
        job, entries = self._job, self._context.entries
        if entries and entries[-1].seq == job.marks.last_calls:
            self._so_far = ""
            results = await self._tools.run(self._context, entries[-1])
            async with job.writing() as db:
                stored = await job.append(db, results)
                await plan_indexing(job, db, stored)
                await job.save(db)
            self._context = self._context.plus(*stored)

    async def _ask(self) -> Exchange:
        job = self._job
        may_call = await take_step(job)
        self._context = await self._fitter.fit(self._context, last_step=not may_call)
        try:
            return await call_model(job, self._context, "answer", self._follow, may_call=may_call)
        except Overflow as overflow:
            self._context = await self._fitter.shrink(self._context, overflow, last_step=not may_call)
            return await call_model(job, self._context, "answer", self._follow, may_call=may_call)

    def _follow(self, text: str) -> None:
        self._so_far = text
        self._job.replies.show(self._slot, Card(markdown=text))

    async def _keep(self, db: Records, exchange: Exchange, *said: Entry) -> None:
        job = self._job
        await record(job, db, exchange)
        context = self._context.plus(*await self._append(db, said))
        anchor = (exchange.anchor_after(context) if said else exchange.anchor) or job.conversation.anchor
        await job.change(
            db, anchor=anchor, recalled_tokens=context.recalled.tokens, recalled_items=context.recalled.items
        )
        gauge = job.services.calibration.gauge(context.model, anchor)
        self._context = replace(context, conversation=job.conversation, gauge=gauge)
        if (cut := exchange.cut_silently) and not job.conversation.warned_of_cutting:
            await job.change(db, warned_of_cutting=True)
            warning = words.CUTTING(model=cut.model, sent=cut.local, reported=cut.reported)
            await job.stage(db, "cutting", Card(text=warning))

    async def _append(self, db: Records, said: Sequence[Entry]) -> list[Entry]:
        """The answer that /retry replaces goes only when there is another."""
        job = self._job
        if said and job.marks.replaces:
            await db.log.withdraw(job.conversation.id, job.marks.replaces)
        return await job.append(db, said)

    async def _finish(self, exchange: Exchange) -> None:
        job = self._job
        said = await counted(job.services.counter, exchange.entry(job.marks.source))
        async with job.writing() as db:
            await self._keep(db, exchange, said)
            context = self._context
            card = Card(
                markdown=said.text,
                note=words.CUT_OFF() if exchange.completion.cut_off else "",
                footer=footer(context, await db.ledger.total(Scope(job.conversation.id))),
            )
            if context.size >= context.gauge.line * WARN_FROM:
                card = replace(card, footer=f"{card.footer} ⚠️", buttons=(buttons.compact(), buttons.new()))
            await plan_ahead(job, db, context)
            await self._conclude(db, card)

    async def _keep_what_came(self) -> None:
        job, text = self._job, storable(self._so_far).strip()
        speaker, source = self._context.model.title, job.marks.source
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
                asked = [entry.seq for entry in self._context.entries if entry.seq >= job.marks.asked]
                await db.log.withdraw(job.conversation.id, asked)
                await job.change(db, asked=0)
            await self._conclude(db, card)

    async def _conclude(self, db: Records, card: Card | None) -> None:
        job = self._job
        await budgets.stage_warnings(job, db)
        await self._tools.close_questions(db)
        await job.conclude(db, card, job.replies.in_progress(besides=MAIN) or self._slot)
        await self._tools.list_calls(db)
