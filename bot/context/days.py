"""Telling the model the date without spoiling its cache.

A new date in the system message would make a long request miss the cache after every midnight. So there it
stays as it was when the context began, and a note stands before the first message of each later day.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from bot.domain.conversation import Checkpoint, Entry, Kind
from bot.domain.usage import day_of

DAY_NOTE_TOKENS = 20
_KEPT_FROM = 4000  # tokens of history; less is cheap to send again


@dataclass(frozen=True)
class Days:
    first: str  # for the system message
    starting_at: dict[int, str]  # later ones, by the seq of their first message
    unannounced: str = ""  # today, if no message of today is there to announce it

    @property
    def tokens(self) -> int:
        return DAY_NOTE_TOKENS * (len(self.starting_at) + bool(self.unannounced))


def days_of(today: str, checkpoint: Checkpoint | None, entries: Sequence[Entry], history: int) -> Days:
    began = checkpoint or next((entry for entry in entries if entry.kind is Kind.ASSISTANT), None)
    if not began or history < _KEPT_FROM or (first := day_of(began.at)) >= today:
        return Days(today, {})
    latest, starting_at = first, {}
    for entry in entries:
        if entry.is_said and latest < (day := day_of(entry.at)) <= today:
            latest = starting_at[entry.seq] = day
    return Days(first, starting_at, today if latest < today else "")
