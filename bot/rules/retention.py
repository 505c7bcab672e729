"""What a cleanup deletes."""

import time
from dataclasses import dataclass

from bot.domain.audit import NOWHERE, AuditEvent
from bot.domain.errors import Refusal
from bot.domain.events import THE_BOT, Person, Place
from bot.ports.store import Store
from bot.rules.rulebook import Rulebook
from bot.wording import rules as words

_EVENTS_AT_ONCE = 500


@dataclass(frozen=True)
class Cutoffs:
    """Conversations last active before their time are idle. A time of 0 keeps everything."""

    general: float
    by_channel: dict[str, float]

    @property
    def keep_everything(self) -> bool:
        return not (self.general or any(self.by_channel.values()))


async def cutoffs_at(now: float, idle_days: float, rulebook: Rulebook) -> Cutoffs:
    """`idle_days` is for the channels that have none of their own. Raises Refusal if those are in doubt."""

    def cutoff(days: float) -> float:
        return now - days * 86_400 if days else 0

    try:
        own = await rulebook.idle_days()
    except Refusal as doubt:
        raise Refusal(words.NO_CLEANUP_IN_DOUBT(reason=doubt)) from None
    return Cutoffs(cutoff(idle_days), {channel: cutoff(days) for channel, days in own.items()})


async def clean_up(store: Store, cutoffs: Cutoffs, by: Person, place: Place = NOWHERE) -> int:
    """Delete idle conversations, and return how many. A scheduled run that finds none is not logged."""
    count = await store.clean_idle(cutoffs.general, cutoffs.by_channel)
    if count or by != THE_BOT:
        async with store.writing() as db:
            await db.audit.record(AuditEvent("cleanup", by, place, outcome=f"deleted {count}"))
    return count


async def trim_audit_log(store: Store, days: float) -> None:
    """0 days keep everything."""
    before, deleted = time.time() - days * 86_400, _EVENTS_AT_ONCE
    while days and deleted == _EVENTS_AT_ONCE:
        async with store.writing() as db:
            deleted = await db.audit.delete_some(before, _EVENTS_AT_ONCE)
