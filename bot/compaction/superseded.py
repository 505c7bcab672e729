"""Which exact strings a later message has taken back.

A string that wrongly counts as such is still found by recall, but a stale one would be taken for the truth.
"""

import re
from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from bot.recall.cues import Cue, cue_in
from bot.recall.terms import whole_terms
from bot.recall.vocabulary import STOP_CHARACTERS
from bot.recall.word_classes import classes_in, words_in

_SENTENCE_END = re.compile(r"(?<=[.!?;])\s|[\n。！？；]")
_ORDINAL_ENDING = re.compile(r"(?<=\d)(?:st|nd|rd|th)\b")
_REACH = 100  # earlier sentences with exact strings, among which a correction's target is looked for
_REJECTED_AFTER = re.compile(
    r"(?:\b(?:not|instead of|rather than|no longer(?: \w+){0,3}|ignore|forget|scratch|dropped)"
    r"|n['’]t(?: use)?"
    r"|不是|不再用?|不用|别用|原来是|原定)\W*$",
    re.IGNORECASE,
)
_REJECTED_BEFORE = re.compile(
    r"\W*(?:(?:is|was) (?:wrong|out|off|a typo|cancell?ed|obsolete)\b"
    r"|已?经?(?:作废|停用|取消)|不对|不用了|改[成为到]|换[成为到])",
    re.IGNORECASE,
)
_FROM, _TO = (
    re.compile(r"(?:\bfrom|[从由])\W*$", re.IGNORECASE),
    re.compile(r"\W*(?:to\b|到|[^\x00-\x7f]{1,2}[到成为])"),
)


@dataclass
class Statement:
    """A message, or a line of a summary, with its exact strings in their order."""

    text: str
    strings: list[str]
    speaker: str = ""  # of a person's message; only that can correct or confirm

    @cached_property
    def terms(self) -> set[str]:
        return _terms(self.text)

    @cached_property
    def words(self) -> set[str]:
        return self.terms - _terms(" ".join(self.strings))

    @cached_property
    def classes(self) -> set[str]:
        return classes_in(self.text, words_in(self.text))

    @property
    def chooses(self) -> bool:
        """As in "let's do the annex", or "it is taken, the annex"."""
        return not self.classes.isdisjoint(("choice", "clauses"))

    @cached_property
    def shapes(self) -> dict[str, str]:
        """The last string of each shape."""
        return {_shape(string): string for string in self.strings}

    def sentences(self) -> list["Statement"]:
        texts = filter(None, _SENTENCE_END.split(self.text))
        return [
            Statement(text, [each for each in self.strings if each in text], self.speaker) for text in texts
        ]


def superseded(statements: Iterable[Statement], summary: str) -> set[str]:
    """The strings that were corrected, and that nobody has said again since."""
    stale: set[str] = set()
    earlier: deque[Statement] = deque(maxlen=_REACH)
    points = [_terms(sentence) for sentence in _SENTENCE_END.split(summary)]
    restated: deque[tuple[Statement, set[str]]] = deque(maxlen=_REACH)
    previous: dict[str, Statement] = {}  # each person's latest message
    for statement in statements:
        if statement.speaker:
            rejected = {string for string in statement.strings if _is_rejected(string, statement.text)}
            stale.difference_update(statement.strings)
            stale |= rejected
            if not rejected and not statement.text.endswith(("?", "？")):
                if cue := cue_in(statement.text):
                    stale.update(_corrected(statement, cue, earlier, points, previous.get(statement.speaker)))
                for fact, point in restated:
                    stale.update(_replaced(fact, statement, point))
            previous[statement.speaker] = statement
        if statement.strings:
            facts = [sentence for sentence in statement.sentences() if sentence.strings]
            earlier.extend(facts)
            restated.extend((fact, point) for fact in facts if (point := _restated(fact, points)))
    return stale


def _corrected(
    later: Statement,
    cue: Cue,
    earlier: Sequence[Statement],
    points: list[set[str]],
    previous: Statement | None,
) -> list[str]:
    """The string, if any, that a message replaces without naming it."""
    # "We moved to the annex" has no word of "the review is in B-204", but the summary's sentence has both.
    news = later.terms
    point = max(points, key=lambda terms: len(terms & news))
    subject = later.words | (point if point & news else set())
    best, target = 0.0, []
    for fact in earlier:
        alike = [
            old for shape, old in fact.shapes.items() if shape in later.shapes and old not in later.strings
        ]
        on_subject = len(fact.words & subject) / len(fact.words) if fact.words else 0
        just_said = previous is not None and fact.speaker == later.speaker and fact.text in previous.text
        if cue is Cue.CHANGE:
            likely = on_subject >= 0.5 if alike else on_subject > 0.5 and not later.strings
        else:
            same_kind = bool(fact.classes & later.classes & {"number", "day"})
            likely = bool(alike) or ((on_subject > 0 or just_said) and (same_kind or not later.strings))
        score = 3 * on_subject + bool(alike) + 0.5 * just_said + 0.5 * (fact.speaker == later.speaker)
        if likely and score >= best:  # of equals, the latest
            best, target = score, alike or [old for old in fact.strings[-1:] if old not in later.strings]
    return target


def _restated(fact: Statement, points: list[set[str]]) -> set[str]:
    """The other terms of the summary's sentence on a fact's subject, if it lacks the fact's string."""
    subject = {word for word in fact.words if len(word) > 1 and STOP_CHARACTERS.isdisjoint(word)}
    point = max(points, key=lambda terms: len(terms & subject))
    is_restated = 2 * len(point & subject) > len(subject) and not _terms(fact.strings[-1]) <= point
    return point - fact.terms if is_restated else set()


def _replaced(fact: Statement, later: Statement, point: set[str]) -> list[str]:
    """The string, if any, that the summary has replaced with words of a later message, cue or no cue."""
    if point.isdisjoint(later.terms):
        return []
    new = {_shape(each) for each in later.strings if not point.isdisjoint(_terms(each))}
    alike = [old for shape, old in fact.shapes.items() if shape in new]
    # Another fact of the same kind names its subject: "Production uses port 9443."
    goes_on = later.words.isdisjoint(fact.words)
    if alike:
        return alike if goes_on or (later.chooses and fact.words <= later.words) else []
    return fact.strings[-1:] if goes_on and later.chooses and not later.strings else []


def _is_rejected(string: str, text: str) -> bool:
    """As in "8444, not 8443" and "from 8443 to 8444"."""
    before, _, after = text.partition(string)
    before = before[-60:]
    changed = _FROM.search(before) and _TO.match(after) and cue_in(text)
    return bool(_REJECTED_AFTER.search(before) or _REJECTED_BEFORE.match(after) or changed)


def _terms(text: str) -> set[str]:
    """Someone's "the 19th" is a summary's "March 19"."""
    return whole_terms(_ORDINAL_ENDING.sub("", text))


def _shape(string: str) -> str:
    """The same for strings that could stand in each other's place: two ports, two dates, two links."""
    if "/" in string or "@" in string:
        return "link" if "://" in string else "address" if "@" in string else "path"
    return re.sub(r"[A-Za-z]+", "a", re.sub(r"\d[\d,.]*(?:st|nd|rd|th|[kKmM]\b)?", "0", string))
