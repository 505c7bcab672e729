"""Calling a model, and counting what the call cost."""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace

from bot import metrics
from bot.context.calibration import Calibration, is_believable, is_cut_silently
from bot.context.context import Context
from bot.context.counting import PER_MESSAGE, count
from bot.domain.conversation import Entry, Kind, ReportedCount
from bot.domain.errors import Barred, Cause, ModelError, Stopped, SummaryError
from bot.domain.llm import Completion
from bot.domain.text import storable
from bot.domain.usage import Call, Purpose
from bot.jobs.bills import Bill
from bot.jobs.cancellation import Cancellation
from bot.jobs.images import with_images
from bot.jobs.injector import injectable
from bot.jobs.meter import Meter
from bot.jobs.outages import Outages
from bot.jobs.reservations import Reservations
from bot.jobs.store import JobStore, Transaction
from bot.ports.llm import Counter, Models
from bot.rules.policy import Policy
from bot.wording import failures as words


@dataclass(frozen=True)
class ModelResponse:
    """What a model said, and what the call cost."""

    completion: Completion
    call: Call
    meter: Meter
    reported_count: ReportedCount | None = None  # the provider's count, if it can be compared with ours
    cut_silently: ReportedCount | None = None  # that count instead, if it shows that the request was cut

    def entry(self, source: str = "") -> Entry:
        """What the model said, still to be counted."""
        said = self.completion
        return Entry(
            Kind.ASSISTANT,
            said.text,
            tokens=0,
            at=self.call.at,
            speaker=self.call.model,
            source=source,
            calls=said.calls,
            provider_state=said.provider_state,
        )

    def count_after(self, context: Context) -> ReportedCount | None:
        """The provider's count, grown by the answer's output tokens if those count only its text."""
        reported_count, said = self.reported_count, self.completion
        if reported_count is None or reported_count.has_images or said.calls or said.reasoned:
            return reported_count
        reported = self.call.usage.output + PER_MESSAGE
        if not is_believable(context.local_tokens - reported_count.local, reported):
            return reported_count
        return replace(
            reported_count,
            local=context.local_tokens,
            certain=context.content_tokens,
            reported=reported_count.reported + reported,
        )


@injectable
class ModelCaller:
    models: Models
    store: JobStore
    cancellation: Cancellation
    counter: Counter
    calibration: Calibration
    outages: Outages
    meter: Meter
    reservations: Reservations
    policy: Policy

    async def call(
        self, context: Context, purpose: Purpose, on_text: Callable[[str], None], *, may_call: bool = True
    ) -> ModelResponse:
        """Send the context to its model. The caller records the response; a broken one is recorded here.

        Waits while other calls have reserved the rest of a budget, and raises BudgetSpent if they use it.
        """
        self.cancellation.check_lease()  # nobody should pay for a call whose result cannot be stored
        self.cancellation.check_stop()
        if self.policy.refusal:  # the rules have changed since an earlier try began
            raise Barred(self.policy.refusal)
        bill = self.meter.begin(context, purpose)
        may_call &= await self.reservations.admit(bill, context)
        retry = not (context.model.fallback and self.outages.is_down(context.model))
        # Another `tool_choice` would cost a summary the prefix that the answers have cached.
        request = context.request(may_call=may_call or purpose == "summary")
        request = await with_images(self.store, replace(request, retry=retry))
        began, so_far = time.monotonic(), ""

        def follow(text: str) -> None:
            nonlocal so_far
            if not so_far:
                metrics.FIRST_TOKEN.labels(context.model.title).observe(time.monotonic() - began)
            so_far = text
            on_text(text)

        try:
            async with self.cancellation.stoppable():
                completion = await self.models.complete(request, follow, bill.tries)
        except (ModelError, Stopped, SummaryError) as error:
            if isinstance(error, ModelError):
                metrics.ERRORS.labels(f"model_{error.cause}").inc()
                if error.is_outage:
                    self.outages.note_failure(context.model, error, time.monotonic() - began)
            await self._close(bill)
            async with self.store.writing() as tx:
                await self.meter.record(tx.db)
            raise
        self.outages.note_success(context.model)
        self.calibration.note_accepted(context.model, context.local_tokens)
        allowed_calls = completion.calls if context.preamble.tools else ()
        calls = tuple(
            replace(call, name=storable(call.name), arguments=storable(call.arguments))
            for call in allowed_calls
        )
        completion = replace(completion, text=storable(completion.text).strip(), calls=calls)
        response = self._response(context, completion, await self._close(bill))
        if may_call or not calls:
            return response
        # Text was due. Some servers ignore `tool_choice`, but no model can call tools that it lacks.
        async with self.store.writing() as tx:
            await record(tx, response)
        response = await self.call(context.without_tools(), purpose, on_text, may_call=False)
        return replace(response, reported_count=None)  # which is not the count of `context`

    async def _close(self, bill: Bill) -> list[Call]:
        written = [
            0 if each.usage and each.is_whole else await count(self.counter, each.output.decode())
            for each in bill.tries
        ]
        return bill.close(written)

    def _response(self, context: Context, completion: Completion, calls: list[Call]) -> ModelResponse:
        """Learn from the provider's count of the last try, which is the one that was answered."""
        model, usage, reported_count, cut = context.model, completion.usage, None, None
        if usage and usage.input:
            has_images = model.multimodal and any(entry.image for entry in context.entries)
            reported_count = ReportedCount(
                model.title, context.local_tokens, context.content_tokens, usage.input, has_images
            )
            if is_cut_silently(reported_count, context):
                reported_count, cut = None, reported_count
            elif not has_images:
                self.calibration.learn(model, context.content_tokens, usage.input)
                calls[-1] = replace(calls[-1], local_input=context.content_tokens)
        return ModelResponse(completion, calls[-1], self.meter, reported_count, cut)


async def record(tx: Transaction, response: ModelResponse) -> None:
    """Add the call and its earlier tries to the usage totals and the metrics, unless that has been done."""
    await response.meter.record(tx.db)


def explain(error: ModelError, context: Context, *, in_detail: bool = True) -> str:
    """Why the call failed, for the person who waited for it."""
    sentence = words.BY_CAUSE[error.cause](model=context.model.title, effort=context.effort)
    if in_detail and error.detail and error.cause is not Cause.KEY:  # providers quote a part of a wrong key
        return f"{sentence} {words.DETAIL(detail=storable(error.detail))}"
    return sentence
