"""What text is indexed and searched by. Changing it needs a migration that empties the index."""

import re
import unicodedata
from datetime import UTC, datetime
from itertools import pairwise

import Stemmer

from bot.recall.vocabulary import BASE_FORMS, STOP_CHARACTERS, STOP_WORDS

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


def terms(text: str) -> list[str]:
    """Stems of words, identifiers whole and in parts, and pairs of Chinese characters; each once."""
    found: list[str] = []
    for unspaced, word in _TOKEN.findall(_CONTRACTION.sub("", _folded(text))):
        if unspaced:
            found += (character for character in unspaced if character not in STOP_CHARACTERS)
            found += (a + b for a, b in pairwise(unspaced) if not {a, b} <= STOP_CHARACTERS)
        elif word.isalpha():
            if word not in STOP_WORDS:
                found.append(_stem(word))
        else:
            found += _identifier(word)
    return list(dict.fromkeys(found))


def speaker_term(term: str) -> str:
    return f"by {term}"


def date_term(year: int | None, month: int | None, day: int | None) -> str:
    return f"on {year} {month} {day}"


def labels(speaker: str, name: str, at: float) -> list[str]:
    """The terms that say who wrote a passage, when, and in which file."""
    date = datetime.fromtimestamp(at, UTC)
    dates = [date_term(year, date.month, day) for year in (date.year, None) for day in (date.day, None)]
    return [*map(speaker_term, terms(speaker)), *terms(name), *dates]


def _folded(text: str) -> str:
    """Without case, accents or full-width forms."""
    if text.isascii():
        return text.lower()
    return unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFKD", text))).casefold()


def _stem(word: str) -> str:
    return str(_stemmer.stemWord(BASE_FORMS.get(word, word)))


def _identifier(word: str) -> list[str]:
    """The pairs find INC-4821 inside a URL, and tell 2.3.1 from 2.1.3."""
    parts = [part[1:] if _VERSION_MARK.match(part) else part for part in _JOINER.split(word)]
    singles = [_stem(part) for part in parts if part not in STOP_WORDS]
    if len(parts) == 1:
        return singles
    return ["-".join(parts), *map("-".join, pairwise(parts)), *singles]
