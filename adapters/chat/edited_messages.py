"""Drawing a card by posting, editing and removing ordinary chat messages."""

from collections.abc import Sequence
from typing import Generic, Protocol, TypeVar

from bot.domain.cards import Card
from bot.ports.platform import SentMessages

Part = TypeVar("Part")


class Messenger(Protocol[Part]):
    """Sends one reply's messages. Under a rate limit, a `final` send waits; others raise RetryLater."""

    def render(self, card: Card) -> Sequence[Part]:
        """One part for each chat message. Buttons go on the last."""

    async def post(self, index: int, part: Part, *, final: bool) -> tuple[str, bool]:
        """The message's id, and whether it surely shows `part`: an earlier try may have posted it."""

    async def edit(self, message_id: str, part: Part, *, final: bool) -> None: ...

    async def remove(self, message_id: str) -> None: ...


class EditedMessages(Generic[Part]):
    """A ReplyWriter that posts each part of a card once, and edits it when it changes."""

    def __init__(self, messenger: Messenger[Part], sent: SentMessages) -> None:
        self._messenger = messenger
        self._sent = sent
        self._shown: dict[int, Part] = {}

    async def draw(self, card: Card, *, final: bool) -> None:
        parts = self._messenger.render(card)
        for index, part in enumerate(parts):
            await self._put(index, part, final)
        while final and len(ids := self._sent.message_ids) > len(parts):
            self._sent.check()
            await self._messenger.remove(ids[-1])
            await self._sent.save(ids[:-1])

    async def _put(self, index: int, part: Part, final: bool) -> None:
        if index == len(self._sent.message_ids):
            self._sent.check()
            message_id, current = await self._messenger.post(index, part, final=final)
            await self._sent.save([*self._sent.message_ids, message_id])
            if current:
                self._shown[index] = part
        if self._shown.get(index) != part:
            self._sent.check()
            await self._messenger.edit(self._sent.message_ids[index], part, final=final)
            self._shown[index] = part
