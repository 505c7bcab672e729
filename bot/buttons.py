"""The buttons that several cards share."""

from collections.abc import Iterable

from bot.cards import NO, Button
from bot.wording import labels as words

_NUMBERS = (*(f"{digit}\ufe0f\u20e3" for digit in range(1, 10)), "🔟")


def numbered(command: str, choices: Iterable[str]) -> tuple[Button, ...]:
    """One for each choice, as far as the numbers go."""
    return tuple(
        Button(number, choice, f"{command} {choice}")
        for number, choice in zip(_NUMBERS, choices, strict=False)
    )


def retry() -> Button:
    return Button("🔄", words.RETRY(), "retry")


def compact() -> Button:
    return Button("📦", words.COMPACT(), "compact")


def new() -> Button:
    return Button("🆕", words.NEW(), "new")


def cancel() -> Button:
    return Button(NO, words.CANCEL(), "cancel")
