"""Grouping a log's lines by their template: what is left without numbers, ids and names.

No word means anything here. What varies is told from how often it occurs, so any language will do.
"""

import re
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice, zip_longest

Words = tuple[str, ...]
EDGE = ""  # stands before a template's first word, and after its last

_VALUE = re.compile(r"(?<![\w-])([A-Za-z_-]*+\d[\w-]*+|[a-f]{6,}+(?![\w-]))", re.ASCII)
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"  # scripts in which each character counts as a word
_WORD = re.compile(rf"(?:[^\W{_UNSPACED}]|[#./\\@-])++|[^\s\x00-\x7f]")
_VALUES = re.compile(r"#[\s#.,:/-]*#")
_NO_PUNCTUATION = re.compile(r"[\w\s-]+")
_PEERS = 10  # words that take turns in one place, from which on it holds a name
_FEW_VALUES = 30  # in a column of codes, as against one of measurements
_MOST_COLUMNS = 40
_RARE = 100  # a value is odd if at most one line in so many has it


@dataclass(frozen=True)
class Group:
    words: Words
    rows: list[int]  # indexes of its lines, ascending
    rarity: float = 0  # if only a value sets it apart: its template's lines for each that is set apart


def groups_of(lines: Sequence[str]) -> list[Group]:
    by_constants: dict[str, list[int]] = defaultdict(list)
    for row, line in enumerate(lines):
        by_constants[_VALUE.sub("#", line)].append(row)
    by_words: dict[Words, list[int]] = defaultdict(list)
    for constants, rows in by_constants.items():
        by_words[_words(constants)] += rows
    names = _names(by_words)
    by_template: dict[Words, list[int]] = defaultdict(list)
    for words, rows in by_words.items():
        by_template[tuple("*" if slot in names else slot[1] for slot in _slots(words))] += rows
    return [
        group
        for words, rows in by_template.items()
        for group in _split_by_odd_values(Group(words, sorted(rows)), lines)
    ]


def _words(constants: str) -> Words:
    return tuple(_WORD.findall(_VALUES.sub("#", constants)) or constants.split())


def _slots(words: Words) -> Iterator[tuple[str, str, str]]:
    """Each word between its neighbours. As a neighbour, one path is as good as another."""
    around = [EDGE, *("/" if "/" in word or "\\" in word else word for word in words), EDGE]
    return zip(around, words, around[2:], strict=False)


def _names(by_words: dict[Words, list[int]]) -> set[tuple[str, str, str]]:
    """The words that share their place with many others of about their frequency."""
    fillers: dict[tuple[str, str], dict[str, int]] = defaultdict(dict)
    for words, rows in by_words.items():
        for before, word, after in _slots(words):
            counts = fillers[before, after]
            counts[word] = counts.get(word, 0) + len(rows)
    names = set()
    for (before, after), counts in fillers.items():
        if len(counts) < _PEERS:
            continue
        ranked = sorted(counts.values())
        # A few rare words among thousands of lines are events, even where they are alike.
        least = sum(ranked) / _RARE
        for word, count in counts.items():
            peers = bisect_right(ranked, count * 2) - bisect_left(ranked, count / 2)
            if peers >= _PEERS and peers * count >= least:
                names.add((before, word, after))
    return names


def _split_by_odd_values(group: Group, lines: Sequence[str]) -> list[Group]:
    """Sets apart a 500 among 200s, a value of an unusual form, and a line with other punctuation."""
    if len(group.rows) < _RARE:
        return [group]
    marks: dict[int, str] = {}
    values = zip_longest(*(_VALUE.findall(lines[row]) for row in group.rows), fillvalue="")
    punctuation = [_NO_PUNCTUATION.sub("", lines[row]) for row in group.rows]
    for place, column in enumerate(chain(islice(values, _MOST_COLUMNS), [punctuation])):
        if odd := _odd_values(column):
            found = zip(group.rows, column, strict=True)
            marks |= {row: f"#{place} {odd[value]}" for row, value in found if value in odd}
    parts: dict[str, list[int]] = defaultdict(list)
    for row in group.rows:
        parts[marks.get(row, "")].append(row)
    return [
        Group(group.words, rows, len(group.rows) / len(marks) if mark else 0) for mark, rows in parts.items()
    ]


def _odd_values(column: Sequence[str]) -> dict[str, str]:
    """Each with what is odd about it."""
    counts, most = Counter(column), len(column) // _RARE
    if len(counts) <= _FEW_VALUES:
        if list(column) == sorted(column):  # a date or an hour, which has only just begun
            return {}
        return {value: value for value, count in counts.items() if count <= most}
    lengths = sorted(map(len, column))
    shortest, longest = lengths[most], lengths[-most - 1]
    usual = range(longest, longest + 1) if shortest == longest else range(longest + 2)
    odd = {value: str(len(value)) for value in counts if len(value) not in usual}
    negative = [value for value in counts if value.startswith("-")]
    return odd | dict.fromkeys(negative, "-") if sum(map(counts.__getitem__, negative)) <= most else odd
