"""What a question asks for, as far as its words tell."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from datetime import UTC, date, tzinfo

from bot.recall.dates import Period, period_in
from bot.recall.terms import folded, terms, whole_terms
from bot.recall.vocabulary import FRAMING

MOST_TERMS = 24
EARLIER = 4  # messages in which a follow-up's subject is looked for
_END_CHARACTERS = 1_000  # of a long message, the question is at the start or at the end
_FRAMING = whole_terms(FRAMING)
_DISCUSSION = re.compile(
    r"\b(?:discuss|summar|recap|debat|deci[ds]|conclu|(?:dis)?agree|propos|suggest|opinion|argu"
    r"|(?:why|think|thoughts?|say|said|talk(?:ed|ing)?|pros and cons)\b)"
    r"|讨论|总结|概括|回顾|争论|决定|结论|同意|反对|建议|看法|意见|为什么|为何|怎么[看说想]|[说聊谈]了|利弊"
)
_REFERS_BACK = re.compile(
    r"\b(?:it|its|they|them|their|he|him|his|she|her|that|this|those|these|there|then|else|same)\b"
    r"|^\W*(?:and|but|so|also|what about|how about)\b|[它他她那这呢]|还有|然后"
)
# A question with more keywords than this names its own subject.
_KEYWORDS_IF_REFERRING, _KEYWORDS_IF_SHORT = 4, 2
_HINTS = 8
_WORD = re.compile(r"\w+(?:['’]s\b)?")


@dataclass(frozen=True)
class Question:
    text: str
    terms: list[str]
    keywords: set[str]  # the terms that are no fragment, no part of the period, and not just a way of asking
    period: Period | None
    asks_for_discussion: bool  # and not for one fact
    zone: tzinfo  # in which its period is meant
    hints: frozenset[str] = frozenset()  # the terms that are of the question before, if this may be about it

    @property
    def is_follow_up(self) -> bool:
        """Whether it leaves its subject to what was said before: "And who owns it?", or "Why?"."""
        refers = _REFERS_BACK.search(folded(self.text))
        return self._length <= (_KEYWORDS_IF_REFERRING if refers else 0)

    @property
    def may_be_follow_up(self) -> bool:
        """A short one, such as "Who is the owner?", may go on about the last subject or begin another."""
        return self._length <= _KEYWORDS_IF_SHORT or self.is_follow_up

    @property
    def has_question_mark(self) -> bool:
        return "?" in self.text or "？" in self.text

    @property
    def _length(self) -> float:
        """In words. Chinese has about two terms for each, since its pairs of characters overlap."""
        return sum(1 if term.isascii() else 0.5 for term in self.keywords - _FRAMING)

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
    return Question(text, kept, keywords.intersection(kept), period, bool(_DISCUSSION.search(plain)), zone)


def with_subject(question: Question, earlier: Iterable[str], today: date) -> Question:
    """A question that may be a follow-up, with the subject of the messages before it, given newest first."""
    texts: list[str] = []
    for text in earlier:
        before = read_question(text, today, question.zone)
        texts.insert(0, before.text)
        # "ok, thanks" names no subject, and "Where is the review?" does.
        if not (before.is_follow_up or (before.may_be_follow_up and not before.has_question_mark)):
            break
    both = read_question("\n".join([*texts, question.text]), today, question.zone)
    if question.is_follow_up:
        return replace(both, period=question.period or both.period)
    hints = [term for term in both.terms if term in both.keywords and term not in question.terms][:_HINTS]
    return replace(question, terms=question.terms + hints, hints=frozenset(hints))


def _is_among(word: str, names: Collection[str]) -> bool:
    found = whole_terms(word)
    return bool(found) and found.issubset(names)
