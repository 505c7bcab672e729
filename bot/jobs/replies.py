"""Sending a job's chat messages. Each reply has a named slot, which shows previews and then a final card."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from bot.domain.cards import MOST_MESSAGES, Card, Code, Shortening
from bot.domain.errors import CardTooLong, Refusal, Stopped
from bot.domain.tasks import MAIN, Claim, sender_of
from bot.jobs import code_files
from bot.jobs.cancellation import Cancellation
from bot.jobs.injector import injectable
from bot.jobs.store import JobStore
from bot.ports.platform import Platform, Reply
from bot.wording import replies as words

_FILE_NAME = "answer.md"


@injectable
class Replies:
    platform: Platform
    store: JobStore
    claim: Claim
    cancellation: Cancellation
    _open: dict[str, Reply] = field(default_factory=dict, init=False)
    _held: dict[str, Card] = field(default_factory=dict, init=False)

    def show(self, slot: str, card: Card, *, below_main: bool = False) -> None:
        """Preview work in progress. This never waits. `below_main` holds it back until MAIN is posted."""
        reply = self._reply(slot)
        if below_main and not self.claim.progress.posted.get(MAIN):
            self._held[slot] = card
        else:
            self._held.pop(slot, None)
            reply.show(card)

    async def begin_step(self, slot: str) -> None:
        """Call this before previewing a step that another try may skip, which would leave the preview."""
        if slot not in (unfinished := self.claim.progress.unfinished):
            unfinished.add(slot)
            async with self.store.writing() as tx:
                await tx.save_progress()

    async def end_steps(self) -> None:
        """Stage a final card for each step that was shown and never came to its end."""
        progress = self.claim.progress
        for slot in progress.unfinished & progress.posted.keys():
            async with self.store.writing() as tx:
                await tx.stage(slot, Card(text=words.INTERRUPTED()))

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
            await self._finish(slot, staged[slot])
            del staged[slot], self._open[slot]

    async def post_at_top(self, slot: str, card: Card) -> str:
        """Post a short card outside any thread, once, and return its message's id."""
        claim = self.claim
        sent = _SentMessages(self.store, claim, self.cancellation, slot, self._show_held)
        if not sent.message_ids:
            reply = self.platform.reply(
                replace(claim.conversation.place, thread=""), sender_of(claim.task), sent
            )
            try:
                await reply.finish(card)
            finally:
                await reply.abandon()
        return sent.message_ids[0]

    async def abandon(self) -> None:
        """Stop all previews."""
        self._held.clear()
        while self._open:
            await self._open.popitem()[1].abandon()

    async def _finish(self, slot: str, card: Card) -> None:
        reply, progress = self._reply(slot), self.claim.progress
        self._held.pop(slot, None)
        if slot not in progress.shortened:
            try:
                return await self._attach(slot, await reply.finish(card))
            except Stopped:
                shortening = self._after_posted(slot, words.REST_STOPPED(), MOST_MESSAGES - 1)
            except CardTooLong:
                shortening = await self._as_file(slot, card)
            progress.shortened[slot] = shortening
            async with self.store.writing() as tx:  # so that another try does not upload it again
                await tx.save_progress()
        await reply.finish(card, progress.shortened[slot])
        del progress.shortened[slot]
        return None

    async def _as_file(self, slot: str, card: Card) -> Shortening:
        try:
            await self._upload(slot, _FILE_NAME, card.body)
        except Refusal as refusal:
            return Shortening(MOST_MESSAGES - 1, words.NO_FILE(limit=MOST_MESSAGES, reason=refusal))
        return self._after_posted(
            slot, words.IN_FILE(limit=MOST_MESSAGES, name=_FILE_NAME), MOST_MESSAGES - 2
        )

    async def _attach(self, slot: str, blocks: Sequence[Code]) -> None:
        """Send each code block as a file. If one is refused, a message in its place says why."""
        progress = self.claim.progress
        for name, text in code_files.named(blocks).items():
            if (file_slot := f"{slot}/{name}") in progress.uploaded or self.cancellation.stopped:
                continue
            try:
                await self._upload(file_slot, name, text)
            except Refusal as refusal:
                await self._reply(file_slot).finish(Card(note=words.NO_CODE_FILE(reason=refusal)))
                del self._open[file_slot]
                return
            async with self.store.writing() as tx:  # so that another try does not upload it again
                await tx.save_progress()

    async def _upload(self, slot: str, name: str, text: str) -> None:
        with TemporaryDirectory(prefix="longthread-") as folder:
            path = Path(folder, name)
            await asyncio.to_thread(path.write_bytes, text.encode(errors="replace"))
            self.cancellation.check_lease()
            self.claim.progress.uploaded[slot] = await self.platform.upload(
                self.claim.conversation.place, path
            )

    def _after_posted(self, slot: str, note: str, most: int) -> Shortening:
        """End a card after the messages that people see already, or else after its first."""
        return Shortening(min(len(self.claim.progress.posted.get(slot, ())) or 1, most), note)

    def _show_held(self) -> None:
        for slot, card in list(self._held.items()):
            self.show(slot, card, below_main=True)

    def _reply(self, slot: str) -> Reply:
        if slot not in self._open:
            claim = self.claim
            sent = _SentMessages(self.store, claim, self.cancellation, slot, self._show_held)
            self._open[slot] = self.platform.reply(claim.conversation.place, sender_of(claim.task), sent)
        return self._open[slot]


@dataclass(frozen=True)
class _SentMessages:
    store: JobStore
    claim: Claim
    cancellation: Cancellation
    slot: str
    on_posted: Callable[[], None]

    @property
    def key(self) -> str:
        return self.claim.key_of(self.slot)

    @property
    def resumed(self) -> bool:
        return self.claim.resumed

    @property
    def message_ids(self) -> Sequence[str]:
        return self.claim.progress.posted.get(self.slot, ())

    @property
    def stopped(self) -> bool:
        return self.cancellation.stopped

    async def save(self, message_ids: Sequence[str]) -> None:
        progress = self.claim.progress
        progress.posted[self.slot] = list(message_ids)
        self.on_posted()
        async with self.store.writing() as tx:
            await tx.db.inbox.save_posted(self.claim.id, progress.posted)
            if message_ids and (card := progress.staged.get(self.slot)) and card.buttons:
                await tx.db.button_sets.shown_in(self.key, message_ids[-1])

    def check(self) -> None:
        self.cancellation.check_lease()
