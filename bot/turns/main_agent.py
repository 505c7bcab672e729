"""The conversation's side of the agent loop: each step is prepared, streamed to the chat, and stored."""

from collections.abc import Sequence
from dataclasses import field, replace

from bot.compaction.compactor import Compactor
from bot.context.calibration import Calibration
from bot.context.context import Context
from bot.context.counting import counted
from bot.domain.cards import Card
from bot.domain.conversation import Entry, Kind
from bot.domain.errors import Cause, ModelError, Overflow, Rejected
from bot.domain.settings import Settings
from bot.domain.tasks import MAIN, TurnState
from bot.jobs.context_loader import ContextLoader
from bot.jobs.injector import injectable
from bot.jobs.model_call import ModelCaller, ModelResponse, record
from bot.jobs.replies import Replies
from bot.jobs.store import JobStore, Transaction
from bot.ports.llm import Counter
from bot.recovery.fallback import Fallbacks
from bot.recovery.plan import MOST_CALLS
from bot.recovery.recovery import Recovery, RefusedCall
from bot.turns.prepare import RequestPreparer
from bot.wording import turns as words


@injectable
class MainAgent:
    settings: Settings
    store: JobStore
    turn: TurnState
    replies: Replies
    preparer: RequestPreparer
    contexts: ContextLoader
    model: ModelCaller
    recovery: Recovery
    fallbacks: Fallbacks
    compactor: Compactor
    calibration: Calibration
    counter: Counter
    context: Context = field(init=False)
    text_so_far: str = field(default="", init=False)
    is_subagent: bool = field(default=False, init=False)

    def start(self, context: Context) -> None:
        """Begin from this context, without the answer that !retry is to replace."""
        kept = tuple(entry for entry in context.entries if entry.seq not in self.turn.replaces)
        before = tuple(entry for entry in kept if entry.seq <= self.turn.last_calls)
        if (
            before
            and before[-1].seq == self.turn.last_calls
            and len(kept) - len(before) < len(before[-1].calls)
        ):
            kept = before  # the step is still open, and running it brings its finished results back
        self.context = replace(context, entries=kept)

    @property
    def slot(self) -> str:
        """Where the answer is shown. Once there are tool calls, the first message lists them instead."""
        return "answer" if self.turn.last_calls else MAIN

    def open_step(self) -> str | None:
        entries = self.context.entries
        return str(entries[-1].seq) if entries and entries[-1].seq == self.turn.last_calls else None

    async def call_model(self, *, may_call: bool) -> ModelResponse:
        """Get one response: from the fallback if the model is down, and from less if it refuses."""
        while True:
            if (model := self.fallbacks.choose(self.context.model)) is not self.context.model:
                self.turn.stands_in_for = self.turn.stands_in_for or self.context.model.title
                self.turn.model, self.context = model.title, self.contexts.for_model(self.context, model)
            try:
                return await self._call(may_call)
            except ModelError as error:
                if not self.fallbacks.can_replace(model, error):
                    raise

    def _question(self) -> list[int]:
        return [entry.seq for entry in self.turn.question_in(self.context.entries) if entry.kind is Kind.USER]

    def _was_question_refused(self) -> bool:
        """Whether an earlier try found that out, and ended before it could say so."""
        question = self._question() if self.store.claim.resumed else []
        return bool(question) and self.context.omissions.entries.issuperset(question)

    async def _call(self, may_call: bool) -> ModelResponse:
        if self._was_question_refused():
            raise ModelError(Cause.QUESTION)
        self.context, calls = await self.preparer.prepare(self.context, last_step=not may_call), MOST_CALLS
        try:
            try:
                return await self.model.call(self.context, "answer", self._show, may_call=may_call)
            except Overflow as overflow:
                self.context = await self.preparer.shrink(self.context, overflow, last_step=not may_call)
                calls -= 1
                return await self.model.call(self.context, "answer", self._show, may_call=may_call)
        except Rejected as error:
            return await self._recover(error, may_call, calls)

    async def _recover(self, error: Rejected, may_call: bool, calls: int) -> ModelResponse:
        before, question = self.context, self._question()
        shortenings = self.preparer.shortenings(before, last_step=not may_call)
        # Another model's summary may cure a refusal just by leaving out a word.
        shows_size = self.calibration.may_be_too_large(before, error) or (
            self.settings.find_model(self.settings.summary_model) in (None, before.model)
        )
        recovered = await self.recovery.recover(
            RefusedCall(before, error, "answer", may_call, question, shortenings, calls=calls)
        )
        self.context = recovered.context
        if (checkpoint := self.context.checkpoint) and checkpoint is not before.checkpoint:
            if shows_size:
                self.calibration.learn_too_large(before)
            async with self.store.writing() as tx:
                await self.compactor.commit(tx, before, checkpoint)
        return recovered.response

    async def keep_calls(self, response: ModelResponse) -> None:
        said = await counted(self.counter, response.entry(self.turn.source))
        async with self.store.writing() as tx:
            await self.keep(tx, response, said)
            self.turn.last_calls = tx.conversation.last_seq
            await tx.save_progress()
        self.text_so_far = ""

    def take_results(self, results: list[Entry]) -> None:
        self.context = self.context.plus(*results)

    async def discard(self, response: ModelResponse, context: Context) -> None:
        """Count a response that will not be shown, and go on from this context."""
        self.context = context
        async with self.store.writing() as tx:
            await self.keep(tx, response)

    async def keep(self, tx: Transaction, response: ModelResponse, *said: Entry) -> None:
        """Store what the model said, what the call cost, and what it showed about the request's size."""
        await record(tx, response)
        await self.compactor.commit_gap(tx)
        context = self.context.plus(*await self.append(tx, said))
        count = (
            response.count_after(context) if said else response.reported_count
        ) or tx.conversation.reported_count
        await tx.change(
            reported_count=count,
            recalled_tokens=context.recalled.tokens,
            edited=(),
            recalled_items=context.recalled.items,
        )
        token_limits = self.calibration.token_limits(context.model, count)
        self.context = replace(context, conversation=tx.conversation, token_limits=token_limits)
        if (cut := response.cut_silently) and not tx.conversation.warned_of_cutting:
            await tx.change(warned_of_cutting=True)
            warning = words.CUTTING(model=cut.model, sent=cut.local, reported=cut.reported)
            await tx.stage("cutting", Card(text=warning))

    async def append(self, tx: Transaction, said: Sequence[Entry]) -> list[Entry]:
        """Store the model's entries. Only now that there is a new answer does the one before !retry go."""
        if said and self.turn.replaces:
            await tx.withdraw(self.turn.replaces)
        return await tx.append(said)

    def _show(self, text: str) -> None:
        self.text_so_far = text
        self.replies.show(
            self.slot, Card(markdown=text), below_main=self.slot != MAIN and bool(self.turn.calls)
        )
