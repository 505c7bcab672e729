"""Trying smaller forms of a request that the provider refused, and remembering the one that it accepts."""

from collections.abc import Awaitable, Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import partial

from bot.context.calibration import Calibration
from bot.context.context import Context
from bot.context.counting import NO_SUFFIX
from bot.domain.conversation import Omissions
from bot.domain.errors import Cause, ModelError, Rejected
from bot.domain.usage import Purpose
from bot.jobs.injector import injectable
from bot.jobs.links import link_to
from bot.jobs.model_call import ModelCaller, ModelResponse, record
from bot.jobs.store import JobStore
from bot.ports.llm import Counter
from bot.ports.platform import Platform
from bot.recovery.notice import omission_card
from bot.recovery.plan import MOST_CALLS, Form, Suspects, next_form
from bot.recovery.suspects import in_form, lesson_of, suspects_in

# Makes the request shorter, by a summary that is not stored. None if it cannot.
Shorten = Callable[[Context], Awaitable[Context | None]]


@dataclass(frozen=True)
class RefusedCall:
    context: Context
    error: Rejected
    purpose: Purpose
    may_call: bool = False
    question: Collection[int] = ()  # the seqs of what the person has just written
    shortenings: Sequence[Shorten] = ()  # each leaves less than the one before
    watch: Callable[[str], None] = lambda _: None  # gets each try's text so far
    calls: int = MOST_CALLS
    was_mended: bool = False


@dataclass(frozen=True)
class Recovered:
    context: Context  # as it was accepted, and with the conversation's new omissions
    response: ModelResponse
    form: Form


@injectable
class Recovery:
    store: JobStore
    platform: Platform
    model: ModelCaller
    calibration: Calibration
    counter: Counter

    async def recover(self, refused: RefusedCall) -> Recovered:
        """Raises ModelError if no form is accepted, or only one without the question."""
        return await self._search(replace(refused, calls=refused.calls - refused.error.extra_calls))

    async def _search(self, refused: RefusedCall) -> Recovered:
        suspects = self._suspects(refused)
        accepted: dict[Form, bool] = {}
        shorter: dict[int, Context | None] = {0: refused.context}
        best = None
        while form := next_form(suspects, accepted, refused.calls):
            if form.compacted not in shorter:
                start = shorter.get(form.compacted - 1) or refused.context
                shorter[form.compacted] = await refused.shortenings[form.compacted - 1](start)
                if (changed := self._refreshed(refused.context)).omissions != refused.context.omissions:
                    # The summary's own calls have met something that is refused. That may be all it takes.
                    calls = refused.calls - len(accepted)
                    return await self._search(replace(refused, context=changed, calls=calls, was_mended=True))
            context = shorter[form.compacted] or refused.context
            # What recall adds after a compaction may hold the refused text, and is not among the suspects.
            if context is not refused.context and not form.omitted.issubset(suspects.images):
                context = replace(context, recalled=NO_SUFFIX)
            try:
                best = await self._try(refused, context, form)
                accepted[form] = True
            except Rejected:
                accepted[form] = False
            except ModelError:
                if best is None:
                    raise
                break
        if best is None:
            raise refused.error
        if suspects.question and best.form.omitted.issuperset(suspects.question):
            question = refused.context.omissions.entries.union(refused.question)
            await self._remember(refused, replace(refused.context.omissions, entries=question))
            raise ModelError(Cause.QUESTION, refused.error.detail)
        await self._remember(refused, lesson_of(refused.context, best.form), best.form)
        return replace(best, context=self._refreshed(best.context))

    def _suspects(self, refused: RefusedCall) -> Suspects:
        context = refused.context
        suspects = suspects_in(context, refused.question)
        return replace(
            suspects,
            try_whole=suspects.try_whole or not refused.error.is_deliberate,
            was_mended=refused.was_mended,
            compactions=len(refused.shortenings),
            # A summary loses nothing by being written in halves, so it tries that early in any case.
            is_size_likely=refused.purpose == "summary"
            or self.calibration.may_be_too_large(context, refused.error),
        )

    async def _try(self, refused: RefusedCall, context: Context, form: Form) -> Recovered:
        context = in_form(context, form, self.counter)
        if form.omitted.intersection(refused.question):
            context = replace(context, instruction=NO_SUFFIX)  # which may repeat the question
        # Without cache marks, so that no message is blamed if the provider refuses those.
        unmarked = replace(context, has_breakpoints=False)
        response = await self.model.call(unmarked, refused.purpose, refused.watch, may_call=refused.may_call)
        async with self.store.writing() as tx:  # it is paid for, even if a better one follows
            await record(tx, response)
        return Recovered(context, response, form)

    async def _remember(self, refused: RefusedCall, lesson: Omissions, form: Form | None = None) -> None:
        """Store what to leave out from now on, and stage the card that tells people of the form's items."""
        context = refused.context
        if lesson == context.omissions:
            return
        async with self.store.writing() as tx:
            # Read again, since a draft and a turn may both be learning.
            stored = (await tx.db.conversations.get(tx.conversation.id)).omissions
            entries = stored.get(context.model.title, lesson).entries | lesson.entries
            await tx.change(omissions={**stored, context.model.title: replace(lesson, entries=entries - {0})})
            if form and form.omitted:
                link = partial(link_to, platform=self.platform, conversation=tx.conversation)
                card = omission_card(context, form.omitted, refused.error, link)
                await tx.stage(f"omitted {context.model.title} {min(map(str, form.omitted))}", card)

    def _refreshed(self, context: Context) -> Context:
        omissions = self.store.conversation.omissions
        return replace(context, conversation=replace(context.conversation, omissions=omissions))
