"""Telling a command from a message."""

import re
import unicodedata

from bot.commands.registry import REGISTRY

_GAP = r"[\s\u200b\u2060\ufeff]"
_PREFIX = rf"[/!／！]{_GAP}*+"
_COMMAND = re.compile(
    rf"{_GAP}*+{_PREFIX}(?:longthread{_GAP}++(?:{_PREFIX})?)?(?P<name>\w{{1,20}})(?:{_GAP}++|\Z)",
    re.IGNORECASE,
)


def parse_command(text: str) -> tuple[str, str] | None:
    """The command's name, and the text after it."""
    if not (match := _COMMAND.match(text)):
        return None
    name = unicodedata.normalize("NFKC", match["name"]).casefold()
    name = "help" if name == "longthread" else name
    return (name, text[match.end() :].strip()) if name in REGISTRY and REGISTRY[name].help else None


def plain(argument: str) -> str:
    """A name or a number, without the differences that nobody means."""
    return " ".join(unicodedata.normalize("NFKC", argument).casefold().split()).strip("\"'`“”‘’")
