"""A job's chat messages. Each reply has a slot, in which previews give way to the card that is staged."""

from collections.abc import Sequence
from dataclasses import dataclass

from bot.domain.cards import Card
from bot.domain.tasks import Claim, sender_of
from bot.jobs.cancellation import Cancellation
from bot.ports.platform import Platform, Reply
from bot.ports.store import Store

MAIN = "main"  # the slot of what the job was for


class Replies:
    def __init__(self, platform: Platform, store: Store, claim: Claim, cancellation: Cancellation) -> None:
        self._platform = platform
        self._store = store
        self._claim = claim
        self._cancellation = cancellation
        self._open: dict[str, Reply] = {}

    def show(self, slot: str, card: Card) -> None:
        self._reply(slot).show(card)

    def in_progress(self, besides: str = "") -> str | None:
        """The latest slot that shows work in progress, whose card whatever ends that work must replace."""
        staged = self._claim.progress.staged
        return next((slot for slot in reversed(self._open) if slot != besides and slot not in staged), None)

    async def deliver(self, *slots: str) -> None:
        """Send the cards that are staged in these slots, or else in all."""
        staged = self._claim.progress.staged
        for slot in slots or list(staged):
            await self._reply(slot).finish(staged[slot])
            del staged[slot], self._open[slot]

    async def abandon(self) -> None:
        while self._open:
            await self._open.popitem()[1].abandon()

    def _reply(self, slot: str) -> Reply:
        if slot not in self._open:
            claim = self._claim
            sent = _SentMessages(self._store, claim, self._cancellation, slot)
            self._open[slot] = self._platform.reply(claim.conversation.place, sender_of(claim.task), sent)
        return self._open[slot]


@dataclass(frozen=True)
class _SentMessages:
    store: Store
    claim: Claim
    cancellation: Cancellation
    slot: str

    @property
    def key(self) -> str:
        return self.claim.key_of(self.slot)

    @property
    def resumed(self) -> bool:
        return self.claim.resumed

    @property
    def message_ids(self) -> Sequence[str]:
        return self.claim.progress.posted.get(self.slot, ())

    async def save(self, message_ids: Sequence[str]) -> None:
        progress = self.claim.progress
        progress.posted[self.slot] = list(message_ids)
        async with self.store.writing(self.claim.lease) as db:
            await db.inbox.save_posted(self.claim.id, progress.posted)
            if message_ids and (card := progress.staged.get(self.slot)) and card.buttons:
                await db.button_sets.shown_in(self.key, message_ids[-1])

    def check(self) -> None:
        self.cancellation.check_lease()
