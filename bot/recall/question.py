"""What a question asks for, as far as its words tell."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from datetime import date

from bot.recall.dates import Period, period_in
from bot.recall.terms import folded, terms
from bot.recall.vocabulary import FRAMING

MOST_TERMS = 24
_END_CHARACTERS = 1_000  # of a long message, the question is at the start or at the end
_WEAK = 0.35
_FRAMING = terms(FRAMING)
_WHEN = re.compile(r"\b(?:when|how long|(?:what|which) (?:year|month|day|date))\b|时候|何时|哪天|多久|几号")
_WORD = re.compile(r"\w+(?:['’]s\b)?")


@dataclass(frozen=True)
class Question:
    text: str
    weights: dict[str, float]  # by term; 1, or less for one that says little by itself
    period: Period | None
    asks_when: bool

    def without(self, names: Collection[str]) -> str:
        """The text without these terms' words."""
        return _WORD.sub(
            lambda word: (
                "" if any(term in names for term in terms(word[0])) and word[0].isascii() else word[0]
            ),
            self.text,
        )


def read_question(text: str, today: date) -> Question:
    if len(text) > 2 * _END_CHARACTERS:
        text = f"{text[:_END_CHARACTERS]}\n{text[-_END_CHARACTERS:]}"
    plain = folded(text)
    period, naming = period_in(plain, today)
    found = terms(plain)
    strong = {term for term, whole in terms(plain.replace(naming, " ") if naming else plain).items() if whole}
    strong = (strong - _FRAMING.keys()) or {term for term, whole in found.items() if whole}
    # Where there are too many, those near either end are kept, and fragments go first.
    rank = {term: (term not in strong, min(at, len(found) - 1 - at)) for at, term in enumerate(found)}
    kept = sorted(found, key=rank.__getitem__)[:MOST_TERMS]
    weights = {term: 1.0 if term in strong else _WEAK for term in kept}
    return Question(text, weights, period, asks_when=bool(_WHEN.search(plain)))
