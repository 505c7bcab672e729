"""The command parser, as the folders below bot/commands/ ask for it."""

from typing import Protocol


class CommandParser(Protocol):
    def __call__(self, text: str) -> tuple[str, str] | None:
        """The command's name and argument, if the text is a command."""


class CommandGuesser(Protocol):
    def __call__(self, text: str) -> str | None:
        """The name of the command that the text nearly is."""
