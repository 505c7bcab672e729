"""What a question asks for, as far as its words tell."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from datetime import UTC, date, tzinfo

from bot.recall.dates import Period, period_in
from bot.recall.terms import folded, terms, whole_terms
from bot.recall.vocabulary import FRAMING

MOST_TERMS = 24
_END_CHARACTERS = 1_000  # of a long message, the question is at the start or at the end
_FRAMING = whole_terms(FRAMING)
_WHEN = re.compile(r"\b(?:when|how long|(?:what|which) (?:year|month|day|date))\b|时候|何时|哪天|多久|几号")
_WORD = re.compile(r"\w+(?:['’]s\b)?")


@dataclass(frozen=True)
class Question:
    text: str
    terms: list[str]
    keywords: set[str]  # the terms that are no fragment, no part of the period, and not just a way of asking
    period: Period | None
    asks_when: bool
    zone: tzinfo  # in which its period is meant

    def without(self, names: Collection[str]) -> str:
        """The text without the words of these terms."""
        return _WORD.sub(lambda word: "" if _is_among(word[0], names) else word[0], self.text)


def read_question(text: str, today: date, zone: tzinfo = UTC) -> Question:
    if len(text) > 2 * _END_CHARACTERS:
        text = f"{text[:_END_CHARACTERS]}\n{text[-_END_CHARACTERS:]}"
    plain = folded(text)
    period, naming = period_in(plain, today)
    found = terms(plain)
    keywords = whole_terms(plain.replace(naming, " ") if naming else plain) - _FRAMING or whole_terms(plain)
    # Where there are too many, the keywords near either end are kept.
    rank = {term: (term not in keywords, min(at, len(found) - 1 - at)) for at, term in enumerate(found)}
    kept = sorted(found, key=rank.__getitem__)[:MOST_TERMS]
    return Question(
        text, kept, keywords.intersection(kept), period, asks_when=bool(_WHEN.search(plain)), zone=zone
    )


def _is_among(word: str, names: Collection[str]) -> bool:
    found = whole_terms(word)
    return bool(found) and found.issubset(names)
