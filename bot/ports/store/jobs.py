"""Storing work: the queue of jobs, the leases on it, and what waits for a time."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Protocol

from bot.domain.schedules import Schedule
from bot.domain.tasks import Claim, Lane, Lease, OpenJob, Progress, Task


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
