"""`longthread cleanup`: delete idle conversations now, or count them."""

import time

from bot.domain.settings import Settings
from bot.rules.retention import clean_up, cutoffs_at, trim_audit_log
from bot.rules.rulebook import Rulebook
from longthread.ids import operator
from storage.db.database import Database
from storage.store import SqlStore


async def clean(database: Database, settings: Settings, days: float, *, dry_run: bool) -> str:
    """Returns a sentence that says what was done."""
    store = SqlStore(database)
    if not dry_run:
        await trim_audit_log(store, settings.cleanup.audit_days)
    cutoffs = await cutoffs_at(time.time(), days, Rulebook(settings, store))
    if cutoffs.keep_everything:
        return "Deleted 0 conversations: idle days of 0 keep everything."
    if dry_run:
        count = await store.count_idle(cutoffs.general, cutoffs.by_channel)
    else:
        count = await clean_up(store, cutoffs, operator())
    spans = [f"{days:g} days"] * bool(days) + ["their channel's idle_days"] * bool(cutoffs.by_channel)
    what = f"{count} conversation{'' if count == 1 else 's'} idle for {' or '.join(spans)}"
    return f"{'Would delete' if dry_run else 'Deleted'} {what}."
