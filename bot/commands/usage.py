"""What has been spent: in this conversation and, for admins, everywhere."""

import time

from bot.commands.parsing import plain
from bot.commands.registry import command
from bot.domain.cards import Card, Row
from bot.domain.errors import Refusal
from bot.domain.tasks import Lane
from bot.domain.usage import GROUPINGS, Scope, Totals, day_of
from bot.jobs import budgets
from bot.jobs.job import Job
from bot.wording import usage as words
from bot.wording.formatting import bill

_LINES_IN_ONE_GROUPING = 31
_LINES_IN_EACH_OF_ALL = 5


@command("usage", Lane.QUICK, words.USAGE_HELP)
async def usage(job: Job, _: str) -> Card:
    currency = job.settings.limits.currency
    async with job.reading() as db:
        models = await db.ledger.by("model", Scope(job.conversation.id))
        standings = await budgets.standings(job, db)
    total = Totals.sum(group.totals for group in models)
    rows = [Row(group.name, bill(group.totals, currency)) for group in models]
    rows += [Row(words.TOTAL(), bill(total, currency))] if len(models) > 1 else []
    rows += [Row(standing.name, standing.state) for standing in standings]
    return Card(
        title=words.USAGE(),
        text="" if models else words.NO_CALLS(),
        rows=tuple(rows),
        footer=words.COST_IS_ESTIMATED() if total.cost else "",
    )


@command("report", Lane.CHORE, words.REPORT_HELP, takes=f"[{'|'.join(GROUPINGS)}]", admin=True)
async def report(job: Job, argument: str) -> Card:
    wanted = [grouping for grouping in GROUPINGS if plain(argument).removeprefix("by ") in ("", grouping)]
    if not wanted:
        raise Refusal(words.REPORT_BY(groupings=", ".join(GROUPINGS)))
    currency, month = job.settings.limits.currency, Scope(since=f"{day_of(time.time())[:7]}-01")
    most = _LINES_IN_ONE_GROUPING if len(wanted) == 1 else _LINES_IN_EACH_OF_ALL
    rows = []
    async with job.reading() as db:
        total = await db.ledger.total(month)
        for grouping in wanted:
            groups = await db.ledger.by(grouping, month)
            if grouping != "day":
                groups.sort(key=lambda group: (group.totals.cost, group.totals.input + group.totals.output))
            label = words.GROUPINGS[grouping]()
            rows += [
                Row(f"{label} · {group.name}", bill(group.totals, currency)) for group in groups[::-1][:most]
            ]
    return Card(
        title=words.REPORT(since=month.since),
        text=bill(total, currency),
        rows=tuple(rows),
        footer=words.FULL_REPORT(),
    )
