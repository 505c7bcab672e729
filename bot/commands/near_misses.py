"""Guessing which command a mistyped one was meant to be."""

import re
import unicodedata
from difflib import get_close_matches

from bot.commands.registry import REGISTRY
from bot.wording.commands import CHINESE_NAMES

_START = 200  # characters; what follows cannot matter
_LIKENESS = 0.75  # two letters swapped in a name of four
_ATTEMPT = re.compile(
    r"(?:[/!]longthread\s+(?:[/!]\s*)?|(?P<prefix>[/!])\s*)"
    r"(?P<name>[a-z]{3,20}+(?![\d_/=(-]|\.\w)|[\u4e00-\u9fff]++)(?P<rest>.*)",
    re.DOTALL,
)


def command_meant(text: str) -> str | None:
    """For a text that is no command: the name of the one that it nearly is."""
    plain = unicodedata.normalize("NFKC", text[:_START]).casefold().strip()
    if not (attempt := _ATTEMPT.match(plain)):
        return None
    typed = attempt["name"]
    if attempt["prefix"] == "/" and len(attempt["rest"].split()) > 1:  # "/models returns 404" is a path
        return None
    names = [name for name, definition in REGISTRY.items() if definition.help and len(name) > 2]
    found = [name for name in names if sorted(name) == sorted(typed) or CHINESE_NAMES.get(typed) == name]
    return next(iter(found or get_close_matches(typed, names, 1, _LIKENESS)), None)
