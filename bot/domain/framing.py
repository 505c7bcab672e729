"""Setting outside text into a prompt, so that none of it can pass for a speaker or for a frame of ours.

What could do so goes between tags that it does not hold, or, if it is a name, between quotes. The text is
never changed, the cost does not grow with it, and the same text always gets the same tags.
"""

import re
from itertools import count

_TAG = re.compile(r"[<＜〈‹][\s/／]*+text(\d*)", re.IGNORECASE)  # also what a model might take for one
_LINE_BREAK = re.compile("[\n\r\v\f\x1c-\x1e\x85\u2028\u2029]")
_WORDS = re.compile(r"\w[\w .'-]*")
_WORD = re.compile(r"\w[\w.-]*")


def tagged(text: str) -> str:
    """The text between `<text>` tags, which are numbered if it holds such a tag itself."""
    taken = set(_TAG.findall(text))
    number = next(str(n) for n in count(2) if str(n) not in taken) if taken else ""
    return f"<text{number}>\n{text}\n</text{number}>"


def inline(text: str) -> str:
    """Text that ends a line which we have begun. A single line needs no tags."""
    return tagged(text) if _LINE_BREAK.search(text) or _TAG.search(text) else text


def block(text: str) -> str:
    """Text that starts a line. Only bare words need no tags."""
    return text if _WORDS.fullmatch(text) else tagged(text)


def speaker(name: str) -> str:
    """A name that starts a line."""
    return name if _WORDS.fullmatch(name) else repr(name)


def word(name: str) -> str:
    """A name among words of ours."""
    return name if _WORD.fullmatch(name) else repr(name)
