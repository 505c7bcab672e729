"""What the core needs from storage. Everything here may raise StorageError."""

import asyncio
from collections.abc import Collection, Mapping
from contextlib import AbstractAsyncContextManager
from typing import Literal, Protocol

from bot.domain.erasure import Subject
from bot.domain.tasks import Lease
from bot.ports.store.history import ButtonSets, Checkpoints, Conversations, Entries, Forks, Notes
from bot.ports.store.jobs import Inbox, Leases, OpenJobs, Schedules, Timers
from bot.ports.store.origins import Erasures, Origins
from bot.ports.store.usage import AuditLog, KeyValues, Ledger, OpenCalls

Signal = Literal["work", "stop", "press"]  # a job was queued, a job was told to stop, a button was pressed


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
        self, lease: Lease | None = None, *, durable: bool = True, also_in: Collection[int] = ()
    ) -> AbstractAsyncContextManager[Records]:
        """One transaction. With a lease, it raises LeaseLost unless that is still the lane's latest.

        One that is not `durable` may be undone by a power cut, so it must be harmless to do again.
        `also_in` has the conversations that it will change besides the lease's. All are locked first, in the
        order of their ids, so that two such transactions cannot wait for each other.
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
