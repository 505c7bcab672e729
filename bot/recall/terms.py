"""What text is indexed and searched by. Changing it needs a migration that empties the index."""

import re
import unicodedata
from datetime import UTC, datetime
from itertools import pairwise

import Stemmer

from bot.domain.conversation import Kind
from bot.recall.vocabulary import BASE_FORMS, STOP_CHARACTERS, STOP_WORDS

BY_PEOPLE = (Kind.USER, Kind.ATTACHMENT, Kind.IMAGE, Kind.QUOTE, Kind.COPY)

# Thai, Lao, Burmese, Khmer, kana, Chinese and Korean: spaces do not mark where their words end.
_UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U0003ffff"
)
_LETTERS = f"(?:[^\\W_{_UNSPACED}]+|[\u0900-\u0963\u0966-\u0dff])++"  # \w lacks the Indic vowel signs
_JOINER = re.compile(r"[-_./:@#+]+")
_TOKEN = re.compile(f"([{_UNSPACED}]+)|({_LETTERS}(?:{_JOINER.pattern}{_LETTERS})*)")
_ACCENTS = re.compile("[\u0300-\u036f]")
_CONTRACTION = re.compile(r"['’](?:s|d|m|re|ve|ll)\b|\b[a-z]{2,6}n['’]t\b")
_VERSION_MARK = re.compile(r"v(?=\d)")
_stemmer = Stemmer.Stemmer("english")


def terms(text: str) -> dict[str, bool]:
    """Stems of words, identifiers whole and in parts, and pairs of Chinese characters.

    The value is False for a fragment, such as the INC of INC-4821, which says little by itself.
    """
    found: dict[str, bool] = {}
    for unspaced, word in _TOKEN.findall(_CONTRACTION.sub("", folded(text))):
        if word.isalpha():
            if word not in STOP_WORDS:
                found[_stem(word)] = True
        else:
            wholes, fragments = _characters(unspaced) if unspaced else _identifier(word)
            found.update(dict.fromkeys(wholes, True))
            for fragment in fragments:
                found.setdefault(fragment, False)
    return found


def whole_terms(text: str) -> set[str]:
    return {term for term, whole in terms(text).items() if whole}


def speaker_term(term: str) -> str:
    return f"by {term}"


def date_term(month: int, day: int | None = None) -> str:
    return f"on {month} {day or ''}"


def labels(kind: Kind, speaker: str, name: str, at: float) -> list[str]:
    """The terms that say who wrote a passage, when, and in which file or tool."""
    date = datetime.fromtimestamp(at, UTC)
    found = [
        date_term(date.month),
        date_term(date.month, date.day),
        *terms("" if kind is Kind.COPY else name),
    ]
    if kind in BY_PEOPLE:
        found += map(speaker_term, whole_terms(speaker))
    elif kind != Kind.ASSISTANT:
        found += terms(speaker)
    return found


def folded(text: str) -> str:
    """The text without case, accents or full-width forms."""
    if text.isascii():
        return text.lower()
    return unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFKD", text))).casefold()


def _stem(word: str) -> str:
    return str(_stemmer.stemWord(BASE_FORMS.get(word, word)))


def _characters(run: str) -> tuple[list[str], list[str]]:
    singles = [character for character in run if character not in STOP_CHARACTERS]
    pairs = [a + b for a, b in pairwise(run) if not {a, b} <= STOP_CHARACTERS]
    return (pairs, singles) if len(singles) > 1 else (pairs + singles, [])


def _identifier(word: str) -> tuple[list[str], list[str]]:
    """The pairs find INC-4821 inside a URL, and tell 2.3.1 from 2.1.3."""
    parts = [part[1:] if _VERSION_MARK.match(part) else part for part in _JOINER.split(word)]
    singles = [_stem(part) for part in parts if part not in STOP_WORDS]
    if len(parts) == 1:
        return singles, []
    long = [single for single in singles if len(single) > 3]
    return ["-".join(parts), *map("-".join, pairwise(parts)), *long], singles
