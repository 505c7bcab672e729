"""Ids on the command line: those that someone types, and that of whoever types them."""

import getpass
import os
import re
from typing import Literal

import typer

from bot.domain.events import Person

_SHAPES = {  # Slack's and Matrix's
    "person": (r"[UWB][A-Z0-9_]+", r"@[^\s:]+:\S+", "a member ID such as U012AB3CD, or @ann:example.org"),
    "channel": (r"[CGD][A-Z0-9_]+", r"!\S+", "a channel ID such as C012AB3CD, or a room's id (!…)"),
}


def read_id(kind: Literal["person", "channel"], typed: str) -> str:
    """The id as it is stored. Raises BadParameter if it is none."""
    (slack, matrix, example), text = _SHAPES[kind], typed.strip()
    is_a_name = text.isalpha() and not text.isupper()
    if re.fullmatch(slack, text.upper()) and not is_a_name:
        return text.upper()
    if re.fullmatch(matrix, text):
        return text
    advice = f"must be {example}. `longthread report --by {kind}` lists them"
    raise typer.BadParameter(advice, param_hint=f"--{kind}")


def operator() -> Person:
    """Whoever runs this command."""
    try:
        account = getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        account = str(os.getuid())
    return Person(account, "command line")
