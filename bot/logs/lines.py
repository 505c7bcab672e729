"""Finding lines of a file. A search is for plain text: a model's regular expression could run for ever."""

from collections.abc import Sequence


def lines_of(text: str) -> list[str]:
    """Numbered as an editor does, which takes no form feed for a line's end."""
    return text.removesuffix("\n").split("\n")


def terms_in(text: str, search: str) -> list[str]:
    """What to look for, in lower case: the search as it is, or else each of its parts between bars."""
    text, search = text.lower(), search.lower()
    if search in text:
        return [search]
    parts = dict.fromkeys(filter(None, map(str.strip, search.split("|"))))
    return [part for part in parts if part in text]


def place_of(terms: Sequence[str], line: str) -> int | None:
    """Where the first of the terms stands in the line."""
    line = line.lower()
    return min((place for term in terms if (place := line.find(term)) >= 0), default=None)
