"""What the bot shows, in words that no platform owns. Adapters render these."""

from dataclasses import dataclass
from typing import Literal

YES, NO = "✅", "❌"
MOST_MESSAGES = 10  # for one card, with its files if it needs any


@dataclass(frozen=True)
class Button:
    """A command that waits to be pressed."""

    icon: str  # one emoji, unique on its card: what a press hands back, and the reaction in Matrix
    label: str
    command: str  # without its prefix: "model Deep Model"
    style: Literal["plain", "primary", "danger"] = "plain"

    @property
    def is_redo(self) -> bool:
        """Whether it is the Retry of a job that was set aside."""
        return self.command.startswith("redo ")

    @property
    def typed(self) -> str:
        """What to type instead of pressing."""
        if self.is_redo:
            return "!retry"
        return {YES: "!yes", NO: "!no"}.get(self.icon, f"!{self.command}")


@dataclass(frozen=True)
class Row:
    label: str
    value: str = ""
    link: str = ""  # where the label leads


@dataclass(frozen=True)
class Card:
    """One reply, shown in this order. Only `markdown` is markup: all else is plain text, whoever wrote it."""

    title: str = ""
    text: str = ""
    markdown: str = ""
    rows: tuple[Row, ...] = ()
    note: str = ""
    footer: str = ""  # small print
    buttons: tuple[Button, ...] = ()
    quotes: bool = False  # it repeats stored text, so a deletion keeps it from being sent
    unquoted: str = ""  # if it is sent all the same: the text that it then has, with no footer

    @property
    def body(self) -> str:
        """All above the note, as one text."""
        rows = (
            ": ".join(filter(None, (row.label, row.value))) + (f" ({row.link})" if row.link else "")
            for row in self.rows
        )
        return "\n\n".join(filter(None, (self.title, self.text, self.markdown, "\n".join(rows))))

    @property
    def is_long(self) -> bool:
        """Whether it may take more than two messages on some platform."""
        return len(body := self.body) > 4000 or body.count("\n") >= 36


@dataclass(frozen=True)
class Code:
    """A code block of a card's Markdown."""

    language: str
    text: str


@dataclass(frozen=True)
class Shortening:
    """Only a card's first messages are shown. One more has this note, and the card's footer and buttons."""

    messages: int
    note: str
