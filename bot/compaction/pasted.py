"""Telling what someone said from what a program printed."""

import re

_LOG_LINE = re.compile(
    r"""\d\d:\d\d:\d\d | \b(?:TRACE|DEBUG|INFO|WARN|WARNING|ERROR|FATAL)\b | \b1\d{9}\b
    | ^\s*(?:at[ ]\S+[(:] | File[ ]" | [{"]\S*":| \[[\d\s.]+\]) | \w=\S+[ ]\w+=""",
    re.VERBOSE,
)
_FENCED = re.compile(r"```.*?(?:```|\Z)", re.DOTALL)
_QUOTED_LINES = 3  # so few were picked out by whoever quotes them


def without_pasted(text: str) -> str:
    """The text without logs, stack traces and long blocks of code."""
    text = _FENCED.sub(lambda block: "" if block[0].count("\n") > _QUOTED_LINES + 1 else block[0], text)
    lines = text.splitlines()
    said = [line for line in lines if not _LOG_LINE.search(line)]
    return "\n".join(said) if len(lines) - len(said) > _QUOTED_LINES else text
