"""What stands in for a large file: its start, its end and its unusual lines, with repeats counted."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain

from bot.logs.lines import lines_of
from bot.logs.oddness import oddest_first
from bot.logs.templates import Group, groups_of
from bot.ports.llm import Counter
from bot.wording import prompts

_PIECE = re.compile(r".{1,400}(?:$|[\s,;，。])|.{400}")
_ENDS = 0.15  # of the tokens, for each end
_END_ROWS = 40
_FIRST, _COMMONEST = 10, 5  # groups
_AROUND = (-1, 1, 2, 3)  # a stack trace follows its error
_MISSES = 20  # rows that did not fit, after which none is tried


def folded(counter: Counter, text: str, tokens: int) -> str:
    """About `tokens` at most. A very long line is taken in pieces, which share its number."""
    lines = lines_of(text)
    rows = [
        (number, piece)
        for number, line in enumerate(lines, 1)
        if line.strip()
        for piece in _PIECE.findall(line)
    ]
    groups = groups_of([piece for _, piece in rows])
    heading = prompts.folded_file(len(lines))
    choice = _Choice(counter, rows, groups, tokens - counter.count(heading))
    ends = int(choice.room * _ENDS)
    choice.take(range(len(rows))[:_END_ROWS], ends, misses=1)
    choice.take(range(len(rows))[::-1][:_END_ROWS], ends, misses=1)
    choice.take(_by_interest(groups, len(rows)), choice.room, _MISSES)
    return "\n".join([heading, *(choice.shown[row] for row in sorted(choice.shown))])


def _by_interest(groups: Sequence[Group], row_count: int) -> Iterator[int]:
    oddest = [group.rows[0] for group in oddest_first(groups)]
    commonest = [group.rows[0] for group in sorted(groups, key=lambda group: -len(group.rows))[:_COMMONEST]]
    around = [row + step for row in oddest[:_FIRST] for step in _AROUND if 0 <= row + step < row_count]
    return chain(oddest[:_FIRST], commonest, oddest[_FIRST : _FIRST * 5], around, oddest[_FIRST * 5 :])


@dataclass
class _Choice:
    counter: Counter
    rows: Sequence[tuple[int, str]]
    groups: Sequence[Group]
    room: int
    shown: dict[int, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._repeated = {group.rows[0]: group.rows for group in self.groups if len(group.rows) > 1}

    def take(self, wanted: Iterable[int], tokens: int, misses: int) -> None:
        for row in (row for row in wanted if row not in self.shown):
            line = prompts.numbered_line(*self.rows[row])
            if alike := self._repeated.get(row):
                line += prompts.repeats(len(alike), self.rows[alike[-1]][0])
            if (size := self.counter.count(line) + 1) <= tokens:
                self.shown[row] = line
                tokens, self.room = tokens - size, self.room - size
            elif not (misses := misses - 1):
                return
