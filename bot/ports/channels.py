"""What the core needs from a platform to read beyond a conversation's own thread."""

import asyncio
import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Protocol

from bot.domain.access import Audience
from bot.domain.approvers import Approvers
from bot.domain.events import LeftOut, Message, Person, Place


@dataclass(frozen=True)
class Link:
    """The address of a message, as someone wrote it."""

    url: str
    channel: str
    message_id: str
    thread: str = ""  # if the address names it


@dataclass(frozen=True)
class Span:
    """A stretch of a channel. If it has more than `most` messages, the newest are wanted."""

    channel: str
    since: float
    until: float  # not included
    most: int
    threads: bool = True


@dataclass
class Reading:
    """What has been read so far, which is still of use if the rest fails or takes too long."""

    patience: float  # the longest pause, in seconds, that a rate limit may ask for
    on_progress: Callable[[float], None] = lambda _: None  # gets the length of the pause that follows, or 0
    messages: dict[str, Message] = field(default_factory=dict)  # by id, this bot's own included
    skipped: dict[str, LeftOut] = field(default_factory=dict)  # by id
    is_partial: bool = False  # there is more, or there may be

    async def wait_out(self, seconds: float) -> bool:
        """Make the pause that a rate limit asks for. False, at once, if it is too long."""
        if seconds > self.patience:
            return False
        self.on_progress(seconds)
        await asyncio.sleep(seconds)
        return True

    def __len__(self) -> int:
        return len(self.messages) + len(self.skipped)

    @property
    def oldest(self) -> float:
        return min((message.sent_at for message in self.messages.values()), default=math.inf)


class Channels(Protocol):
    """Reads with the rights of the bot. Read only through `bot/elsewhere/reader.py`, which checks access.

    The methods that wait raise Refusal, with the cause, if the platform does not tell.
    """

    bot_id: str  # the sender of this bot's own messages

    def links_in(self, text: str) -> list[Link]: ...

    async def audiences(
        self, source: str, destination: Place, asker: str, since: float
    ) -> tuple[Audience, Audience]:
        """Those of the source and the destination. A member's time is exact only if it is after `since`."""

    async def member(self, place: Place, person_id: str) -> Person | None:
        """The person, if they could ask the bot something there now."""

    async def present(self, place: Place, approvers: Approvers) -> list[str]:
        """The names of approvers who can see a card there, and answer it. One counts if in doubt."""

    async def read_thread(self, link: Link, most: int, reading: Reading) -> None:
        """The linked message, and its thread."""

    async def read_span(self, span: Span, reading: Reading) -> None: ...
