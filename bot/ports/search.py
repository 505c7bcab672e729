"""What the core needs in order to find originals again."""

from collections.abc import Awaitable, Callable, Container, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from bot.domain.conversation import Conversation
from bot.domain.excerpts import Excerpt
from bot.domain.llm import Try

# Tells the seqs that may not be embedded, among all that are stored by now.
Withheld = Callable[[], Awaitable[Container[int]]]


class Recaller(Protocol):
    """Searches a conversation's original messages.

    Never looks into another conversation, back past its floor, at pins, or at withdrawn entries.
    Requests for embeddings are added to `tries`.
    """

    def by_words(self) -> "Recaller":
        """The same, without embeddings."""

    async def prepare(
        self, conversation: Conversation, tries: list[Try] | None = None, withheld: Withheld | None = None
    ) -> None:
        """Index, and embed, what is new. Runs off the answer's path, and is safe to repeat."""

    async def recall(
        self,
        conversation: Conversation,
        question: str,
        upto: int,
        tokens: int,
        without: Container[int] = (),
        tries: list[Try] | None = None,
        asked_at: int = 0,
    ) -> list[Excerpt]:
        """The originals that best match the question, with their corrections; best first.

        Only what a request lacks is searched, apart from the entries `without`: entries up to `upto`, entries
        that have an excerpt, and tool output that was set aside.

        Quoted, they have at most `tokens` by the local count. `asked_at` is the
        question's entry: a follow-up takes its subject from the messages before it.
        """

    async def search(
        self, conversation: Conversation, words: str, limit: int, seq: int | None = None
    ) -> list[Excerpt]:
        """The best hits among all originals, or within the entry `seq`; best first."""

    async def corrections(
        self, conversation: Conversation, words: str, upto: int, limit: int
    ) -> list[Excerpt]:
        """The messages up to `upto` that most likely change the best hits of `search`; likeliest first."""


# Where a passage stands in its conversation: its entry's seq * STRIDE + its number within the entry.
Position = int
STRIDE = 1 << 20


@dataclass(frozen=True)
class IndexState:
    """The state of one conversation's index."""

    conversation_id: int
    key: str  # random, and replaced after !new and after cleanup
    floor: int
    upto: int  # every entry up to here is indexed
    size: int  # how many passages have entered it, erased ones included
    erasures: int  # rises with each edit and deletion


@dataclass(frozen=True)
class SearchRange:
    """The entries from `first` to `last`. After `upto`, only those that a request does not carry whole."""

    first: int
    last: int
    upto: int
    set_aside: int = 0


@dataclass(frozen=True)
class Query:
    """Passages that have all of `every` and, if any are given, one of `some`."""

    every: tuple[str, ...]
    some: tuple[str, ...] = ()


class Archive(Protocol):
    """The database's side of recall. All of it can be made again from the entries."""

    async def index_missing(self, conversation: Conversation, upto: int) -> tuple[IndexState | None, int]:
        """Index up to the last entry that a request lacks, wholly or in part, and give that entry's seq too.

        It is `upto` if none is lacking after it. The index is None if the request lacks nothing.
        """

    async def said_before(self, conversation: Conversation, seq: int, limit: int) -> dict[int, str]:
        """People's last messages before an entry, by seq, newest first."""

    async def index(self, conversation: Conversation, upto: int | None = None) -> IndexState | None:
        """Index what is missing, up to an entry or to the end. None if the conversation is empty."""

    async def find(
        self, index: IndexState, search_range: SearchRange, queries: Sequence[Query], limit: int
    ) -> list[list[Position]]:
        """For each query, its newest `limit` passages, in any order."""

    async def read(
        self, index: IndexState, search_range: SearchRange, positions: Sequence[Position], limit: int
    ) -> dict[Position, Excerpt]:
        """Read, in the given order, the first `limit` passages that exist in range and are not withdrawn."""

    async def remarks(
        self, index: IndexState, search_range: SearchRange, spans: Sequence[tuple[int, int]], limit: int
    ) -> list[Excerpt]:
        """People's short messages, in order: the first `limit` in each span of seqs, up to `upto`."""

    async def unembedded(self, index: IndexState, space: str, limit: int) -> dict[int, Excerpt]:
        """By passage id, the next passages that have no vector in this space."""

    async def store_vectors(self, index: IndexState, space: str, embedded: Mapping[int, bytes]) -> bool:
        """Store embeddings. False, with nothing stored, if something was erased since `index` was read."""

    async def vectors(
        self, index: IndexState, space: str, after: int, limit: int
    ) -> list[tuple[int, Position, bytes]]:
        """Passage id, position and vector of the newest `limit` passages after an id, oldest first."""

    async def drop_other_vectors(self, index: IndexState, space: str) -> None: ...
