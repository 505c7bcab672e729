"""Storing what was used and done: model calls, the audit log, and small named values."""

from collections.abc import Mapping
from typing import Protocol

from bot.domain.audit import AuditEvent
from bot.domain.conversation import Conversation
from bot.domain.tasks import Claim, Lease
from bot.domain.usage import Call, Group, Grouping, Spend, Totals, UsageFilter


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


class AuditLog(Protocol):
    async def record(self, event: AuditEvent, key: str = "") -> None:
        """Under a key that was used before, it only gives that event the new outcome."""

    async def delete_some(self, before: float, limit: int) -> int:
        """Returns how many events went."""


class KeyValues(Protocol):
    async def get(self, key: str) -> str | None: ...

    async def put(self, key: str, value: str) -> bool:
        """Store the value. False if the key held this value already."""
