"""A note: text that every conversation of one channel or DM gets."""

from dataclasses import dataclass
from datetime import datetime, tzinfo

from bot.domain.conversation import Entry, Kind


@dataclass(frozen=True)
class Note:
    key: str  # of what made it, a message or a tool call, so that a repeat adds none
    origin: str  # the key of the message whose deletion erases it
    author_id: str
    author: str
    at: float
    text: str
    tokens: int = 0
    id: int = 0

    @property
    def source(self) -> str:
        """The id of the message that made it."""
        return self.origin.rpartition(" ")[2]

    def entry(self, zone: tzinfo) -> Entry:
        """As a context holds it. Its seq is negative, so that it can be omitted like an entry of its own."""
        day = f"{datetime.fromtimestamp(self.at, zone):%Y-%m-%d}"
        return Entry(
            Kind.NOTE, self.text, self.tokens, self.at, -self.id, self.author, self.author_id, name=day
        )
