"""Writing excerpts down for the model, within a budget of tokens."""

from collections.abc import Iterable
from datetime import UTC, datetime

from bot.archive import Excerpt
from bot.llm import Counter
from bot.text import one_line

_MISFITS = 8  # after so many excerpts that were too long, the budget counts as spent


def quote(ranked: Iterable[Excerpt], tokens: int, counter: Counter) -> str:
    """As many of the best as fit, labels included, in the order in which they were said."""
    chosen: list[Excerpt] = []
    days: set[str] = set()
    texts: set[str] = set()
    room, misfits = tokens, 0
    for excerpt in ranked:
        line = _line(excerpt)
        if (said := _day(excerpt) + line) in texts:
            continue
        cost = counter.count(line if _day(excerpt) in days else said)
        if cost <= room:
            room -= cost
            chosen.append(excerpt)
            days.add(_day(excerpt))
            texts.add(said)
        elif (misfits := misfits + 1) == _MISFITS:
            break
    # The count of a whole can exceed the sum of its lines.
    while counter.count(text := _written(chosen)) > tokens and chosen:
        chosen.pop()
    return text


def _written(excerpts: list[Excerpt]) -> str:
    lines = []
    day = ""
    for excerpt in sorted(excerpts, key=lambda excerpt: (excerpt.seq, excerpt.offset)):
        if _day(excerpt) != day:
            lines.append(day := _day(excerpt))
        lines.append(_line(excerpt))
    return "".join(lines).rstrip()


def _day(excerpt: Excerpt) -> str:
    return f"[{datetime.fromtimestamp(excerpt.at, UTC).date()}]\n"


def _line(excerpt: Excerpt) -> str:
    label = one_line(excerpt.speaker, 80) or excerpt.kind.value
    if excerpt.name:
        label += f" ({one_line(excerpt.name, 80)})"
    return f"{label}: {'…' if excerpt.offset else ''}{excerpt.text.strip()}\n"
