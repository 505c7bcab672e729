"""Reserving a call's cost before it is made, so that calls made at once cannot together overrun a budget."""

import asyncio
import math
import random
from dataclasses import field

from bot.context.context import Context
from bot.domain.conversation import Kind
from bot.domain.errors import BudgetSpent
from bot.domain.settings import Settings
from bot.domain.usage import NOTHING, Spend, cost_of, uncached
from bot.jobs.bills import Bill
from bot.jobs.budgets import Budgets, refusal_for
from bot.jobs.cancellation import Cancellation
from bot.jobs.injector import injectable
from bot.jobs.meter import Meter
from bot.jobs.store import JobStore
from bot.ports.store import Records

_MARGIN = 1.25  # on our count of the input, which may be below the provider's
_FIRST_PAUSE, _LONGEST_PAUSE = 0.05, 1.0  # seconds


@injectable
class Reservations:
    """A call may start while what is spent and what is reserved are together below every limit.

    So only the last call to start can pass a budget. Its job alone may go on, to finish its summary and to
    answer. A reservation lasts for one call and no job waits while it holds one, so none waits for ever.
    """

    settings: Settings
    store: JobStore
    budgets: Budgets
    meter: Meter
    cancellation: Cancellation
    _spent_before: Spend = field(default=NOTHING, init=False)  # by the job, at its last call within budget

    async def admit(self, bill: Bill, context: Context) -> bool:
        """Store the call as open, once there is room. False if it is only to finish. Raises BudgetSpent."""
        if not self.settings.limits.budgets:
            if not bill.is_stored:
                async with self.store.writing(durable=False) as tx:
                    await self.meter.open(tx.db, bill)
            return True
        pause = _FIRST_PAUSE
        while (is_within := await self._reserve(bill, context)) is None:
            while True:  # waiting only reads, so that it holds up no other job's writes
                async with self.cancellation.stoppable():
                    await asyncio.sleep(pause * random.uniform(0.5, 1))
                pause = min(pause * 2, _LONGEST_PAUSE)
                async with self.store.reading() as db:
                    if await self._verdict(db, bill, context) is not None:
                        break
        return is_within

    async def _reserve(self, bill: Bill, context: Context) -> bool | None:
        async with self.store.writing(durable=False) as tx:
            await tx.db.open_calls.lock()
            if (is_within := await self._verdict(tx.db, bill, context)) is not None:
                await self.meter.open(tx.db, bill, self._most(context))
            if is_within:
                self._spent_before = self.meter.spent
        return is_within

    async def _verdict(self, db: Records, bill: Bill, context: Context) -> bool | None:
        """Whether all budgets have room, or else None if the call must wait."""
        statuses = await self.budgets.statuses(db)
        if not any(status.is_spent for status in statuses):
            return all(status.spent + status.reserved < status.limit for status in statuses) or None
        own = self.meter.spent - self._spent_before if _only_finishes(bill, context) else NOTHING
        # A budget that was spent without this job's latest calls was passed by someone else.
        if refusal := refusal_for([s for s in statuses if s.spent - s.measure(own) >= s.limit]):
            raise BudgetSpent(refusal)
        return False if all(s.spent - s.measure(own) + s.reserved < s.limit for s in statuses) else None

    def _most(self, context: Context) -> Spend:
        """What the call may cost, with no cache hit and an answer that takes all the room kept for it."""
        model = context.model
        room = min(self.settings.compaction.reserve_tokens, model.context_window // 2)
        usage = uncached(math.ceil(context.size * _MARGIN), model.max_output_tokens or room)
        return Spend(usage.input + usage.output, cost_of(usage, model.prices))


def _only_finishes(bill: Bill, context: Context) -> bool:
    """Whether the turn is near its end. A summary that is amid the copies of a !catchup has far to go."""
    is_amid_copies = any(entry.kind is Kind.COPY for entry in context.entries[-1:])
    return not (bill.purpose == "subagent" or (bill.purpose == "summary" and is_amid_copies))
