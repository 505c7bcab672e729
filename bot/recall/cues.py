"""Signs that a message states a fact, whatever it is about. In another language they are mostly silent."""

import math
import re

_FIRST_PERSON = re.compile(r"\b(?:i|me|my|we|our)\b|我")
_TIME = re.compile(
    r"\b(?:tomorrow|tonight|ago|recently|last|next|since|week(?:s|end)?|months?|years?|[a-z]{2,6}day)\b"
    r"|[昨今明][天晚年]|[上下][周个]|去年|最近|星期"
)
_PARTICULAR = re.compile(r'[a-z] [A-Z][a-z]|[\d"“《]')  # a name in mid-sentence, a number or a quotation


def substance(text: str, asks_when: bool) -> float:
    """In the units of a score."""
    lower = text.lower()
    score = 0.2 * math.log1p(len(_FIRST_PERSON.findall(lower)))
    if _TIME.search(lower):
        score += 2.0 if asks_when else 0.4
    if _PARTICULAR.search(text):
        score += 0.7
    if text.rstrip().endswith(("?", "？")):
        score -= 0.5
    return score
