"""The audit log: who did what, where and when. It never holds what anyone wrote."""

import time
from dataclasses import dataclass, field
from typing import Literal, get_args

from bot.domain.events import Person, Place

Action = Literal[
    "approval", "refusal", "tool_call", "model_switch", "export", "note", "schedule", "cleanup", "erasure"
]
ACTIONS: tuple[Action, ...] = get_args(Action)
NOWHERE = Place("", "")


@dataclass(frozen=True)
class AuditEvent:
    action: Action
    person: Person
    place: Place = NOWHERE
    subject: str = ""  # a tool, a model, or the id of the message that made a note or a schedule
    outcome: str = ""
    at: float = field(default_factory=time.time)


@dataclass(frozen=True)
class AuditFilter:
    since: float | None = None
    before: float | None = None
    person: str | None = None  # an id or a name
    channel: str | None = None
    actions: tuple[str, ...] = ()
