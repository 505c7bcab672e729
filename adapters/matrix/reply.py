"""One reply in a Matrix room: posted once, then edited."""

import hashlib
from collections.abc import Sequence

from adapters.chat.edited_messages import EditedMessages
from adapters.chat.live_reply import LiveReply
from adapters.chat.retry import OutcomeUnknown
from adapters.matrix.outbox import Outbox
from adapters.matrix.rendering import Part, Renderer
from bot.domain.cards import Card, Code, Shortening
from bot.domain.events import Place
from bot.ports.platform import SentMessages

# Every edit stays in the room as an event, and Synapse by default allows ten before it slows to one in five
# seconds. At this pace an answer of any length leaves enough for its final text.
_FIRST_GAP_SECONDS, _WIDEST_GAP_SECONDS = 1.0, 5.0


class MatrixReply(LiveReply):
    def __init__(self, outbox: Outbox, place: Place, sent: SentMessages) -> None:
        writer = EditedMessages(_Messenger(outbox, place, sent), sent)
        super().__init__(writer, _FIRST_GAP_SECONDS, _WIDEST_GAP_SECONDS)
        self._outbox = outbox
        self._place = place
        self._sent = sent

    async def finish(self, card: Card, shortening: Shortening | None = None) -> Sequence[Code]:
        split = await super().finish(card, shortening)
        icons = [button.icon for button in card.buttons]
        self._outbox.offer(self._place.channel, self._sent.message_ids[-1], icons)
        return split


class _Messenger:
    def __init__(self, outbox: Outbox, place: Place, sent: SentMessages) -> None:
        self._outbox = outbox
        self._place = place
        self._sent = sent
        self._renderer = Renderer()
        self._tried: set[int] = set()  # the parts that the homeserver may have, in some older form

    def render(self, card: Card) -> list[Part]:
        return self._renderer.render(card)

    def markdown_of(self, part: Part) -> str:
        return part.body

    async def post(self, index: int, part: Part, *, final: bool) -> tuple[str, bool]:
        # The homeserver answers a repeated transaction with the first one's event, whatever its content.
        transaction = hashlib.sha256(f"{self._place.channel} {self._sent.key} {index}".encode()).hexdigest()
        if not (final or index):
            await self._sent.save([])
        current = not (self._sent.resumed or index in self._tried)
        try:
            event_id = await self._outbox.post(
                self._place, part.content(), final=final, transaction=transaction
            )
        except OutcomeUnknown:
            self._tried.add(index)
            raise
        self._tried.add(index)  # saving its id may yet fail
        return event_id, current

    async def edit(self, message_id: str, part: Part, *, final: bool) -> None:
        await self._outbox.send(self._place.channel, part.replacing(message_id), final=final)

    async def remove(self, message_id: str) -> None:
        await self._outbox.redact(self._place.channel, message_id)
