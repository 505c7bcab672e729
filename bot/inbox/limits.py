"""The limits on how fast one person may ask, and on how much may wait."""

from bot.domain.settings import Limits
from bot.ports.store import Backlog
from bot.wording import turns as words


def over_limit(limits: Limits, backlog: Backlog) -> str | None:
    if 0 < limits.requests_per_minute <= backlog.last_minute:
        return words.TOO_FAST(limit=limits.requests_per_minute)
    if backlog.of_conversation >= limits.queue_per_conversation:
        return words.THREAD_QUEUE_FULL(limit=limits.queue_per_conversation)
    if backlog.of_person >= limits.queue_per_person:
        return words.PERSON_QUEUE_FULL(limit=limits.queue_per_person)
    return None
