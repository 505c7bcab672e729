"""Sorting what a refused request holds into suspects, and making its smaller forms. No I/O."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace

from bot.context.context import Context
from bot.domain.conversation import Entry, Kind, Omissions
from bot.ports.llm import Counter
from bot.recall.quoting import as_suffix
from bot.recovery.plan import Form, Item, Suspects


def suspects_in(context: Context, question: Collection[int]) -> Suspects:
    """`question` has the seqs of what the person has just written."""
    omitted, title = context.left_out, context.model.title
    # A model's latest entry shows that it accepted all before it. That entry itself it has never been sent.
    own = [entry for entry in context.entries if entry.kind is Kind.ASSISTANT and entry.speaker == title]
    new_from, new_since = (own[-1].seq, own[-1].at) if own else (0, 0.0)
    groups: dict[str, list[Item]] = defaultdict(list)

    in_place = {entry.seq for entry in context.pins + context.entries}
    recalled = dict.fromkeys(excerpt.seq for excerpt in context.recalled.excerpts)
    groups["derived"] += (seq for seq in recalled if seq not in in_place)
    if context.checkpoint and not context.omits_summary:
        groups["derived" if context.checkpoint.at > new_since else "old"].append("summary")
    # What people wrote is more often refused than what a model wrote.
    for entry in sorted(context.standing + context.entries, key=lambda entry: entry.kind is Kind.ASSISTANT):
        if entry.seq in omitted:
            continue
        if entry.seq in question:
            group = "question"
        elif entry.image and context.model.multimodal:
            group = "images"
        elif entry.kind is Kind.NOTE and entry.at > new_since:
            group = "new"
        elif entry.seq >= new_from or entry.seq in recalled or entry.seq in context.conversation.edited:
            group = "derived" if entry.kind is Kind.ASSISTANT else "new"
        else:
            group = "old"
        groups[group].append(entry.seq)
    return Suspects(
        tuple(groups["question"]),
        tuple(groups["images"]),
        tuple(groups["new"]),
        tuple(groups["derived"]),
        tuple(groups["old"]),
        # Each smaller form is without what other conversations gave.
        try_whole=bool(_native_calls(context)) or context.recalled.is_from_channel,
    )


def in_form(context: Context, form: Form, counter: Counter) -> Context:
    """The request to try. Compacting it is up to the caller."""
    last = max((entry.seq for entry in context.entries), default=0)
    omissions = replace(_with_items(context, form), provider_state_upto=max(1, last))
    excerpts = [excerpt for excerpt in context.recalled.excerpts if excerpt.seq not in omissions.entries]
    return replace(context.omitting(omissions), recalled=as_suffix(excerpts, counter, context.clock.zone))


def lesson_of(context: Context, form: Form) -> Omissions:
    """What later requests should leave out, now that this form was accepted.

    Provider state counts among it only if nothing else was given up, or if what came before it has changed.
    """
    changed = [entry.seq for entry in context.entries if entry.seq in form.omitted]
    if form.compacted or "summary" in form.omitted or not form.omitted:
        changed = [0]
    stale = [entry.seq for entry in _native_calls(context) if changed and entry.seq > changed[0]]
    omissions = _with_items(context, form)
    return replace(omissions, provider_state_upto=max([omissions.provider_state_upto, *stale]))


def _with_items(context: Context, form: Form) -> Omissions:
    omissions = context.omissions
    if context.checkpoint and "summary" in form.omitted:
        omissions = replace(omissions, summary_at=context.checkpoint.at)
    return replace(
        omissions, entries=omissions.entries | {item for item in form.omitted if item != "summary"}
    )


def _native_calls(context: Context) -> list[Entry]:
    if not context.preamble.tools:  # then calls are sent as text
        return []
    return [entry for entry in context.entries if entry.calls and context.is_native(entry)]
