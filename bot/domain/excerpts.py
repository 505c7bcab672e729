"""What recall finds: a piece of a stored entry."""

from datetime import date, datetime, tzinfo
from typing import NamedTuple

from bot.domain.conversation import Kind


class Excerpt(NamedTuple):  # hundreds are made for each answer, and a frozen dataclass is slow to make
    """A whole entry or, of a long one, a passage, word for word."""

    seq: int
    offset: int  # characters into the entry's text
    kind: Kind
    speaker: str
    name: str
    source: str
    at: float
    text: str

    def day(self, zone: tzinfo) -> date:
        return datetime.fromtimestamp(self.at, zone).date()
