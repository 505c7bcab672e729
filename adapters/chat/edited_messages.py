"""Drawing a card by posting, editing and removing ordinary chat messages."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate
from typing import Generic, Protocol, TypeVar

from adapters.chat.outline import has_fence
from adapters.chat.render_threads import in_render_thread
from adapters.chat.splitting import split_code
from bot.domain.cards import MOST_MESSAGES, Card, Code, Shortening
from bot.domain.errors import CardTooLong, Stopped
from bot.ports.platform import SentMessages

Part = TypeVar("Part")

_MOST_PREVIEWS = MOST_MESSAGES - 2  # a file and a closing message may have to follow
_MOST_CHARACTERS = 250_000  # more than the messages of any platform hold, so the rest is never rendered
_FEW_CHARACTERS = 300  # these render quickly, whatever they are


class Messenger(Protocol[Part]):
    """Sends one reply's messages. Under a rate limit, a `final` send waits; others raise RetryLater."""

    def render(self, card: Card) -> Sequence[Part]:
        """One part for each chat message. Buttons go on the last. It may stop once there are too many."""

    def markdown_of(self, part: Part) -> str: ...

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
        self._rendered: tuple[Card, Sequence[Part]] | None = None

    async def draw(self, card: Card, *, final: bool, shortening: Shortening | None = None) -> Sequence[Code]:
        split: Sequence[Code] = ()
        if shortening:
            parts = await self._shortened(card, shortening)
        elif final:
            parts = await self._render(card)
            too_long = len(parts) > MOST_MESSAGES or len(card.body) > _MOST_CHARACTERS
            split = () if too_long else await self._split_code(card, parts)
            if too_long or len(parts) + len(split) > MOST_MESSAGES:
                self._check_stop()
                raise CardTooLong
        else:
            parts = (await self._render(card))[:_MOST_PREVIEWS]
        for index, part in enumerate(parts):
            # The first and the last are always posted: saying that they are not would take as many.
            if not shortening and max(1, len(self._sent.message_ids)) <= index < len(parts) - 1:
                self._check_stop()
            await self._put(index, part, final)
        while final and len(ids := self._sent.message_ids) > len(parts):
            self._sent.check()
            await self._messenger.remove(ids[-1])
            await self._sent.save(ids[:-1])
        return split

    async def _split_code(self, card: Card, parts: Sequence[Part]) -> Sequence[Code]:
        if len(card.markdown) <= _FEW_CHARACTERS or not has_fence(card.markdown):
            return ()
        return await in_render_thread(
            lambda: split_code(card.markdown, map(self._messenger.markdown_of, parts))
        )

    def _check_stop(self) -> None:
        if self._sent.stopped:
            raise Stopped

    async def _shortened(self, card: Card, shortening: Shortening) -> Sequence[Part]:
        note = shortening.note if card.note in shortening.note else f"{shortening.note}\n{card.note}"
        ending = self._messenger.render(Card(note=note, footer=card.footer, buttons=card.buttons))
        start = await self._render(replace(card, note="", footer="", buttons=()))
        return [*start[: max(0, shortening.messages + 1 - len(ending))], *ending]

    async def _render(self, card: Card) -> Sequence[Part]:
        card = _clipped(card)
        if len(card.body) <= _FEW_CHARACTERS:
            return self._messenger.render(card)
        if not self._rendered or self._rendered[0] != card:
            self._rendered = card, await in_render_thread(lambda: self._messenger.render(card))
        return self._rendered[1]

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


def _clipped(card: Card) -> Card:
    before = accumulate((len(row.label) + len(row.value) for row in card.rows), initial=0)
    return replace(
        card,
        text=card.text[:_MOST_CHARACTERS],
        markdown=card.markdown[:_MOST_CHARACTERS],
        rows=tuple(row for row, size in zip(card.rows, before, strict=False) if size < _MOST_CHARACTERS),
    )
