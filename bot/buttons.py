"""The buttons that several cards share."""

from bot.cards import NO, Button
from bot.wording import labels as words


def retry() -> Button:
    return Button("🔄", words.RETRY(), "retry")


def compact() -> Button:
    return Button("📦", words.COMPACT(), "compact")


def new() -> Button:
    return Button("🆕", words.NEW(), "new")


def cancel() -> Button:
    return Button(NO, words.CANCEL(), "cancel")
