"""Writing excerpts down for the model, within a budget of tokens."""

from collections.abc import Iterable
from itertools import groupby

from bot.domain.excerpts import Excerpt
from bot.domain.framing import inline
from bot.ports.llm import Counter
from bot.wording import prompts

_MISFITS = 8  # after so many excerpts that were too long, the budget counts as spent


def quote(ranked: Iterable[Excerpt], tokens: int, counter: Counter) -> str:
    """As many of the best as fit, labels included, in the order in which they were said."""
    chosen: dict[tuple[str, str], Excerpt] = {}  # by day and line, so that nothing is quoted twice
    days: set[str] = set()
    room, misfits = tokens, 0
    for excerpt in ranked:
        day, line = _day(excerpt), _line(excerpt)
        if (day, line) in chosen:
            continue
        cost = counter.count(line if day in days else day + line)
        if cost <= room:
            room -= cost
            chosen[day, line] = excerpt
            days.add(day)
        elif (misfits := misfits + 1) == _MISFITS:
            break
    # The count of a whole can exceed the sum of its lines.
    while counter.count(text := _written(chosen)) > tokens and chosen:
        chosen.popitem()
    return text


def _written(chosen: dict[tuple[str, str], Excerpt]) -> str:
    in_order = sorted(chosen, key=lambda said: (chosen[said].seq, chosen[said].offset))
    by_day = groupby(in_order, key=lambda said: said[0])
    return "".join(day + "".join(line for _, line in lines) for day, lines in by_day).rstrip()


def _day(excerpt: Excerpt) -> str:
    return f"[{excerpt.day}]\n"


def _line(excerpt: Excerpt) -> str:
    return f"{prompts.origin(excerpt)}: {inline(('…' if excerpt.offset else '') + excerpt.text.strip())}\n"
