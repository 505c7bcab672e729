"""!usage: show what this conversation has spent, and the budgets that apply."""

from bot.commands.registry import command
from bot.domain.cards import Card, Row
from bot.domain.settings import Settings
from bot.domain.tasks import Lane
from bot.domain.usage import Totals, UsageFilter
from bot.jobs.budgets import Budgets
from bot.jobs.store import JobStore
from bot.wording import usage as words
from bot.wording.formatting import bill


@command("usage", Lane.QUICK, words.USAGE_HELP)
async def usage(settings: Settings, store: JobStore, budgets: Budgets) -> Card:
    currency = settings.limits.currency
    async with store.reading() as db:
        models = await db.ledger.by("model", UsageFilter(store.conversation.id))
        statuses = await budgets.statuses(db)
    total = Totals.sum(group.totals for group in models)
    rows = [Row(group.name, bill(group.totals, currency)) for group in models]
    rows += [Row(words.TOTAL(), bill(total, currency))] if len(models) > 1 else []
    rows += [Row(status.name, status.state) for status in statuses]
    return Card(
        title=words.USAGE(),
        text="" if models else words.NO_CALLS(),
        rows=tuple(rows),
        footer=words.COST_IS_ESTIMATED() if total.cost else "",
    )
