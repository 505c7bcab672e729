"""Telling a command from a message, and reading its argument."""

import re
from collections.abc import Sequence
from typing import TypeVar

from bot.commands.registry import REGISTRY
from bot.domain.settings import Model
from bot.domain.text import plain

T = TypeVar("T")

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
    name = plain(match["name"])
    name = "help" if name == "longthread" else name
    return (name, text[match.end() :].strip()) if name in REGISTRY and REGISTRY[name].help else None


def argument_of(name: str, text: str) -> str:
    """What follows this command's name. Empty if the text is anything else."""
    parsed = parse_command(text)
    return parsed[1] if parsed and parsed[0] == name else ""


def by_number(items: Sequence[T], number: str) -> T | None:
    """The item that a list shows under this number."""
    return {str(place): item for place, item in enumerate(items, 1)}.get(plain(number, "#.。"))


def models_matching(models: Sequence[Model], name: str) -> list[Model]:
    wanted = plain(name)
    return (
        [model for model in models if plain(model.title) == wanted]
        or [model for model in models if plain(model.id) == wanted]
        or [model for model in models if wanted in plain(model.title) or wanted in plain(model.id)]
    )
