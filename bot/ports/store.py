"""What the core needs from storage. Everything here may raise StorageError."""

import asyncio
from collections.abc import Collection, Mapping, Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from typing import Literal, Protocol, Unpack

from bot.domain.audit import AuditEvent
from bot.domain.button_sets import ButtonSet
from bot.domain.conversation import Checkpoint, Conversation, ConversationChanges, Entry, Role
from bot.domain.erasure import Outline, Subject
from bot.domain.events import Person, Place
from bot.domain.llm import Image
from bot.domain.notes import Note
from bot.domain.schedules import Schedule
from bot.domain.tasks import Claim, Lane, Lease, OpenJob, Progress, Task
from bot.domain.usage import Call, Group, Grouping, Spend, Totals, UsageFilter
from bot.ports.platform import KnownThread

Signal = Literal["work", "stop", "press"]  # a job was queued, a job was told to stop, a button was pressed


class Conversations(Protocol):
    async def get(self, conversation_id: int) -> Conversation: ...

    async def touch(self, place: Place) -> Conversation | None:
        """Mark the conversation there as active, and lock it until the transaction ends."""

    async def open(self, place: Place) -> Conversation:
        """Like `touch`, and the bot joins it. A missing one starts with its channel's model and effort."""

    async def change(self, conversation_id: int, **changes: Unpack[ConversationChanges]) -> Conversation: ...

    async def revise(self, conversation_id: int, **changes: Unpack[ConversationChanges]) -> Conversation:
        """Make a change that outdates drafts: they are deleted, and the revision rises."""

    async def holding(self, platform: str, channel: str, message_id: str) -> int | None: ...

    async def threads_of(
        self, platform: str, channel: str, person_id: str, limit: int
    ) -> list[KnownThread]: ...

    async def followed(self, platform: str, since: float, limit: int) -> list[Place]: ...

    async def default_model(self, place: Place) -> str | None:
        """The one that was chosen in the chat for the channel's new threads."""

    async def move_channel(self, platform: str, old: str, new: str) -> None: ...


class Entries(Protocol):
    async def append(self, conversation_id: int, entries: Sequence[Entry], /) -> list[Entry]: ...

    async def context(self, conversation: Conversation, after: int, also: Sequence[int] = ()) -> list[Entry]:
        """The pins, and the entries after `after` or in `also` that a request carries.

        Output that is set aside has no text.
        """

    async def images(self, conversation_id: int, seqs: Sequence[int]) -> dict[int, Image]:
        """These entries' images with their bytes, which no other query loads. Deleted ones are missing."""

    async def at(self, conversation_id: int, seqs: Sequence[int]) -> list[Entry]: ...

    async def from_source(self, conversation_id: int, source: str) -> list[Entry]: ...

    async def results_of(self, conversation_id: int, tool: str, after: int) -> list[Entry]: ...

    async def page(self, conversation_id: int, after: int, limit: int) -> list[Entry]:
        """Whole entries of every kind. May stop early to stay small."""

    async def read(
        self, conversation: Conversation, seq: int, start: int, length: int
    ) -> tuple[str, int] | None:
        """Part of an entry's whole text, and that text's length."""

    async def reindex_from(self, conversation_id: int, floor: int) -> None:
        """Call this when the floor is lowered, so that recall reaches down to it."""

    async def withdraw(self, conversation_id: int, seqs: Sequence[int]) -> None: ...

    async def rewrite(self, conversation_id: int, entries: Sequence[Entry], /) -> None:
        """Replace stored entries, leaving no trace of what they said."""


class Checkpoints(Protocol):
    async def get(self, checkpoint_id: int | None) -> Checkpoint | None: ...

    async def parent_id(self, checkpoint_id: int) -> int | None: ...

    async def surviving(self, conversation_id: int, checkpoint_id: int, after: int, upto: int) -> int | None:
        """That checkpoint or, if a deletion has erased it, the latest before it between these seqs."""

    async def add(self, conversation: Conversation, checkpoint: Checkpoint) -> int: ...

    async def add_draft(self, conversation: Conversation, checkpoint: Checkpoint) -> bool:
        """Store a draft. False, and nothing is stored, if the conversation was revised meanwhile."""

    async def drafts(self, conversation_id: int) -> list[Checkpoint]:
        """The conversation's drafts, the one that covers most first."""

    async def page(self, conversation_id: int, after: int, upto: int) -> list[Checkpoint]: ...

    async def erase(
        self, conversation: Conversation, covering: Sequence[int], seeing: Sequence[int]
    ) -> tuple[int | None, bool]:
        """Delete every summary that covers one of the first entries, or was written after one of the second.

        Returns the live one's nearest surviving ancestor, and whether any was deleted.
        """


class Forks(Protocol):
    """Making a conversation that has its own copy of another's history. Each step is a short one."""

    async def begin(self, parent: Conversation, name: str) -> Conversation:
        """The fork of this name that has no thread yet. A new one has its parent's state, and no entries."""

    async def copy_some(self, parent: Conversation, fork: Conversation) -> Conversation:
        """Copy the next entries. All are there once `last_seq` has reached `inherited`."""

    async def copy_summaries(self, parent: Conversation, fork: Conversation) -> Conversation:
        """Copy the live checkpoint, and those that !restore would go back to."""

    async def place(self, fork: Conversation, thread: str) -> Conversation | None:
        """Give the fork its thread. None if another conversation has it."""


class Notes(Protocol):
    async def of(self, place: Place) -> list[Note]:
        """Those of its channel, oldest first."""

    async def made_by(self, origin: str) -> list[Note]: ...

    async def add(self, conversation: Conversation, note: Note) -> None:
        """Store it for the conversation's channel, unless one has its key."""

    async def rewrite(self, note: Note) -> None: ...

    async def remove(self, note: Note) -> None: ...

    async def move_channel(self, platform: str, old: str, new: str) -> None: ...


class Origins(Protocol):
    """Which chat messages the stored text came from, and which are deleted. Keys are those of `key_of`."""

    async def add(self, conversation_id: int, role: Role, seqs_by_key: Sequence[tuple[str, int]]) -> None: ...

    async def traced_to(self, conversation_id: int, keys: Collection[str]) -> list[tuple[Role, int]]: ...

    async def summarised_with(self, key: str) -> list[int]:
        """The conversations for which a summary was written with a note from this message in view."""

    async def keys_of(self, conversation_id: int, seq: int) -> list[str]:
        """Those whose deletion erases this entry, apart from its source."""

    async def bylines_of(self, place: Place, conversation_id: int, sources: Collection[str]) -> list[str]:
        """Those of the conversation's own messages with these ids."""

    async def from_elsewhere(self, conversation: Conversation) -> list[tuple[str, int]]:
        """The key and the seq for each message of another channel that an entry holds text of."""

    async def inherited(self, keys: Collection[str]) -> dict[str, list[str]]:
        """For those chat messages that show an answer, its `derived_key`s, if any."""

    async def held_in(self, place: Place) -> list[str]:
        """The keys of other channels' messages that this place's conversation holds text of."""

    async def has_origin(self, conversation_id: int, seq: int) -> bool: ...

    async def holders(self, platform: str, channel: str, message_id: str, keys: Collection[str]) -> list[int]:
        """The conversations that have received the message, or hold something from it or from these keys."""

    async def lock(self, conversation_ids: Collection[int]) -> list[int]:
        """Keep every job of these conversations from writing until the transaction ends."""

    async def message_ids(self, place: Place) -> set[str]:
        """The ids of the events and answers that the conversation there has had, unless they are deleted."""

    async def note_edit(self, conversation_id: int, key: str, message_id: str) -> None: ...

    async def edited_by(self, key: str) -> str | None: ...

    async def mark_deleted(self, *keys: str, lasting: bool = False) -> None:
        """Leave tombstones, once all transactions that have asked `deleted` are over. Do nothing else.

        Cleanup keeps those that are `lasting`.
        """

    async def deleted(self, keys: Collection[str]) -> set[str]:
        """Those with a tombstone, and erased bylines. Ask in the transaction that stores their text."""

    async def erase_buttons(self, conversation_id: int, message_id: str) -> None: ...


class OpenJobs(Protocol):
    """Unfinished jobs, as someone other than their workers sees them."""

    async def conversations(self) -> list[int]:
        """All that have one."""

    async def conversations_naming(self, platform: str, channel: str, text: str) -> list[int]:
        """The channel's conversations in which the stored form of a task holds this text."""

    async def of(self, conversation_id: int) -> list[OpenJob]:
        """No worker can claim them until the transaction ends."""

    async def rewrite(self, job: OpenJob) -> None: ...

    async def restart(self, conversation_id: int, job_ids: Collection[int] | None = None) -> None:
        """Take the leases from these jobs' workers, or from all. Their tries are not held against them."""

    async def leave_posted(self, claim: Claim) -> None:
        """Store the ids of a restarted job's chat messages, unless its next worker has begun."""


@dataclass(frozen=True)
class Backlog:
    within_a_minute: int  # before or after, since messages arrive in any order
    of_person: int
    of_conversation: int


class Inbox(Protocol):
    """The queue of jobs."""

    async def add(
        self, conversation_id: int, key: str, lane: Lane, task: Task, *, at: float, metered: bool = False
    ) -> None:
        """Queue a job, unless its key has been seen before."""

    async def dismiss(self, conversation_id: int, keys: Sequence[str]) -> None:
        """Mark these events as dealt with in another way, whether or not they have arrived."""

    async def is_busy(self, conversation_id: int, lane: Lane) -> bool:
        """Whether the lane has a job that is neither finished nor stopped."""

    async def unbegun(self, key: str) -> tuple[int, Task] | None:
        """The job, if no worker has had it yet. No worker can claim it until the transaction ends."""

    async def lock_person(self, person_id: str) -> None:
        """Until the transaction ends, nobody else counts anything against this person's rate."""

    async def meter(self, job_id: int, at: float) -> None:
        """Count the job toward its sender's rate, at this time."""

    async def nth_latest_metered(self, claim: Claim, n: int) -> float:
        """When the sender's n-th latest other job counts. 0 if that is over a minute ago."""

    async def backlog(self, conversation_id: int, person_id: str, at: float) -> Backlog: ...

    async def next_after(self, claim: Claim, job_id: int) -> tuple[int, Task] | None:
        """The next unfinished job in the claim's lane."""

    async def save(self, job_id: int, progress: Progress) -> None:
        """Store the job's progress, except `posted`, which `save_posted` stores."""

    async def save_posted(self, job_id: int, posted: dict[str, list[str]]) -> None: ...

    async def replace(self, job_id: int, lane: Lane, task: Task) -> None:
        """The job turns into another, and keeps its place in the queue."""

    async def finish(self, job_id: int) -> None: ...

    async def stop(self, conversation_id: int, lane: Lane, before: int | None = None) -> bool:
        """Flag the lane's first job that has more to do than send a few messages. False if there is none."""

    async def stopped(self) -> set[int]: ...

    async def depth(self) -> tuple[int, float]:
        """How many jobs are unfinished, and the age of the oldest."""


class Timers(Protocol):
    """Jobs that wait for a time, by the database's clock. Until then they are no part of the inbox."""

    async def set(self, conversation_id: int, name: str, lane: Lane, task: Task, *, seconds: float) -> None:
        """Queue the job after so many seconds, instead of any that the conversation has under this name."""

    async def put_off(self, conversation_id: int, name: str, *, seconds: float) -> None:
        """If the job still waits, it is now due after so many seconds."""

    async def any_due(self, platform: str) -> bool: ...

    async def queue_due(self, platform: str) -> None:
        """Move a batch of due jobs to the ends of their lanes. Each moves once, whoever else tries."""


class Schedules(Protocol):
    """Each has a timer, which queues a `RunSchedule` at its `next_at`."""

    async def get(self, schedule_id: int) -> Schedule | None: ...

    async def made_by(self, origin: str) -> Schedule | None: ...

    async def of(self, conversation_id: int) -> list[Schedule]:
        """Oldest first."""

    async def count_by(self, author_id: str) -> int: ...

    async def add(self, schedule: Schedule) -> None: ...

    async def rewrite(self, schedule: Schedule, text: str) -> None: ...

    async def run_at(self, schedule: Schedule, next_at: float) -> None: ...

    async def remove(self, schedule: Schedule) -> None: ...


class Leases(Protocol):
    async def claim(
        self,
        owner: str,
        platform: str,
        seconds: float,
        turns: int,
        busy_people: Collection[str],
        running: Collection[Lease] = (),
    ) -> tuple[list[Claim], bool]:
        """Lease the oldest jobs that may run now: at most `turns` turns, and none of the busy people's.

        Leases that are `running` here are left alone: after a stall they have lapsed, but can be renewed.
        Also says whether more may be waiting. A job that cannot be read comes with its attempts used up.
        """

    async def renew(self, owner: str, leases: Collection[Lease], seconds: float, /) -> set[Lease]: ...

    async def held_by(self, owner: str) -> set[Lease]: ...

    async def release(self, claim: Claim, *, pause: float = 0, forgive: bool = False) -> None:
        """Give up the lease.

        Nobody claims the lane for `pause` seconds. A forgiven attempt does not count against the job.
        """


class ButtonSets(Protocol):
    async def add(self, button_set: ButtonSet) -> None: ...

    async def shown_in(self, key: str, message_id: str) -> None: ...

    async def find(self, platform: str, channel: str, card: str) -> ButtonSet | None:
        """Find a card's buttons by their key, or by the id of the card's chat message."""

    async def latest(self, conversation_id: int, limit: int) -> list[ButtonSet]: ...

    async def press(self, button_set: ButtonSet, icon: str, by: Person | None = None) -> bool:
        """Record a press. False if someone else has changed the button set since it was read."""


class Erasures(Protocol):
    """What is stored of one person or channel."""

    async def conversations_of(self, subject: Subject) -> list[int]:
        """Those with an entry of theirs."""

    async def events_of(self, subject: Subject) -> set[str]:
        """The keys of their jobs, finished or not."""

    async def replies_to(self, subject: Subject) -> set[str]:
        """The keys of the chat messages that the bot has posted for those events."""

    async def outline(self, conversation_id: int) -> list[Outline]: ...

    async def showing(self, conversation_id: int, seqs: Collection[int]) -> set[str]:
        """The keys of the bot's messages that show these entries."""

    async def traced_to(self, subject: Subject, keys: Collection[str]) -> list[tuple[int, Role, int]]:
        """The conversation, role and seq of each origin that names the subject or one of these messages."""

    async def count(self, subject: Subject) -> tuple[int, int, int]:
        """Their notes, their schedules, and their model calls."""

    async def remove_notes_and_schedules(self, subject: Subject) -> set[str]:
        """With their timers. Returns the channels that had any."""


class AuditLog(Protocol):
    async def record(self, event: AuditEvent, key: str = "") -> None:
        """Under a key that was used before, it only gives that event the new outcome."""

    async def delete_some(self, before: float, limit: int) -> int:
        """Returns how many events went."""


class Ledger(Protocol):
    """The record of model calls, and their totals."""

    async def record(self, conversation: Conversation, call: Call) -> None: ...

    async def name_channel(self, channel: str, name: str) -> None:
        """Keep the name that reports show for it."""

    async def total(self, usage_filter: UsageFilter) -> Totals: ...

    async def by(self, grouping: Grouping, usage_filter: UsageFilter) -> list[Group]: ...

    async def comparisons(self, model: str, limit: int) -> list[tuple[int, int]]:
        """Our count and the provider's, for the model's latest calls that have both; oldest first."""


class OpenCalls(Protocol):
    """The model calls that are under way, each with what it has used so far and what is reserved for it."""

    async def lock(self) -> None:
        """Until the transaction ends, nobody else reserves anything."""

    async def add(self, key: str, claim: Claim, call: Call, reserved: Spend) -> None: ...

    async def update(self, calls: Mapping[str, Call]) -> None: ...

    async def take(self, key: str) -> bool:
        """Delete the call, in order to record it. False if someone else has done so."""

    async def take_all(self, lease: Lease) -> list[Call]:
        """Delete the lane's calls, in order to record them."""

    async def sums(self, usage_filter: UsageFilter) -> tuple[Spend, Spend]:
        """What is reserved under live leases, and what was used by the calls whose lease has lapsed."""


class KeyValues(Protocol):
    async def get(self, key: str) -> str | None: ...

    async def put(self, key: str, value: str) -> bool:
        """Store the value. False if the key held this value already."""


class Records(Protocol):
    """The tables, on one connection."""

    @property
    def conversations(self) -> Conversations: ...
    @property
    def entries(self) -> Entries: ...
    @property
    def checkpoints(self) -> Checkpoints: ...
    @property
    def forks(self) -> Forks: ...
    @property
    def notes(self) -> Notes: ...
    @property
    def inbox(self) -> Inbox: ...
    @property
    def timers(self) -> Timers: ...
    @property
    def schedules(self) -> Schedules: ...
    @property
    def open_jobs(self) -> OpenJobs: ...
    @property
    def origins(self) -> Origins: ...
    @property
    def erasures(self) -> Erasures: ...
    @property
    def audit(self) -> AuditLog: ...
    @property
    def leases(self) -> Leases: ...
    @property
    def button_sets(self) -> ButtonSets: ...
    @property
    def ledger(self) -> Ledger: ...
    @property
    def open_calls(self) -> OpenCalls: ...
    @property
    def key_values(self) -> KeyValues: ...

    async def signal(self, signal: Signal, *, everywhere: bool = False) -> None:
        """Wake those who wait, in this process or on all replicas, when the transaction commits."""


class Store(Protocol):
    """The database, as the core uses it."""

    def reading(self) -> AbstractAsyncContextManager[Records]: ...

    def writing(
        self, lease: Lease | None = None, *, durable: bool = True
    ) -> AbstractAsyncContextManager[Records]:
        """One transaction. With a lease, it raises LeaseLost unless that is still the lane's latest.

        One that is not `durable` may be undone by a power cut, so it must be harmless to do again.
        """

    def renewing(self) -> AbstractAsyncContextManager[Records]:
        """A transaction for renewing leases, which must be in time however busy their holders are."""

    def subscribe(self, signal: Signal) -> asyncio.Event: ...

    async def purge_journal(self) -> None:
        """Remove the copies of erased text that the database's own journal holds, where it lets us."""

    async def remove_traces(self, subject: Subject, events: Collection[str]) -> None:
        """Take the subject's name, and a person's id, out of all but the histories. `events` are theirs."""

    async def count_idle(self, before: float, by_channel: Mapping[str, float] | None = None) -> int: ...

    async def clean_idle(self, before: float, by_channel: Mapping[str, float] | None = None) -> int:
        """Delete the conversations last active before then, in small batches. Returns how many.

        `by_channel` has another time for some channels.
        """
