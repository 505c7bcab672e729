"""What happens in a chat, in words that no platform owns. Adapters make these; the inbox stores them."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Place:
    """Where a conversation lives.

    An empty `thread` is the main timeline of a DM or, in a channel, the defaults for its new threads.
    """

    platform: str
    channel: str
    thread: str = ""
    direct: bool = False


@dataclass(frozen=True)
class Channel:
    """How a channel presents itself. Its members write both, so neither is to be trusted."""

    name: str
    topic: str


@dataclass(frozen=True)
class Person:
    """Someone who is allowed to use the bot, or another bot that it may read. Adapters drop everyone else."""

    id: str
    name: str
    admin: bool = False
    organisation: str = ""  # for platforms that need it to address the person
    bot: bool = False  # its messages are context: never a question, a command or one of a crowd

    @property
    def label(self) -> str:
        """The name to store and to show to a model. No bot can choose one that passes for a person's."""
        return f"{self.name} (bot)" if self.bot else self.name


THE_BOT = Person(id="longthread", name="Longthread")  # in reports, for what nobody asked for


@dataclass(frozen=True)
class File:
    name: str
    media_type: str
    size: int | None
    source: str  # whatever the adapter needs to download it, also after a restart
    id: str = ""  # unique in the channel: a deletion of this id erases the file


# Why a message is not read.
LeftOut = Literal["not_allowed", "unlisted_bot", "ignored", "unreadable"]


@dataclass(frozen=True)
class Quote:
    """Another message that a message forwards or replies to. One that is left out has only its address."""

    channel: str
    id: str
    author: str = ""  # their `Person.label`
    text: str = ""
    files: tuple[File, ...] = ()
    left_out: LeftOut | None = None
    fetched_from: float | None = None  # its time, if the bot fetched it, as the sender may not be able to
    in_thread: bool = False  # the same one as the message that points at it
    author_id: str = ""
    sent_at: float = 0


@dataclass(frozen=True)
class Message:
    """What a person or another bot wrote. One at the top of a channel has its own id as `place.thread`."""

    id: str  # the platform's own, unique in the channel: a repeat is dropped by it
    place: Place
    sender: Person
    text: str  # as typed, without a leading mention of the bot or a quoted reply
    sent_at: float
    mentioned: bool = False
    files: tuple[File, ...] = ()
    edit_id: str = ""  # the edit that gave it this text, where edits can be deleted
    quotes: tuple[Quote, ...] = ()
    left_out: LeftOut | None = None  # then it only marks a gap: see `left_out_message`
    mentions_others: bool = False  # another person or a group
    is_aside: bool = False  # a sticker or a poll: context, never a question or one of a crowd
    first_sent_at: float = 0  # set if an edit added the mention; `sent_at` is then the time of that edit
    scheduled_by: str = ""  # if a schedule asks this: the message that made it, and whose text it is
    follows: tuple[str, ...] = ()  # of the bot's own: the people before it in its thread, whom it may repeat
    inherited: tuple[str, ...] = ()  # on our own card, read back: the `derived_key`s of what it may quote
    kind: Literal["message"] = "message"

    @property
    def called_by_edit(self) -> bool:
        return bool(self.first_sent_at)


def left_out_message(message_id: str, place: Place, sent_at: float, why: LeftOut) -> Message:
    """What stands in for a message that is not read. It has nothing that the sender chose."""
    return Message(message_id, place, Person("", "", bot=True), "", sent_at, left_out=why)


def unread_root(reply: Message) -> Message:
    """What stands in for a thread's past if the platform does not give it."""
    return left_out_message(reply.place.thread, reply.place, reply.sent_at, "unreadable")


@dataclass(frozen=True)
class MessageChange:
    """An edit or, where `text` is None, a deletion. Only its author's edit of a message counts."""

    id: str
    platform: str
    channel: str
    message_id: str
    sender_id: str
    text: str | None
    reply_key: str = ""  # of a deleted message of the bot: its `SentMessages.key`, if the platform tells
    kind: Literal["change"] = "change"


@dataclass(frozen=True)
class FileDeletion:
    """A file was removed from a message that stays."""

    id: str  # its `File.id`
    platform: str
    channel: str
    message_id: str
    files_left: tuple[str, ...]  # their names


@dataclass(frozen=True)
class EditDeletion:
    """An edit was deleted, so that its message reads as it would have without it."""

    id: str  # of the edit
    platform: str
    channel: str
    message_id: str
    text_left: str  # empty if that cannot be read


@dataclass(frozen=True)
class ButtonPress:
    """A person pressed a button of a card."""

    id: str
    platform: str
    channel: str
    card: str  # its `SentMessages.key` where the platform hands that back, else its last message's id
    icon: str
    sender: Person
    kind: Literal["press"] = "press"


@dataclass(frozen=True)
class Unreadable:
    """A message that the adapter could not open. `notice` tells its sender why."""

    id: str
    place: Place
    sender: Person
    notice: str
    kind: Literal["unreadable"] = "unreadable"


Event = Message | MessageChange | FileDeletion | EditDeletion | ButtonPress | Unreadable
DERIVED = "derived"  # in a key, in place of an event's id


def key_of(platform: str, channel: str, event_id: str) -> str:
    """What an event is stored under, so that a repeat is known."""
    return f"{platform} {channel} {event_id}"


def channel_key(platform: str, channel: str) -> str:
    """The origin of all that the bot has read there from beyond a thread."""
    return key_of(platform, channel, "")


def derived_key(key: str) -> str:
    """The origin of what a model wrote while it could read text from the channel of this key."""
    platform, channel, _ = key.split(" ", 2)
    return key_of(platform, channel, DERIVED)


def channel_in(key: str) -> str:
    return key.split(" ")[1]
