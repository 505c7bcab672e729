"""The buttons that several cards share."""

from collections.abc import Iterable

from bot.domain.cards import NO, Button
from bot.wording import Sentence

RETRY = Sentence("Retry", "重试")
COMPACT = Sentence("Compact context", "压缩上下文")
NEW = Sentence("New conversation", "新对话")
RESTORE = Sentence("Restore", "还原")
CANCEL = Sentence("Cancel", "取消")
_NUMBERS = (*(f"{digit}\ufe0f\u20e3" for digit in range(1, 10)), "🔟")


def numbered(command: str, choices: Iterable[str]) -> tuple[Button, ...]:
    """A numbered button for each choice, as far as the number icons go."""
    return tuple(
        Button(number, choice, f"{command} {choice}")
        for number, choice in zip(_NUMBERS, choices, strict=False)
    )


def retry() -> Button:
    return Button("🔄", RETRY(), "retry")


def redo(what: str) -> Button:
    return Button("🔄", RETRY(), f"redo {what}")


def compact() -> Button:
    return Button("📦", COMPACT(), "compact")


def new() -> Button:
    return Button("🆕", NEW(), "new")


def restore() -> Button:
    return Button("⏪", RESTORE(), "restore")


def cancel() -> Button:
    return Button(NO, CANCEL(), "cancel")
