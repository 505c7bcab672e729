"""Signs that a message states a fact, whatever it is about. Those in words are English and Chinese."""

import math
import re
import string

from bot.recall.vocabulary import FIRST_PERSON, TIME_WORDS

# This runs on hundreds of texts for each answer. Splitting is several times quicker than a pattern of words,
# and a pattern is quickest if it starts with what is rare.
_SPACED = bytes.maketrans(string.punctuation.encode(), b" " * len(string.punctuation))
_FIRST_PERSON, _TIME_WORDS = (frozenset(words.encode().split()) for words in (FIRST_PERSON, TIME_WORDS))
_CHINESE_TIME = re.compile("[昨今明][天晚年]|[上下][周个]|去年|最近|星期")
_NAME = re.compile("[A-Z](?<=[a-z] .)[a-z]")  # a capital in mid-sentence
_NUMBER_OR_QUOTATION = re.compile('[0-9"“《]')


def substance(text: str, asks_when: bool) -> float:
    """How much the text looks like a statement of fact, as an amount to add to its score."""
    words = text.replace("’", "'").encode().lower().translate(_SPACED).split()
    score = 0.2 * math.log1p(sum(map(_FIRST_PERSON.__contains__, words)) + text.count("我"))
    if not _TIME_WORDS.isdisjoint(words) or (not text.isascii() and _CHINESE_TIME.search(text)):
        score += 2.0 if asks_when else 0.4
    if _NUMBER_OR_QUOTATION.search(text) or _NAME.search(text):
        score += 0.7
    if text.rstrip().endswith(("?", "？")):
        score -= 0.5
    return score
