"""Calling a model, and counting what the call cost."""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace

from bot import metrics
from bot.context.calibration import Calibration, is_believable, is_cut_silently
from bot.context.context import Context
from bot.context.counting import PER_MESSAGE, count
from bot.domain.conversation import Entry, Kind, ReportedCount
from bot.domain.errors import Cause, ModelError, Stopped, SummaryError
from bot.domain.events import Person
from bot.domain.llm import Completion, Usage
from bot.domain.text import storable
from bot.domain.usage import Call, Purpose, cost_of
from bot.jobs.cancellation import Cancellation
from bot.jobs.images import with_images
from bot.jobs.injector import injectable
from bot.jobs.outages import Outages
from bot.jobs.store import JobStore, Transaction
from bot.ports.llm import Counter, Models
from bot.wording import failures as words


@dataclass(frozen=True)
class ModelResponse:
    """What a model said, and what the call cost."""

    completion: Completion
    call: Call
    reported_count: ReportedCount | None = None  # the provider's count, if it can be compared with ours
    cut_silently: ReportedCount | None = None  # that count instead, if it shows that the request was cut
    is_recorded: bool = False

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
    asker: Person

    async def call(
        self, context: Context, purpose: Purpose, on_text: Callable[[str], None], *, may_call: bool = True
    ) -> ModelResponse:
        """Send the context to its model. The caller records the response; a broken one is recorded here."""
        self.cancellation.check_lease()  # nobody should pay for a call whose result cannot be stored
        retry = not (context.model.fallback and self.outages.is_down(context.model))
        request = await with_images(self.store, replace(context.request(may_call=may_call), retry=retry))
        began, so_far = time.monotonic(), ""

        def follow(text: str) -> None:
            nonlocal so_far
            if not so_far:
                metrics.FIRST_TOKEN.labels(context.model.title).observe(time.monotonic() - began)
            so_far = text
            on_text(text)

        try:
            async with self.cancellation.stoppable():
                completion = await self.models.complete(request, follow, [])
        except (ModelError, Stopped, SummaryError) as error:
            if isinstance(error, ModelError):
                metrics.ERRORS.labels(f"model_{error.cause}").inc()
                if error.is_outage:
                    self.outages.note_failure(context.model, error, time.monotonic() - began)
            if so_far:
                broken = await self._account(context, purpose, Completion(so_far), began)
                async with self.store.writing() as tx:
                    await record(tx, broken)
            raise
        self.outages.note_success(context.model)
        self.calibration.note_accepted(context.model, context.local_tokens)
        allowed_calls = completion.calls if may_call and context.preamble.tools else ()
        calls = tuple(
            replace(call, name=storable(call.name), arguments=storable(call.arguments))
            for call in allowed_calls
        )
        completion = replace(completion, text=storable(completion.text).strip(), calls=calls)
        return await self._account(context, purpose, completion, began)

    async def _account(
        self, context: Context, purpose: Purpose, completion: Completion, began: float
    ) -> ModelResponse:
        seconds, model = time.monotonic() - began, context.model
        usage, reported_count, cut = completion.usage, None, None
        if usage is None:
            written = completion.text + "".join(call.name + call.arguments for call in completion.calls)
            usage = Usage(context.size, context.token_limits.to_provider(await count(self.counter, written)))
        elif usage.input:
            has_images = model.multimodal and any(entry.image for entry in context.entries)
            reported_count = ReportedCount(
                model.title, context.local_tokens, context.content_tokens, usage.input, has_images
            )
            if is_cut_silently(reported_count, context):
                reported_count, cut = None, reported_count
        if comparable := reported_count and not reported_count.has_images:
            self.calibration.learn(model, context.content_tokens, usage.input)
        call = Call(
            at=time.time(),
            purpose=purpose,
            model=model.title,
            person=self.asker,
            usage=usage,
            seconds=seconds,
            cost=cost_of(usage, model.prices),
            estimated=completion.usage is None,
            local_input=context.content_tokens if comparable else None,
        )
        return ModelResponse(completion, call, reported_count, cut)


async def record(tx: Transaction, response: ModelResponse) -> None:
    """Add the call to the usage totals and the metrics, unless that has been done."""
    if response.is_recorded:
        return
    call = response.call
    await tx.db.ledger.record(tx.conversation, call)
    usage = call.usage
    for kind, tokens in (("input", usage.input), ("output", usage.output), ("cached", usage.cached)):
        metrics.TOKENS.labels(call.model, kind).inc(tokens or 0)
    metrics.COST.labels(call.model).inc(call.cost)


def explain(error: ModelError, context: Context) -> str:
    """Why the call failed, for the person who waited for it."""
    sentence = words.BY_CAUSE[error.cause](model=context.model.title, effort=context.effort)
    if error.detail and error.cause is not Cause.KEY:  # providers quote a part of a wrong key
        return f"{sentence} {words.DETAIL(detail=storable(error.detail))}"
    return sentence
