"""Applying the rule of who may read once more, since people come and go after a copy is made."""

import asyncio
import time

from bot.commands.registry import REGISTRY
from bot.deletion.eraser import erase_copies
from bot.domain.errors import LeaseLost
from bot.domain.events import Message, Person
from bot.domain.settings import Settings
from bot.domain.tasks import Claim, Command, Lane, Notice
from bot.elsewhere.reader import ChannelReader
from bot.jobs.injector import injectable
from bot.ports.store import Store
from bot.turns.reply_policy import wants_answer
from bot.wording import elsewhere as words


@injectable
class CopyChecker:
    settings: Settings
    database: Store
    claim: Claim
    asker: Person
    reader: ChannelReader

    async def check(self) -> None:
        """Erase the copies that may no longer be shown here. As after a deletion, the job starts again."""
        conversation = self.claim.conversation
        if conversation.place.direct or not (conversation.copied_from and self._may_show_copies()):
            return
        sources = conversation.copied_from
        usable = await asyncio.gather(*(self.reader.is_usable(*source) for source in sources.items()))
        if not (barred := [channel for channel, is_ok in zip(sources, usable, strict=True) if not is_ok]):
            return
        async with self.database.writing() as db:
            if erased := await erase_copies(db, conversation.id, barred):
                key, notice = self.claim.key_of("copies erased"), Notice(words.COPIES_ERASED(), self.asker)
                await db.inbox.add(conversation.id, key, Lane.QUICK, notice, at=time.time())
        if erased:
            await self.database.purge_journal()
            raise LeaseLost

    def _may_show_copies(self) -> bool:
        task = self.claim.task
        if isinstance(task, Command):
            return REGISTRY[task.name].spends or REGISTRY[task.name].shows_history
        return isinstance(task, Message) and wants_answer(self.settings.reply, task, self.claim.conversation)
