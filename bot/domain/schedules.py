"""A schedule: text that is asked in a conversation at a later time, once or again and again."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Schedule:
    conversation_id: int
    source: str  # the id of the message that made it
    origin: str  # that message's key. Its deletion ends the schedule.
    author_id: str
    author: str
    at: float  # when it was made
    timing: str  # its WHEN, as typed
    cron: str | None  # a cron line or an interval (bot/schedules/repeats.py); None if it runs once
    next_at: float
    text: str
    id: int = 0
