"""Budgets: how much of each is spent, and when it starts afresh."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta

from bot.domain.cards import Card
from bot.domain.events import Person
from bot.domain.settings import Budget, Settings
from bot.domain.usage import Spend, UsageFilter, day_of
from bot.jobs.injector import injectable
from bot.jobs.store import JobStore, Transaction
from bot.ports.store import Records
from bot.rules.policy import Policy
from bot.wording import usage as words
from bot.wording.formatting import money

_WARN_FROM = 0.8


@dataclass(frozen=True)
class BudgetStatus:
    budget: Budget
    usage_filter: UsageFilter
    used: Spend
    held: Spend  # for the calls under way
    resets: date
    currency: str

    def measure(self, spend: Spend) -> float:
        return spend.tokens if self.budget.tokens else spend.cost

    @property
    def spent(self) -> float:
        return self.measure(self.used)

    @property
    def reserved(self) -> float:
        return self.measure(self.held)

    @property
    def is_spent(self) -> bool:
        return self.spent >= self.limit

    @property
    def limit(self) -> float:
        return self.budget.tokens or self.budget.money or 0

    @property
    def name(self) -> str:
        return words.BUDGETS[self.budget.per, self.budget.period]()

    @property
    def state(self) -> str:
        if self.budget.tokens:
            return words.TOKENS_SPENT(spent=int(self.spent), limit=self.budget.tokens, resets=self.resets)
        spent, limit = money(self.spent, self.currency), money(self.limit, self.currency)
        return words.MONEY_SPENT(spent=spent, limit=limit, resets=self.resets)


def refusal_for(spent: Sequence[BudgetStatus]) -> str | None:
    """Name the spent budget that resets last."""
    longest = max(spent, key=lambda status: status.resets, default=None)
    return words.BUDGET_SPENT(budget=longest.name, state=longest.state) if longest else None


def period_of(budget: Budget, today: date) -> tuple[date, date]:
    """Its first day, and the first day of the next."""
    if budget.period == "day":
        return today, today + timedelta(days=1)
    first = today.replace(day=1)
    return first, (first + timedelta(days=31)).replace(day=1)


@injectable
class Budgets:
    """The budgets that bind the job's asker, in the job's channel."""

    settings: Settings
    store: JobStore
    asker: Person
    policy: Policy

    async def statuses(self, db: Records) -> list[BudgetStatus]:
        limits, found = self.settings.limits, []
        for budget in limits.budgets:
            since, resets = period_of(budget, date.fromisoformat(day_of(time.time())))
            usage_filter = UsageFilter(
                person_id=self.asker.id if budget.per == "person" else None,
                channel=self.store.conversation.place.channel if budget.per == "channel" else None,
                since=since.isoformat(),
            )
            # In this order, a call that is recorded in between counts twice, and never not at all.
            held, abandoned = await db.open_calls.sums(usage_filter)
            totals = await db.ledger.total(usage_filter)
            used = Spend(totals.input + totals.output, totals.cost) + abandoned
            found.append(BudgetStatus(budget, usage_filter, used, held, resets, limits.currency))
        return found

    async def refusal(self) -> str | None:
        """What to tell the asker, if one of the budgets is spent, or the rules leave them no model."""
        if self.policy.refusal:
            return self.policy.refusal
        if not self.settings.limits.budgets:
            return None
        async with self.store.reading() as db:
            return refusal_for([status for status in await self.statuses(db) if status.is_spent])

    async def stage_warnings(self, tx: Transaction) -> None:
        """Warn of each budget that is nearly or wholly spent, once in its period."""
        for number, status in enumerate(await self.statuses(tx.db)):
            budget, usage_filter = status.budget, status.usage_filter
            whose = usage_filter.person_id or usage_filter.channel
            key = f"budget {budget.per} {budget.period} {status.limit} {whose}"
            if status.spent >= status.limit * _WARN_FROM and await tx.db.key_values.put(
                key, str(usage_filter.since)
            ):
                sentence = words.BUDGET_SPENT if status.is_spent else words.BUDGET_WARNING
                warning = sentence(budget=status.name, state=status.state)
                await tx.stage(f"budget {number}", Card(text=warning))
