"""The work that waits in the inbox, and how far it has got."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from itertools import takewhile
from typing import Annotated, Literal

from pydantic import Field

from bot.domain.cards import Card, Shortening
from bot.domain.conversation import Conversation, Entry, Kind
from bot.domain.events import Message, MessageChange, Person

MAIN = "main"  # the slot of the reply that a job is for; notices and questions have slots of their own
ATTEMPTS = 5  # at one job, before it is set aside


class Lane(StrEnum):
    """One of a conversation's job queues. Within a lane jobs run in order; lanes run side by side."""

    TURN = "turn"  # all that changes the history. It also waits for earlier quick jobs.
    QUICK = "quick"
    CHORE = "chore"  # slow commands that leave the history alone
    DRAFT = "draft"
    INDEX = "index"


@dataclass(frozen=True)
class Command:
    name: str
    argument: str
    sender: Person
    source: str = ""  # the chat message that it was typed in
    card_state: dict[str, int | None] | None = None  # from a button: the conversation, as its card knew it
    question: str | None = None  # for !yes and !no: the key of the latest question when they arrived
    kind: Literal["command"] = "command"

    def entry(self, kind: Kind, text: str) -> Entry:
        """What this command adds to the history, still to be counted."""
        sender = self.sender
        return Entry(
            kind, text, 0, time.time(), speaker=sender.name, speaker_id=sender.id, source=self.source
        )


@dataclass(frozen=True)
class HandlePress:
    """The job of handling a press, once its card has been found."""

    offer: str  # the key of the card's `ButtonSet`
    icon: str
    sender: Person
    kind: Literal["choice"] = "choice"


@dataclass(frozen=True)
class Notice:
    text: str
    sender: Person
    kind: Literal["notice"] = "notice"


@dataclass(frozen=True)
class DraftSummary:
    revision: int | None  # None after summaries were dropped: the job then finds out whether one is needed
    sender: Person  # whose turn made it necessary
    kind: Literal["draft"] = "draft"


@dataclass(frozen=True)
class IdleSummary:
    revision: int
    asked: int  # the question whose answer the silence followed
    worth_until: float
    sender: Person  # who asked it
    kind: Literal["idle"] = "idle"


@dataclass(frozen=True)
class RunSchedule:
    schedule_id: int
    sender: Person  # its owner
    kind: Literal["schedule"] = "schedule"


@dataclass(frozen=True)
class UpdateIndex:
    kind: Literal["index"] = "index"


Task = (
    Message
    | MessageChange
    | Command
    | HandlePress
    | Notice
    | DraftSummary
    | IdleSummary
    | RunSchedule
    | UpdateIndex
)

NOBODY = Person(id="", name="")


def sender_of(task: Task) -> Person:
    return NOBODY if isinstance(task, MessageChange | UpdateIndex) else task.sender


@dataclass
class TurnState:
    """What a job has done so far."""

    # An answer:
    model: str | None = None  # the one that began it; None until the question is in the history
    asked: int = 0  # the question's first entry
    question: str = ""
    source: str = ""  # the chat message that it answers
    replaces: list[int] = field(default_factory=list)  # the entries of the answer that !retry is to replace
    notes: list[str] = field(default_factory=list)  # on what the model did not get, to go under the answer
    stands_in_for: str = ""  # the model that is down, if `model` is its fallback
    answers: list[int] = field(default_factory=list)  # the model's entries without tool calls
    calling: list[int] = field(default_factory=list)  # and those with
    # Its tool calls, each under a key of its own:
    steps: int = 0
    last_calls: int = 0  # the latest entry that makes any
    lead: str = ""  # what the model said before the first
    calls: dict[str, tuple[str, str, str]] = field(default_factory=dict)  # state, tool and arguments
    begun: list[str] = field(default_factory=list)  # the calls that may have had their effect
    finished: dict[str, int] = field(default_factory=dict)  # the seq of each result, and of sub-agents' calls
    approvals: dict[str, tuple[float, str]] = field(default_factory=dict)  # the open ones: deadline, title
    # A command that works in parts:
    parts_done: int = 0

    def question_in(self, entries: Sequence[Entry]) -> list[Entry]:
        """The message that is being answered, with its files, unless it has been compacted."""
        since = [entry for entry in entries if entry.seq >= self.asked]
        if not since or since[0].seq != self.asked:
            return []
        own = list(takewhile(lambda entry: entry.speaker_id == since[0].speaker_id, since))
        # Before a !retry, the asker may have written more, or edited an older message.
        last = max((entry.seq for entry in own if entry.source == self.source), default=self.asked)
        return list(takewhile(lambda entry: entry.seq <= last or entry.kind is not Kind.USER, own))

    @property
    def is_ingested(self) -> bool:
        """Whether the question is stored, so that only its answer is left to give."""
        return self.model is not None


@dataclass
class Progress:
    """How far a job has got. It is stored with every effect, so that another try repeats none."""

    turn: Annotated[TurnState, Field(alias="marks")] = field(default_factory=TurnState)
    staged: dict[str, Card] = field(default_factory=dict)  # final cards still to be sent, by slot
    posted: dict[str, list[str]] = field(default_factory=dict)  # the chat messages of each slot
    shortened: dict[str, Shortening] = field(default_factory=dict)  # staged cards not to be shown in full
    uploaded: dict[str, str] = field(default_factory=dict)  # the ids of files, by "slot" or "slot/name"
    unfinished: set[str] = field(default_factory=set)  # slots of steps that another try may not repeat
    concluded: bool = False  # only the staged cards are left

    def files_of(self, slot: str) -> list[str]:
        """The ids of the files that hold this slot's card, or its code."""
        return [file for key, file in self.uploaded.items() if key.partition("/")[0] == slot]

    @property
    def is_stoppable(self) -> bool:
        """Whether there is more to do than send a few messages."""
        posting = (card for slot, card in self.staged.items() if slot not in self.shortened)
        return not self.concluded or any(card.is_long for card in posting)


@dataclass
class OpenJob:
    """An unfinished job as it is stored, whether or not a worker has it."""

    id: int
    key: str
    task: Task
    progress: Progress
    stopped: bool


@dataclass(frozen=True)
class Lease:
    """One worker's right to a conversation's lane. A later holder has a higher epoch."""

    conversation_id: int
    lane: Lane
    epoch: int


@dataclass(frozen=True)
class Claim:
    """A job, with the lease that lets one worker do it."""

    id: int
    key: str
    lease: Lease
    conversation: Conversation
    task: Task
    progress: Progress
    attempt: int
    resumed: bool  # someone has worked on it before
    stopped: bool
    sent_at: float
    metered: bool  # it has been counted toward its sender's rate

    def key_of(self, slot: str) -> str:
        """Names one of the job's replies, and its buttons, the same on every try."""
        return f"{self.key} {slot}"
