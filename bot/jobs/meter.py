"""Getting each of a job's model calls into the ledger once, whatever becomes of the job."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import field, replace

from bot import metrics
from bot.context.context import Context
from bot.domain.erasure import ERASED, byline
from bot.domain.events import THE_BOT, Person
from bot.domain.llm import Try
from bot.domain.settings import Prices, Settings
from bot.domain.tasks import NOBODY
from bot.domain.usage import NOTHING, Call, Purpose, Spend
from bot.jobs.bills import Bill
from bot.jobs.injector import injectable
from bot.jobs.store import JobStore
from bot.ports.store import Records


@injectable
class Meter:
    """A call is stored as open before it is sent. If its worker dies, the next one records it from there."""

    settings: Settings
    store: JobStore
    asker: Person
    spent: Spend = field(default=NOTHING, init=False)  # by this job, as far as it is recorded
    _bills: list[Bill] = field(default_factory=list, init=False)
    _ahead: Bill | None = field(default=None, init=False)
    _is_asker_erased: bool = field(default=False, init=False)

    def begin(self, context: Context, purpose: Purpose) -> Bill:
        """The bill for a call that is about to be made. It is stored already if `expect_answer` was right."""
        bill, self._ahead = self._ahead, None
        if bill and (bill.purpose, bill.model) != (purpose, context.model.title):
            bill.close()
            bill = None
        bill = bill or self._new(purpose, context.model.title, context.model.prices)
        bill.input, bill.ratio = context.size, context.token_limits.ratio
        return bill

    async def expect_answer(self, db: Records, context: Context) -> None:
        """Open the answer's call in the transaction that stores its question, which spares it its own."""
        if not self.settings.limits.budgets and context.size <= context.compact_at:
            self._ahead = self.begin(context, "answer")
            await self.open(db, self._ahead)

    async def open(self, db: Records, bill: Bill, reserved: Spend = NOTHING) -> None:
        await self.record(db)
        await db.open_calls.add(bill.key, self.store.claim, bill.so_far(), reserved)
        bill.is_stored = True

    @asynccontextmanager
    async def embedding(self, *, in_bulk: bool = False) -> AsyncIterator[list[Try]]:
        """The tries of the block's embeddings. A question's few tokens are not worth a transaction."""
        recall = self.settings.recall
        if recall.embedding_model is None:
            yield []
            return
        bill = self._new("embedding", recall.embedding_model, Prices(input=recall.embedding_price, output=0))
        if in_bulk:
            async with self.store.writing(durable=False) as tx:
                await self.open(tx.db, bill)
        try:
            yield bill.tries
        finally:
            bill.close()

    def under_way(self) -> dict[str, Call]:
        """What each open call has used by now, by its key."""
        return {bill.key: bill.so_far() for bill in self._bills if bill.is_stored and bill.tries}

    async def record(self, db: Records) -> None:
        """Record the calls that have ended, which also frees what was reserved for them."""
        for bill in self._bills:
            if bill.calls is not None and not bill.is_recorded:
                await self._record(db, bill)

    async def settle(self, db: Records, *, after_failure: bool = False) -> None:
        """Record all that is left, as the worker leaves the job. This needs no lease."""
        if after_failure and self._bills:  # which may be the asker's erasure
            claim, place = self.store.claim, self.store.conversation.place
            asked = byline(place.platform, "", self.asker.id, claim.sent_at)
            self._is_asker_erased = bool(await db.origins.deleted([asked]))
        for bill in self._bills:
            # After a failure, the transaction that recorded a call may have been rolled back.
            if not bill.is_recorded or (after_failure and bill.is_stored):
                await self._record(db, bill)

    async def record_abandoned(self) -> None:
        """Record the calls that were under way when the lane's last worker died."""
        async with self.store.writing() as tx:
            for call in await tx.db.open_calls.take_all(self.store.claim.lease):
                if call.usage.input:
                    await self._add(tx.db, call)

    def _new(self, purpose: Purpose, model: str, prices: Prices | None) -> Bill:
        self._bills.append(Bill(purpose, model, prices, THE_BOT if self.asker == NOBODY else self.asker))
        return self._bills[-1]

    async def _record(self, db: Records, bill: Bill) -> None:
        calls = bill.close()
        if not bill.is_stored or await db.open_calls.take(bill.key):
            for call in calls:
                await self._add(db, replace(call, person=ERASED) if self._is_asker_erased else call)
        bill.is_recorded = True

    async def _add(self, db: Records, call: Call) -> None:
        await db.ledger.record(self.store.conversation, call)
        usage = call.usage
        self.spent += Spend(usage.input + usage.output, call.cost)
        for kind in ("input", "cached", "cache_write", "output"):
            metrics.TOKENS.labels(call.model, kind).inc(getattr(usage, kind) or 0)
        metrics.COST.labels(call.model).inc(call.cost)
