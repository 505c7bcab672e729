"""What the core needs in order to search a channel's conversations together."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from bot.domain.conversation import Conversation
from bot.domain.events import Place
from bot.domain.excerpts import Excerpt
from bot.ports.search import Query


@dataclass(frozen=True)
class ChannelIndex:
    id: int
    platform: str
    channel: str
    key: str
    size: int  # how many passages have entered it, erased ones included


# A passage's conversation id, seq and part, and how many passages entered the channel's index before it.
Spot = tuple[int, int, int, int]


class Nearby(NamedTuple):
    """The passages around one spot."""

    place: Place
    excerpts: list[Excerpt]  # in order: the spot's own, and the start of each entry around it
    hit: Excerpt


class ChannelArchive(Protocol):
    """The database's side of channel memory. All of it can be made again from the entries.

    It holds only what was posted in the conversations themselves, and gives out nothing that is withdrawn or
    behind a floor. Who may read it is not its business: `bot/elsewhere/memory.py` applies that rule.
    """

    async def index_some(self, place: Place, besides: int = 0) -> bool:
        """Index a little of what is new in the place's channel. True if that was all.

        `besides` is the id of a conversation that can wait.
        """

    async def index_of(self, place: Place) -> ChannelIndex | None: ...

    async def find(
        self, index: ChannelIndex, queries: Sequence[Query], limit: int, asking: Conversation, since: float
    ) -> list[list[Spot]]:
        """For each query, its newest `limit` passages from that time on, newest first.

        None is of the asking conversation, of one that it was forked from, or of a fork of it.
        """

    async def read(
        self, index: ChannelIndex, spots: Sequence[Spot], before: int, after: int
    ) -> dict[Spot, Nearby]:
        """Each spot that still exists, in the given order, with so many entries on either side."""
