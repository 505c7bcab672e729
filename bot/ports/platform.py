"""What the core needs from a chat platform, and what it offers in return."""

from collections.abc import Mapping, Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from bot.domain.cards import Card, Code, Shortening
from bot.domain.events import Channel, Event, File, Message, Person, Place
from bot.ports.channels import Channels


class SentMessages(Protocol):
    """The stored record of which chat messages one reply is made of. It outlives a crash."""

    @property
    def key(self) -> str:
        """A name that is unique to this reply, and the same on every try."""

    @property
    def resumed(self) -> bool:
        """Whether an earlier try may have posted a message, and died before it saved the id."""

    @property
    def message_ids(self) -> Sequence[str]: ...

    @property
    def stopped(self) -> bool:
        """Whether someone said !stop."""

    async def save(self, message_ids: Sequence[str]) -> None:
        """Save an empty list before the first preview, so that a deletion knows that one may be shown."""

    def check(self) -> None:
        """Raise LeaseLost if another worker may have taken over. It is free: call it before each send."""


class Reply(Protocol):
    """One card, edited in place, over a few chat messages."""

    def show(self, card: Card) -> None:
        """Show work in progress. This never waits and never fails, and the newest card wins."""

    async def finish(self, card: Card, shortening: Shortening | None = None) -> Sequence[Code]:
        """Show the final card. Waits out rate limits and outages; raises Undeliverable if that is futile.

        Without a shortening it may raise CardTooLong or Stopped. Call it again with one then.
        It returns the code blocks that it had to split, and leaves room for one more message for each.
        """

    async def abandon(self) -> None:
        """Stop sending. Harmless after `finish`."""


class Platform(Protocol):
    """A chat platform, as the core uses it."""

    name: str
    upload_limit: int  # bytes

    @property
    def channels(self) -> Channels:
        """Reads beyond a conversation's own thread."""

    def connected(self) -> AbstractAsyncContextManager[None]:
        """Log in, waiting for the platform if it is away. Every method below is called inside this."""

    def trouble(self) -> str | None:
        """Why events are not coming in, or None if they are. May be called at any time."""

    async def listen(self) -> None:
        """Hand events to the receiver until cancelled. Sending still works afterwards."""

    def reply(self, place: Place, asker: Person, sent: SentMessages) -> Reply: ...

    def working(self, message: Message) -> AbstractAsyncContextManager[None]:
        """Show that an answer is being made. This never waits and never fails."""

    async def earlier(self, message: Message, limit: int) -> list[Message]:
        """For a reply in a thread: the latest readable messages before it, oldest first.

        If the platform does not give them, the list holds only `unread_root`.
        """

    async def message(self, place: Place, message_id: str) -> Message | None:
        """An allowed person's or a bot's message as it reads now. None if it is gone, or on failure."""

    async def describe(self, place: Place) -> Channel | None:
        """The channel's name and topic. None if they cannot be had at once."""

    async def download(self, file: File, limit: int) -> bytes:
        """Fetch a file. Raises Refusal, naming the cause, if that fails or it is over `limit` bytes."""

    async def upload(self, place: Place, path: Path) -> str:
        """Post a file, and return the id under which its deletion will be told.

        Raises Refusal, naming the cause, if the platform does not take it.
        """

    def link(self, place: Place, message_id: str) -> str: ...


@dataclass(frozen=True)
class KnownThread:
    place: Place
    opening: str  # the start of its first message
    active_at: float


class Receiver(Protocol):
    """The core, as an adapter sees it. Every method may raise StorageError."""

    addresses: list[str]  # of the channels that the config names so, for `identify_channels`

    async def receive(self, event: Event) -> bool:
        """Store the event; only then may it be acknowledged. False if it is none of the bot's business."""

    async def threads_of(self, platform: str, channel: str, person_id: str, limit: int) -> list[KnownThread]:
        """The threads of a channel in which the person has talked to the bot, latest first."""

    async def followed(self, platform: str, since: float, limit: int) -> list[Place]:
        """The conversations that were active since then, latest first."""

    async def message_ids(self, place: Place) -> set[str]:
        """The ids of the events and answers that the conversation has had, except deleted ones."""

    async def edited_by(self, platform: str, channel: str, event_id: str) -> str | None:
        """If this event was an edit that the core has taken: the id of the message that it changed."""

    async def channel_moved(self, platform: str, old: str, new: str) -> None:
        """A channel goes on under another id: its main conversation, its defaults and its notes follow."""

    async def identify_channels(self, addresses: Mapping[str, str], predecessors: Mapping[str, str]) -> None:
        """Tell the channel of each address that was found, and the one that each new channel has replaced.

        A platform that has either calls this before its first job runs, even with nothing to tell.
        """


class KeyValueStore(Protocol):
    """A few strings that an adapter keeps in the database, such as how far it has read."""

    async def get(self, key: str) -> str | None: ...

    async def put(self, key: str, value: str) -> None: ...
