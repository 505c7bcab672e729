"""Writing excerpts down for the model, within a budget of tokens."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import UTC, tzinfo
from itertools import groupby
from operator import itemgetter

from bot.context.counting import NO_SUFFIX, Suffix, suffix
from bot.domain.excerpts import Excerpt
from bot.domain.framing import inline
from bot.ports.llm import Counter
from bot.wording import prompts, transcript

_MISFITS = 8  # after so many excerpts that were too long, the budget counts as spent
_MOST_CHARACTERS_PER_TOKEN = 8
_TOKENS_FOR_MARGIN, _SAFE_MARGIN = 250, 2


def choose(ranked: Iterable[Excerpt], tokens: int, counter: Counter, zone: tzinfo = UTC) -> list[Excerpt]:
    """As many of the best as fit when they are quoted, labels included; best first."""
    chosen: dict[tuple[str, str], Excerpt] = {}  # by day and line, so that nothing is quoted twice
    days: set[str] = set()
    margin = tokens // _TOKENS_FOR_MARGIN
    room, misfits = tokens - margin, 0
    for excerpt in ranked:
        day, line = _day(excerpt, zone), _line(excerpt)
        if (day, line) in chosen:
            continue
        may_fit = len(line) <= room * _MOST_CHARACTERS_PER_TOKEN  # which spares counting the last ones
        if may_fit and (cost := counter.count(line if day in days else day + line)) <= room:
            room -= cost
            chosen[day, line] = excerpt
            days.add(day)
        elif (misfits := misfits + 1) == _MISFITS:
            break
    # A whole can count a token or two more than its lines, or give a day twice. Counting it again is slow.
    in_order = sorted(chosen, key=lambda written: chosen[written].seq)
    if margin < _SAFE_MARGIN or len(list(groupby(in_order, key=itemgetter(0)))) > len(days):
        while counter.count(_joined(chosen.items())) > tokens and chosen:
            chosen.popitem()
    return list(chosen.values())


def quote(excerpts: Iterable[Excerpt], zone: tzinfo = UTC) -> str:
    """The excerpts with their speakers and dates, in the order in which they were said."""
    return _joined(((_day(excerpt, zone), _line(excerpt)), excerpt) for excerpt in excerpts)


def as_suffix(excerpts: Sequence[Excerpt], counter: Counter, zone: tzinfo) -> Suffix:
    """What a request carries of them."""
    if not excerpts:
        return NO_SUFFIX
    return replace(
        suffix(counter, prompts.recalled(quote(excerpts, zone))),
        items=len(excerpts),
        excerpts=tuple(excerpts),
    )


def _joined(written: Iterable[tuple[tuple[str, str], Excerpt]]) -> str:
    in_order = [texts for texts, _ in sorted(written, key=lambda each: (each[1].seq, each[1].offset))]
    by_day = groupby(in_order, key=itemgetter(0))
    return "".join(day + "".join(map(itemgetter(1), said)) for day, said in by_day).rstrip()


def _day(excerpt: Excerpt, zone: tzinfo) -> str:
    return f"[{excerpt.day(zone)}]\n"


def _line(excerpt: Excerpt) -> str:
    return f"{transcript.origin(excerpt)}: {inline(('…' if excerpt.offset else '') + excerpt.text.strip())}\n"
