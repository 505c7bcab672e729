"""The end of a turn: its answer, or the reason why there is none, is stored together with its card."""

import time
from dataclasses import replace

from bot import metrics
from bot.compaction.drafts import Drafter
from bot.compaction.idle import IdleDrafter
from bot.context.counting import counted
from bot.context.limits import WARN_FROM
from bot.domain.cards import Card
from bot.domain.conversation import Entry, Kind
from bot.domain.errors import Barred, BudgetSpent, Cause, ModelError, Refusal, Stopped, Unanswerable
from bot.domain.settings import Settings
from bot.domain.tasks import MAIN, TurnState
from bot.domain.text import storable
from bot.domain.usage import UsageFilter
from bot.elsewhere.citations import with_links
from bot.jobs.budgets import Budgets
from bot.jobs.injector import injectable
from bot.jobs.model_call import ModelResponse, explain
from bot.jobs.replies import Replies
from bot.jobs.store import JobStore, Transaction
from bot.ports.llm import Counter
from bot.tools.approval import Approvals
from bot.tools.call_list import CallList
from bot.turns.footer import footer
from bot.turns.main_agent import MainAgent
from bot.turns.model_choice import ModelChoice
from bot.wording import Sentence, buttons, failures
from bot.wording import notes as note_words
from bot.wording import turns as words


@injectable
class TurnFinisher:
    settings: Settings
    store: JobStore
    turn: TurnState
    agent: MainAgent
    replies: Replies
    budgets: Budgets
    drafter: Drafter
    idle_drafter: IdleDrafter
    approvals: Approvals
    calls: CallList
    counter: Counter
    model_choice: ModelChoice

    async def finish(self, response: ModelResponse) -> None:
        """End the turn with the model's answer, and the usage line under it."""
        if not response.completion.text:
            await self.agent.discard(response, self.agent.context)
            return await self.break_off(ModelError(Cause.EMPTY))
        said = await counted(self.counter, response.entry(self.turn.source))
        shown = await with_links(self.store, said.text)
        cut_off = words.CUT_OFF() if response.completion.cut_off else ""
        async with self.store.writing() as tx:
            await self.agent.keep(tx, response, said)
            context = self.agent.context
            is_nearly_full = context.size >= context.token_limits.compact_at * WARN_FROM
            models = await tx.db.ledger.by("model", UsageFilter(tx.conversation.id))
            left_out = context.notes_left_out
            no_room = note_words.LEFT_OUT(count=left_out, model=context.model.title) if left_out else ""
            notes = [*self.model_choice.notes(context), self._fallback_note(failures.STOOD_IN)]
            card = Card(
                markdown=shown,
                note=" ".join(filter(None, (*notes, cut_off, no_room))),
                footer=footer(context, models, self.settings.limits.currency, is_nearly_full=is_nearly_full),
                buttons=(buttons.compact(), buttons.new()) if is_nearly_full else (),
            )
            await self.drafter.plan_ahead(tx, context)
            await self.idle_drafter.plan(tx, context, response.call.at - response.call.seconds)
            await self._conclude(tx, card)
        return self._count("answered")

    async def break_off(self, error: Stopped | ModelError | Refusal | Unanswerable) -> None:
        """End the turn without a whole answer, and say why."""
        said = await self._partial_answer() if isinstance(error, Stopped) else []
        context, card = self.agent.context, None
        async with self.store.writing() as tx:
            match error:
                case Stopped():
                    await self.agent.append(tx, said)
                    text = said[0].text if said else ""
                    card = Card(markdown=text, note=words.STOPPED(), buttons=(buttons.retry(),))
                case ModelError():
                    card = Card(
                        text=explain(error, context),
                        note=self._fallback_note(failures.ALSO_DOWN),
                        buttons=(buttons.retry(),),
                        quotes=True,  # the provider's words may quote any message
                        unquoted=explain(error, context, in_detail=False),
                    )
                case BudgetSpent() | Barred():
                    card = Card(text=str(error), buttons=(buttons.retry(),))
                case Refusal() if context.model is not self.settings.model_or_default(tx.conversation.model):
                    text, note = (
                        failures.TOO_LARGE_FOR(model=context.model.title),
                        self._fallback_note(failures.ALSO_DOWN),
                    )
                    card = Card(text=text, note=note, buttons=(buttons.retry(),))
                case Refusal():  # the question is too large, so it must not burden the next one
                    await tx.withdraw(
                        [entry.seq for entry in context.entries if entry.seq >= self.turn.asked]
                    )
                    await tx.change(asked=0)
                    card = Card(text=str(error))
            await self._conclude(tx, card)
        self._count("stopped" if isinstance(error, Stopped) else "failed")

    def _fallback_note(self, sentence: Sentence) -> str:
        down = self.turn.stands_in_for
        return sentence(model=down, fallback=self.agent.context.model.title) if down else ""

    async def _partial_answer(self) -> list[Entry]:
        text, speaker = storable(self.agent.text_so_far).strip(), self.agent.context.model.title
        said = Entry(Kind.ASSISTANT, text, 0, time.time(), speaker=speaker, source=self.turn.source)
        return [await counted(self.counter, said)] if text else []

    async def _conclude(self, tx: Transaction, card: Card | None) -> None:
        if card and self.turn.notes:
            card = replace(card, note="\n".join(filter(None, (*self.turn.notes, card.note))))
        await self.budgets.stage_warnings(tx)
        await self.approvals.close_all(tx)
        # It may show half an answer, and the card may go elsewhere.
        self.store.claim.progress.unfinished.add(self.agent.slot)
        await tx.conclude(card, self.replies.in_progress(besides=MAIN) or self.agent.slot)
        await self.calls.conclude(tx)

    def _count(self, outcome: str) -> None:
        metrics.TURNS.labels(self.store.conversation.place.platform, outcome).inc()
