"""!fork: carry on from here in a new thread.

The fork is made whole before its first message is posted, so that no reply finds half a history.
"""

import time

from bot.commands.compact import checked_focus
from bot.commands.registry import command
from bot.compaction.summary import Summariser
from bot.context.context import Context
from bot.domain.cards import Card, Row
from bot.domain.conversation import Checkpoint, Conversation
from bot.domain.errors import Refusal, SummaryError, Undeliverable
from bot.domain.events import Place
from bot.domain.tasks import MAIN, Command, Lane, TurnState, UpdateIndex
from bot.jobs.cancellation import Cancellation
from bot.jobs.context_loader import ContextLoader
from bot.jobs.injector import injectable
from bot.jobs.replies import Replies
from bot.jobs.store import JobStore, Transaction
from bot.ports.platform import Platform
from bot.wording import forks as words


@injectable
class Forker:
    store: JobStore
    state: TurnState
    place: Place
    platform: Platform
    contexts: ContextLoader
    summariser: Summariser
    replies: Replies
    cancellation: Cancellation

    async def copy(self, given: Command) -> None:
        """Make the fork, which has no thread yet. Another try goes on where this one ends."""
        focus, context = checked_focus(given.argument), await self.contexts.load()
        has_history = bool(context.entries or context.checkpoint)
        if not (has_history or context.pins):
            raise Refusal(words.NOTHING_TO_FORK())
        summary = await self._summary(context, focus) if focus and has_history else None
        while not self.state.parts_done:
            self.cancellation.check_stop()
            async with self.store.writing() as tx:
                fork = await tx.db.forks.copy_some(tx.conversation, await self._fork(tx))
                if fork.last_seq == fork.inherited:
                    fork = await tx.db.forks.copy_summaries(tx.conversation, fork)
                    await tx.db.conversations.change(fork.id, speaker_id=given.sender.id)
                    if summary:
                        await self._start_from(tx, fork, summary, given)
                    self.state.parts_done = 1
                    await tx.save_progress()

    async def announce(self, given: Command) -> None:
        """Post the fork's first message, and give the fork its thread."""
        rows = [Row(words.FOCUS(), given.argument)] if given.argument else []
        rows.append(Row(words.PARENT(), link=self.platform.link(self.place, given.source)))
        card = Card(text=words.ROOT(name=given.sender.name), rows=tuple(rows))
        while True:
            try:
                root = await self.replies.post_at_top(f"fork {self.state.parts_done}", card)
            except Undeliverable:
                raise Refusal(words.NOT_FORKED(reason=words.NOT_POSTED())) from None
            async with self.store.writing() as tx:
                if fork := await tx.db.forks.place(await self._fork(tx), root):
                    if fork.checkpoint_id:
                        key = f"index fork {fork.id}"
                        await tx.db.inbox.add(fork.id, key, Lane.INDEX, UpdateIndex(), at=time.time())
                    link = Row(words.THE_FORK(), link=self.platform.link(fork.place, root))
                    return await tx.conclude(Card(text=words.FORKED(), rows=(link,)))
                # After a crash, someone has begun a conversation under that message.
                self.state.parts_done += 1
                await tx.save_progress()

    async def _fork(self, tx: Transaction) -> Conversation:
        return await tx.db.forks.begin(tx.conversation, self.store.claim.key)

    async def _summary(self, context: Context, focus: str) -> Checkpoint:
        def show(done: float) -> None:
            self.replies.show(MAIN, Card(text=words.SUMMARISING(done=done)))

        upto = context.entries[-1].seq if context.entries else context.upto
        try:
            return await self.summariser.summarise(
                context, upto, focus=focus, on_progress=show, keep_drafts=False, must_shrink=False
            )
        except SummaryError as error:
            raise Refusal(words.NOT_FORKED(reason=error)) from None

    async def _start_from(
        self, tx: Transaction, fork: Conversation, summary: Checkpoint, given: Command
    ) -> None:
        await tx.trace_focus(fork.id, given, summary.upto)
        checkpoint_id = await tx.db.checkpoints.add(fork, summary)
        await tx.db.conversations.revise(
            fork.id, checkpoint_id=checkpoint_id, compaction_held=False, recalled_tokens=0, recalled_items=0
        )


@command("fork", Lane.TURN, words.FORK_HELP, takes="[FOCUS]", spends=True, free_alone=True)
async def fork(given: Command, state: TurnState, forker: Forker) -> None:
    if not state.parts_done:
        await forker.copy(given)
    await forker.announce(given)
