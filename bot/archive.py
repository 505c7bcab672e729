"""What the core needs in order to find originals again."""

from dataclasses import dataclass
from typing import Protocol

from bot.log import Conversation, Kind


@dataclass(frozen=True)
class Excerpt:
    """A whole entry or, of a long one, a passage, word for word."""

    seq: int
    offset: int  # characters into the entry's text
    kind: Kind
    speaker: str
    name: str
    source: str
    at: float
    text: str


class Recaller(Protocol):
    """Never looks into another conversation, back past its floor, at pins, or at withdrawn entries."""

    async def prepare(self, conversation: Conversation) -> None:
        """Index, and embed, what is new. Runs off the answer's path, and is safe to repeat."""

    async def recall(self, conversation: Conversation, question: str, upto: int, tokens: int) -> str:
        """The originals that best match the question, with speaker and date, as text for the model.

        Only what a request lacks is searched: entries up to `upto`, entries that have an excerpt, and tool
        output that was set aside. The text has at most `tokens` by the local count; "" if nothing matches.
        """

    async def search(
        self, conversation: Conversation, words: str, limit: int, seq: int | None = None
    ) -> list[Excerpt]:
        """The best hits among all originals, or within the entry `seq`; best first."""
