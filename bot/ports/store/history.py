"""Storing conversations: their state, entries, summaries, notes and buttons."""

from collections.abc import Sequence
from typing import Protocol, Unpack

from bot.domain.button_sets import ButtonSet
from bot.domain.conversation import Checkpoint, Conversation, ConversationChanges, Entry
from bot.domain.events import Person, Place
from bot.domain.llm import Image
from bot.domain.notes import Note
from bot.ports.platform import KnownThread


class Conversations(Protocol):
    async def get(self, conversation_id: int) -> Conversation: ...

    async def touch(self, place: Place) -> Conversation | None:
        """Mark the conversation there as active, and lock it until the transaction ends."""

    async def open(self, place: Place) -> Conversation:
        """Like `touch`, and the bot joins it. A missing one starts with its channel's model and effort."""

    async def change(self, conversation_id: int, **changes: Unpack[ConversationChanges]) -> Conversation: ...

    async def revise(self, conversation_id: int, **changes: Unpack[ConversationChanges]) -> Conversation:
        """Make a change that outdates drafts: they are deleted, and the revision rises."""

    async def holding(self, platform: str, channel: str, message_id: str) -> int | None: ...

    async def threads_of(
        self, platform: str, channel: str, person_id: str, limit: int
    ) -> list[KnownThread]: ...

    async def followed(self, platform: str, since: float, limit: int) -> list[Place]: ...

    async def default_model(self, place: Place) -> str | None:
        """The one that was chosen in the chat for the channel's new threads."""

    async def move_channel(self, platform: str, old: str, new: str) -> None: ...


class Entries(Protocol):
    async def append(self, conversation_id: int, entries: Sequence[Entry], /) -> list[Entry]: ...

    async def context(self, conversation: Conversation, after: int, also: Sequence[int] = ()) -> list[Entry]:
        """The pins, and the entries after `after` or in `also` that a request carries.

        Output that is set aside has no text.
        """

    async def images(self, conversation_id: int, seqs: Sequence[int]) -> dict[int, Image]:
        """These entries' images with their bytes, which no other query loads. Deleted ones are missing."""

    async def at(self, conversation_id: int, seqs: Sequence[int]) -> list[Entry]: ...

    async def from_source(self, conversation_id: int, source: str) -> list[Entry]: ...

    async def results_of(self, conversation_id: int, tool: str, after: int) -> list[Entry]: ...

    async def page(self, conversation_id: int, after: int, limit: int) -> list[Entry]:
        """Whole entries of every kind. May stop early to stay small."""

    async def read(
        self, conversation: Conversation, seq: int, start: int, length: int
    ) -> tuple[str, int] | None:
        """Part of an entry's whole text, and that text's length."""

    async def reindex_from(self, conversation_id: int, floor: int) -> None:
        """Call this when the floor is lowered, so that recall reaches down to it."""

    async def withdraw(self, conversation_id: int, seqs: Sequence[int]) -> None: ...

    async def rewrite(self, conversation_id: int, entries: Sequence[Entry], /) -> None:
        """Replace stored entries, leaving no trace of what they said."""


class Checkpoints(Protocol):
    async def get(self, checkpoint_id: int | None) -> Checkpoint | None: ...

    async def parent_id(self, checkpoint_id: int) -> int | None: ...

    async def surviving(self, conversation_id: int, checkpoint_id: int, after: int, upto: int) -> int | None:
        """That checkpoint or, if a deletion has erased it, the latest before it between these seqs."""

    async def add(self, conversation: Conversation, checkpoint: Checkpoint) -> int: ...

    async def add_draft(self, conversation: Conversation, checkpoint: Checkpoint) -> bool:
        """Store a draft. False, and nothing is stored, if the conversation was revised meanwhile."""

    async def drafts(self, conversation_id: int) -> list[Checkpoint]:
        """The conversation's drafts, the one that covers most first."""

    async def page(self, conversation_id: int, after: int, upto: int) -> list[Checkpoint]: ...

    async def erase(
        self, conversation: Conversation, covering: Sequence[int], seeing: Sequence[int]
    ) -> tuple[int | None, bool]:
        """Delete every summary that covers one of the first entries, or was written after one of the second.

        Returns the live one's nearest surviving ancestor, and whether any was deleted.
        """


class Forks(Protocol):
    """Making a conversation that has its own copy of another's history. Each step is a short one."""

    async def begin(self, parent: Conversation, name: str) -> Conversation:
        """The fork of this name that has no thread yet. A new one has its parent's state, and no entries."""

    async def copy_some(self, parent: Conversation, fork: Conversation) -> Conversation:
        """Copy the next entries. All are there once `last_seq` has reached `inherited`."""

    async def copy_summaries(self, parent: Conversation, fork: Conversation) -> Conversation:
        """Copy the live checkpoint, and those that !restore would go back to."""

    async def place(self, fork: Conversation, thread: str) -> Conversation | None:
        """Give the fork its thread. None if another conversation has it."""


class Notes(Protocol):
    async def of(self, place: Place) -> list[Note]:
        """Those of its channel, oldest first."""

    async def made_by(self, origin: str) -> list[Note]: ...

    async def add(self, conversation: Conversation, note: Note) -> None:
        """Store it for the conversation's channel, unless one has its key."""

    async def rewrite(self, note: Note) -> None: ...

    async def remove(self, note: Note) -> None: ...

    async def move_channel(self, platform: str, old: str, new: str) -> None: ...


class ButtonSets(Protocol):
    async def add(self, button_set: ButtonSet) -> None: ...

    async def shown_in(self, key: str, message_id: str) -> None: ...

    async def find(self, platform: str, channel: str, card: str) -> ButtonSet | None:
        """Find a card's buttons by their key, or by the id of the card's chat message."""

    async def latest(self, conversation_id: int, limit: int) -> list[ButtonSet]: ...

    async def press(self, button_set: ButtonSet, icon: str, by: Person | None = None) -> bool:
        """Record a press. False if someone else has changed the button set since it was read."""
