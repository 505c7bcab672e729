"""Where to cut a context. A cut is the seq of the last entry that goes into the summary."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from bot.context.context import Context
from bot.context.limits import DRAFT_FROM, KEPT, SUMMARY
from bot.domain.captions import pair_in_history
from bot.domain.conversation import RESULTS, Entry, Kind

_ENOUGH = 0.7  # of `compact_at`: setting output aside must free this much, or it would soon be needed again
_IDLE_FROM = 16_000  # tokens; a shorter conversation costs less to send again than to summarise
_LEAST_IDLE_FOLDED = 8_000


@dataclass(frozen=True)
class Cut:
    """A place to cut: the entries up to `upto` are summarised, and the rest are kept."""

    upto: int
    kept: int  # local tokens after it
    between_turns: bool


def cuts_of(context: Context) -> list[Cut]:
    """Every place where a cut may fall, earliest first. The very end is not among them."""
    cuts, kept = [], context.entry_tokens
    with_text = {entry.source for entry in context.entries if entry.kind is Kind.USER}
    for before, after in pairwise(context.entries):
        kept -= context.tokens_of(before)
        if _is_asking(after):
            if not (_is_asking(before) and pair_in_history(before, after, with_text)):
                cuts.append(Cut(before.seq, kept, between_turns=True))
        elif before.kind in RESULTS and after.kind not in RESULTS:
            cuts.append(Cut(before.seq, kept, between_turns=False))
    return cuts


def _is_asking(entry: Entry) -> bool:
    return entry.kind is not Kind.ASSISTANT and entry.kind not in RESULTS


def cut_keeping(context: Context, tokens: int) -> Cut | None:
    """The earliest cut that keeps no more than this, between turns if there is one; else the last of all."""
    cuts = cuts_of(context)
    within = [cut for cut in cuts if cut.kept <= tokens]
    best = [cut for cut in within if cut.between_turns] or within or cuts[-1:]
    return best[0] if best else None


def automatic_cut(context: Context, *, answering: bool = True) -> int | None:
    """The cut keeping about a quarter of `compact_at`. All is summarised if what it keeps cannot fit."""
    if not context.entries:
        return None
    cut, last = cut_keeping(context, context.share(KEPT)), context.entries[-1]
    room = context.token_limits.share(1) - context.fixed - context.share(SUMMARY) - context.instruction.tokens
    kept = cut.kept if cut else context.entry_tokens
    if kept > room and not (answering and _is_asking(last)):
        return last.seq
    return cut.upto if cut else None


def cut_before_last_turn(context: Context) -> int | None:
    between_turns = [cut.upto for cut in cuts_of(context) if cut.between_turns]
    return between_turns[-1] if between_turns else None


def cut_after_overflow(context: Context) -> int | None:
    """The cut after a provider refused the request: it keeps a share of the history, not of `compact_at`."""
    cut = cut_keeping(context, int(context.history * KEPT))
    return cut.upto if cut else None


def draft_cut(context: Context) -> int | None:
    """The cut for a draft. It keeps less than usual, since the turns until `compact_at` are kept too."""
    headroom = context.token_limits.to_local(context.compact_at - context.size)
    cut = cut_keeping(context, context.share(KEPT) - headroom)
    return cut.upto if cut else None


def wants_draft(context: Context) -> bool:
    if context.size < context.compact_at * DRAFT_FROM:
        return False
    return draft_cut(context) is not None and output_to_set_aside(context) is None


def idle_cut(context: Context) -> int | None:
    """The cut for a silent conversation, if it is worth one. It keeps the last turn, unless that is the bulk.

    The request up to that turn is still cached, while an earlier turn's breakpoint may have expired.
    """
    if context.size <= _IDLE_FROM or context.conversation.compaction_held:
        return None
    cuts = cuts_of(context)
    last_turn = [cut for cut in cuts if cut.between_turns and cut.upto < context.conversation.asked][-1:]
    whole = context.entry_tokens
    least = max(whole // 2, context.token_limits.to_local(_LEAST_IDLE_FOLDED))
    return next((cut.upto for cut in last_turn + cuts[-1:] if whole - cut.kept >= least), None)


def output_to_set_aside(context: Context) -> int | None:
    """Up to where old tool output should go, if that spares a summary."""
    if not any(entry.kind in RESULTS for entry in context.entries):
        return None
    cuts = cuts_of(context)
    for cut in [cut for cut in cuts if cut.kept <= context.share(KEPT)][:1] + cuts[-1:]:
        lighter = context.setting_aside(max(cut.upto, context.conversation.set_aside))
        if lighter.local_tokens < context.local_tokens and lighter.size <= context.compact_at * _ENOUGH:
            return cut.upto
    return None


def groups_of(context: Context, upto: int) -> Iterator[Sequence[Entry]]:
    """The entries up to a cut, in the runs that no cut may part."""
    ends, group = {cut.upto for cut in cuts_of(context)} | {upto}, []
    for entry in context.entries:
        if entry.seq <= upto:
            group.append(entry)
            if entry.seq in ends:
                yield group
                group = []
