"""Finding stored text by where it came from, so that it can be erased."""

from collections.abc import Collection, Sequence
from typing import Protocol

from bot.domain.conversation import Conversation, Role
from bot.domain.erasure import Outline, Subject
from bot.domain.events import Place


class Origins(Protocol):
    """Which chat messages the stored text came from, and which are deleted. Keys are those of `key_of`."""

    async def add(self, conversation_id: int, role: Role, seqs_by_key: Sequence[tuple[str, int]]) -> None: ...

    async def traced_to(self, conversation_id: int, keys: Collection[str]) -> list[tuple[Role, int]]: ...

    async def summarised_with(self, key: str) -> list[int]:
        """The conversations for which a summary was written with a note from this message in view."""

    async def keys_of(self, conversation_id: int, seq: int) -> list[str]:
        """Those whose deletion erases this entry, apart from its source."""

    async def bylines_of(self, place: Place, conversation_id: int, sources: Collection[str]) -> list[str]:
        """Those of the conversation's own messages with these ids."""

    async def from_elsewhere(self, conversation: Conversation) -> list[tuple[str, int]]:
        """The key and the seq for each message of another channel that an entry holds text of."""

    async def inherited(self, keys: Collection[str]) -> dict[str, list[str]]:
        """For those chat messages that show an answer, its `derived_key`s, if any."""

    async def held_in(self, place: Place) -> list[str]:
        """The keys of other channels' messages that this place's conversation holds text of."""

    async def has_origin(self, conversation_id: int, seq: int) -> bool: ...

    async def holders(self, platform: str, channel: str, message_id: str, keys: Collection[str]) -> list[int]:
        """The conversations that have received the message, or hold something from it or from these keys."""

    async def lock(self, conversation_ids: Collection[int]) -> list[int]:
        """Keep every job of these conversations from writing until the transaction ends."""

    async def message_ids(self, place: Place) -> set[str]:
        """The ids of the events and answers that the conversation there has had, unless they are deleted."""

    async def note_edit(self, conversation_id: int, key: str, message_id: str) -> None: ...

    async def edited_by(self, key: str) -> str | None: ...

    async def mark_deleted(self, *keys: str, lasting: bool = False) -> None:
        """Leave tombstones, once all transactions that have asked `deleted` are over. Do nothing else.

        Cleanup keeps those that are `lasting`.
        """

    async def deleted(self, keys: Collection[str]) -> set[str]:
        """Those with a tombstone, and erased bylines. Ask in the transaction that stores their text."""

    async def erase_buttons(self, conversation_id: int, message_id: str) -> None: ...


class Erasures(Protocol):
    """What is stored of one person or channel."""

    async def conversations_of(self, subject: Subject) -> list[int]:
        """Those with an entry of theirs."""

    async def events_of(self, subject: Subject) -> set[str]:
        """The keys of their jobs, finished or not."""

    async def replies_to(self, subject: Subject) -> set[str]:
        """The keys of the chat messages that the bot has posted for those events."""

    async def outline(self, conversation_id: int) -> list[Outline]: ...

    async def showing(self, conversation_id: int, seqs: Collection[int]) -> set[str]:
        """The keys of the bot's messages that show these entries."""

    async def traced_to(self, subject: Subject, keys: Collection[str]) -> list[tuple[int, Role, int]]:
        """The conversation, role and seq of each origin that names the subject or one of these messages."""

    async def count(self, subject: Subject) -> tuple[int, int, int]:
        """Their notes, their schedules, and their model calls."""

    async def remove_notes_and_schedules(self, subject: Subject) -> set[str]:
        """With their timers. Returns the channels that had any."""
