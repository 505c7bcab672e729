"""Sending a job's chat messages. Each reply has a named slot, which shows previews and then a final card."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from bot.domain.cards import Card
from bot.domain.tasks import MAIN, Claim, sender_of
from bot.jobs.cancellation import Cancellation
from bot.jobs.injector import injectable
from bot.jobs.store import JobStore
from bot.ports.platform import Platform, Reply


@injectable
class Replies:
    platform: Platform
    store: JobStore
    claim: Claim
    cancellation: Cancellation
    _open: dict[str, Reply] = field(default_factory=dict, init=False)

    def show(self, slot: str, card: Card) -> None:
        """Preview work in progress. This never waits."""
        self._reply(slot).show(card)

    def in_progress(self, besides: str = "") -> str | None:
        """The latest slot that shows a preview. Whatever ends that work must put its final card there."""
        staged = self.claim.progress.staged
        return next((slot for slot in reversed(self._open) if slot != besides and slot not in staged), None)

    async def respond(self, card: Card) -> None:
        """End the job with this card, and no other effect."""
        async with self.store.writing() as tx:
            await tx.conclude(card, self.in_progress() or MAIN)

    async def deliver(self, *slots: str) -> None:
        """Send the cards that are staged in these slots, or else in all."""
        staged = self.claim.progress.staged
        for slot in slots or list(staged):
            await self._reply(slot).finish(staged[slot])
            del staged[slot], self._open[slot]

    async def abandon(self) -> None:
        """Stop all previews."""
        while self._open:
            await self._open.popitem()[1].abandon()

    def _reply(self, slot: str) -> Reply:
        if slot not in self._open:
            claim = self.claim
            sent = _SentMessages(self.store, claim, self.cancellation, slot)
            self._open[slot] = self.platform.reply(claim.conversation.place, sender_of(claim.task), sent)
        return self._open[slot]


@dataclass(frozen=True)
class _SentMessages:
    store: JobStore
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
        async with self.store.writing() as tx:
            await tx.db.inbox.save_posted(self.claim.id, progress.posted)
            if message_ids and (card := progress.staged.get(self.slot)) and card.buttons:
                await tx.db.button_sets.shown_in(self.key, message_ids[-1])

    def check(self) -> None:
        self.cancellation.check_lease()
