"""The job that brings recall's index up to date."""

from bot.domain.settings import Settings
from bot.elsewhere.memory import ChannelMemory
from bot.jobs.budgets import Budgets
from bot.jobs.injector import injectable
from bot.jobs.meter import Meter
from bot.jobs.store import JobStore
from bot.ports.search import Recaller


@injectable
class Indexer:
    settings: Settings
    store: JobStore
    budgets: Budgets
    meter: Meter
    recaller: Recaller
    memory: ChannelMemory

    async def update(self) -> None:
        """Under a spent budget, the thread's own is left to the next update, or to the next question."""
        if not await self.budgets.refusal():
            async with self.meter.embedding(in_bulk=True) as tries:
                await self.recaller.prepare(self.store.conversation, tries, self._not_to_embed)
        await self.memory.prepare()

    async def _not_to_embed(self) -> frozenset[int]:
        if not self.store.restrictions.may_apply:
            return frozenset()
        async with self.store.reading() as db:
            restrictions = await self.store.load_restrictions(db)
        return restrictions.withheld_from(self.settings.recall.embedding_model)
