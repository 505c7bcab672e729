"""!report: show an admin what has been spent this month, everywhere."""

import time

from bot.commands.registry import command
from bot.domain.cards import Card, Row
from bot.domain.errors import Refusal
from bot.domain.settings import Settings
from bot.domain.tasks import Lane
from bot.domain.text import plain
from bot.domain.usage import GROUPINGS, UsageFilter, day_of
from bot.jobs.store import JobStore
from bot.wording import usage as words
from bot.wording.formatting import bill

_LINES_IN_ONE_GROUPING = 31
_LINES_IN_EACH_OF_ALL = 5


@command("report", Lane.CHORE, words.REPORT_HELP, takes=f"[{'|'.join(GROUPINGS)}]", admin=True)
async def report(argument: str, settings: Settings, store: JobStore) -> Card:
    wanted = [grouping for grouping in GROUPINGS if plain(argument).removeprefix("by ") in ("", grouping)]
    if not wanted:
        raise Refusal(words.REPORT_BY(groupings=", ".join(GROUPINGS)))
    currency, month = settings.limits.currency, UsageFilter(since=f"{day_of(time.time())[:7]}-01")
    most = _LINES_IN_ONE_GROUPING if len(wanted) == 1 else _LINES_IN_EACH_OF_ALL
    rows = []
    async with store.reading() as db:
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
