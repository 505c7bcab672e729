"""!model: show the models or switch to one, after a compaction if it needs that."""

import time
from collections.abc import Mapping, Sequence

from bot.commands.parsing import models_matching
from bot.commands.registry import command
from bot.compaction import cards
from bot.compaction.compactor import Compactor
from bot.compaction.cuts import automatic_cut
from bot.context.context import Context
from bot.context.limits import MOST_FIXED
from bot.domain.cards import YES, Button, Card, Row
from bot.domain.conversation import Kind
from bot.domain.errors import Refusal, SummaryError
from bot.domain.llm import Usage
from bot.domain.settings import Model
from bot.domain.tasks import Lane
from bot.domain.text import one_line
from bot.domain.usage import Totals, UsageFilter, cost_of
from bot.jobs.context_loader import ContextLoader
from bot.jobs.replies import Replies
from bot.jobs.store import JobStore
from bot.rules.policy import Policy
from bot.wording import buttons
from bot.wording import compaction as compaction_words
from bot.wording import models as words
from bot.wording.formatting import money


def models_meant(policy: Policy, name: str) -> tuple[Sequence[Model], str]:
    """The models that match, among those that the asker may use here. Unless it is one, also the fault."""
    anywhere = models_matching(policy.everywhere.models, name)
    if len(anywhere) == 1 and (reason := policy.why_not(anywhere[0])):
        return [], reason
    found = models_matching(policy.settings.models, name)
    fault = (words.SEVERAL if found else words.NO_SUCH_MODEL)(name=one_line(name, 80))
    return found, "" if len(found) == 1 else fault


@command("model", Lane.QUICK, words.MODEL_HELP, takes="[NAME]")
async def model(name: str, policy: Policy, store: JobStore, contexts: ContextLoader) -> Card | None:
    if policy.refusal:
        raise Refusal(policy.refusal)
    context, settings = await contexts.load(), policy.settings
    found, preface = models_meant(policy, name) if name else ([], "")
    if len(found) != 1:
        async with store.reading() as db:
            groups = await db.ledger.by("model", UsageFilter(store.conversation.id))
        past = {group.key: group.totals for group in groups if not group.totals.embedded}
        return _picker(contexts, context, found or settings.models, preface, past, settings.limits.currency)
    if found[0] is settings.find_model(store.conversation.model):
        return Card(text=words.ALREADY(model=context.model.title))
    target = _target(contexts, context, found[0])
    if found[0] is context.model or target.size <= target.token_limits.compact_at:
        await _switch_now(store, target)
        return None
    return Card(
        title=words.OVERFLOW_TITLE(model=target.model.title),
        text=words.WOULD_OVERFLOW(model=target.model.title, current=context.model.title),
        rows=(
            Row(words.THIS_THREAD(), words.TOKENS(count=target.size)),
            Row(
                target.model.title,
                words.ROOM(line=target.token_limits.compact_at, window=target.token_limits.window),
            ),
        ),
        buttons=(
            Button(YES, words.COMPRESS_AND_SWITCH(), f"switch {target.model.title}", "primary"),
            buttons.cancel(),
        ),
    )


def _picker(
    contexts: ContextLoader,
    context: Context,
    models: Sequence[Model],
    preface: str,
    past: Mapping[str, Totals],
    currency: str,
) -> Card:
    rows = []
    for each in models:
        there = contexts.for_model(context, each)
        facts = [words.WINDOW(window=there.token_limits.window, share=there.fullness)]
        if each.prices:
            usage = _next_turn(there, past, is_current=each is context.model)
            facts.append(words.NEXT_TURN(cost=money(cost_of(usage, each.prices), currency)))
        if each is context.model:
            facts.append(words.CURRENT())
        if there.size > there.token_limits.compact_at:
            facts.append(words.WILL_OVERFLOW(line=there.token_limits.compact_at))
        rows.append(Row(each.title, " · ".join(facts)))
    others = [each.title for each in models if each is not context.model]
    choices = buttons.numbered("model", others)
    note = words.MORE_MODELS() if len(others) > len(choices) else ""
    return Card(title=words.MODELS(), text=preface, rows=tuple(rows), note=note, buttons=choices)


def _next_turn(there: Context, past: Mapping[str, Totals], *, is_current: bool) -> Usage:
    """Judged by the conversation's past calls, by model. Only the current model has any of it cached."""
    everything, own = Totals.sum(past.values()), past.get(there.model.title)
    size = min(there.size, there.token_limits.compact_at)
    cached = _still_cached(there, size, own) if is_current and own and own.input else 0
    return Usage(size, everything.output // max(1, everything.calls), cached, cache_write=size - cached)


def _still_cached(context: Context, size: int, own: Totals) -> int:
    """A cache with a stated life has the whole last request or none of it. Another goes by its record."""
    if (life := context.model.cache_seconds) is None:
        return size * own.cached // own.input
    answer = next((entry for entry in reversed(context.entries) if entry.kind is Kind.ASSISTANT), None)
    if not (answer and answer.speaker == context.model.title and (own.cached or own.cache_write)):
        return 0
    if time.time() > answer.at + life or (context.checkpoint and context.checkpoint.at > answer.at):
        return 0
    newer = sum(entry.tokens for entry in context.entries if entry.seq >= answer.seq)
    return max(0, size - context.token_limits.to_provider(newer))


def _target(contexts: ContextLoader, context: Context, wanted: Model) -> Context:
    target = contexts.for_model(context, wanted)
    if target.fixed > target.token_limits.share(MOST_FIXED):
        raise Refusal(
            words.NEVER_FITS(
                model=wanted.title,
                size=target.token_limits.to_provider(target.fixed),
                line=target.token_limits.compact_at,
            )
        )
    return target


async def _switch_now(store: JobStore, target: Context) -> None:
    text = words.SWITCHED(model=target.model.title, share=target.fullness)
    place = target.conversation.place
    if not (place.thread or place.direct):
        text = words.CHANNEL_DEFAULT(model=target.model.title)
    async with store.writing() as tx:
        await tx.revise(model=target.model.title)
        await tx.audit("model_switch", target.model.title)
        await tx.conclude(Card(text=text))


@command("switch", Lane.TURN, spends=True, bound_to="revision")
async def compress_and_switch(
    title: str,
    policy: Policy,
    store: JobStore,
    contexts: ContextLoader,
    compactor: Compactor,
    replies: Replies,
) -> None:
    if (wanted := policy.settings.find_model(title)) is None:
        raise Refusal(models_meant(policy, title)[1] or words.NO_SUCH_MODEL(name=title))
    context = await contexts.load()
    target = _target(contexts, context, wanted)
    if target.size <= target.token_limits.compact_at:
        return await _switch_now(store, target)
    try:
        upto = automatic_cut(target, answering=False) or (
            target.entries[-1].seq if target.entries else target.upto
        )
        checkpoint = await compactor.summarise(target, upto, author=context.model)
        if compactor.outcome(target, checkpoint).size > target.token_limits.compact_at:
            raise SummaryError(compaction_words.TOO_LONG())
    except SummaryError as error:
        card = cards.failure(str(error), words.STAYS(model=context.model.title), f"switch {title}", YES)
        return await replies.respond(card)
    async with store.writing() as tx:
        await tx.change(model=wanted.title)
        await tx.audit("model_switch", wanted.title)
        await compactor.commit(tx, target, checkpoint, words.COMPRESSED(model=wanted.title))
        return await tx.conclude()
