"""Leases on a conversation's lanes. Each new holder gets a higher epoch, which every write checks."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cache
from typing import Any

from sqlalchemy import Double, Insert, Row, and_, bindparam, exists, or_, select, tuple_, update
from sqlalchemy.ext.asyncio import AsyncConnection

from bot.domain.errors import LeaseLost
from bot.domain.tasks import Claim, Lane, Lease
from storage.db.database import NOW, insert_new
from storage.db.tables import conversations, inbox, leases
from storage.queries.conversations import conversation_of
from storage.queries.inbox import PROGRESS, TASK, WAITING

j, s = inbox.c, leases.c
_BATCH = 32
_EXPIRY = NOW + bindparam("seconds", type_=Double)
_LANE = and_(s.conversation_id == bindparam("conversation"), s.lane == bindparam("queue"))
_HELD = and_(_LANE, s.epoch == bindparam("held"))

_earlier = inbox.alias("earlier").c
_must_wait = exists().where(
    _earlier.conversation_id == j.conversation_id,
    _earlier.task.is_not(None),
    _earlier.id < j.id,
    or_(_earlier.lane == j.lane, and_(_earlier.lane == Lane.QUICK, j.lane == Lane.TURN)),
)
_READY = (
    select(
        conversations,
        *(
            j[name].label(f"job_{name}")
            for name in ("id", "key", "lane", "attempts", "stopped", "task", "progress", "posted")
        ),
        s.epoch,
    )
    .select_from(inbox.join(conversations))
    .outerjoin(leases, and_(s.conversation_id == j.conversation_id, s.lane == j.lane))
    .where(
        WAITING,
        conversations.c.platform + "" == bindparam("platform"),
        or_(s.epoch.is_(None), s.expires_at <= NOW),
        ~_must_wait,
        or_(
            j.lane != Lane.TURN,
            and_(bindparam("room"), j.person_id.not_in(bindparam("busy", expanding=True))),
        ),
    )
    # The two sums keep planners on the small index of waiting jobs, and off the whole of either table.
    .order_by(j.id + 0)
    .limit(bindparam("most"))
    .with_for_update(of=inbox, skip_locked=True)
)
# A locked lease is skipped: its holder may be frozen, or may want the job that the claim has locked.
# Its job still fills a place in the batch, but PostgreSQL ends a frozen transaction within ten seconds.
_lapsed = select(s.epoch).where(_HELD, s.expires_at <= NOW).with_for_update(skip_locked=True).correlate(None)
_TAKE_OVER = update(leases).where(_HELD, _lapsed.exists()).values(epoch=s.epoch + 1, expires_at=_EXPIRY)
_RELEASE = update(leases).where(_HELD).values(owner=None, epoch=s.epoch + 1, expires_at=_EXPIRY)
_ATTEMPT = update(inbox).where(j.id == bindparam("job")).values(attempts=j.attempts + 1)
# The first attempt stays counted: it shows that work was begun.
_FORGIVE = update(inbox).where(j.id == bindparam("job"), j.attempts > 1).values(attempts=j.attempts - 1)
# For an hour. After that, it is more likely the job that stalls each of its workers.
_FORGIVE_TAKEOVER = _FORGIVE.where(j.received_at > NOW - 3600)
# The conversation is locked first, as reception does, so that waiting for it holds up no renewal.
_FENCE = select(s.epoch).select_from(conversations.join(leases)).where(_HELD).with_for_update(key_share=True)


@cache
def _take_new(dialect: str) -> Insert:
    return insert_new(dialect, leases).values(expires_at=_EXPIRY)


def _held(lease: Lease) -> dict[str, object]:
    return {"conversation": lease.conversation_id, "queue": lease.lane, "held": lease.epoch}


@dataclass(frozen=True)
class Leases:
    connection: AsyncConnection

    async def claim(
        self, owner: str, platform: str, seconds: float, turns: int, busy_people: Collection[str]
    ) -> tuple[list[Claim], bool]:
        most = min(turns, _BATCH) or _BATCH
        wanted = {"platform": platform, "room": turns > 0, "busy": list(busy_people), "most": most}
        rows = (await self.connection.execute(_READY, wanted)).all()
        claims = [claim for row in rows if (claim := await self._take(row, owner, seconds))]
        if claims:
            await self.connection.execute(_ATTEMPT, [{"job": claim.id} for claim in claims])
        return claims, bool(claims) and len(rows) == most

    async def _take(self, row: Row[Any], owner: str, seconds: float) -> Claim | None:
        lane, terms = Lane(row.job_lane), {"owner": owner, "seconds": seconds}
        # What was read of the lease may be stale by now, so either statement may find nothing to do.
        if row.epoch is None:
            first = {"conversation_id": row.id, "lane": lane, "epoch": 1}
            taken = await self.connection.execute(_take_new(self.connection.dialect.name), first | terms)
        else:
            taken = await self.connection.execute(_TAKE_OVER, _held(Lease(row.id, lane, row.epoch)) | terms)
        if not taken.rowcount:
            return None
        return Claim(
            id=row.job_id,
            key=row.job_key,
            lease=Lease(row.id, lane, (row.epoch or 0) + 1),
            conversation=conversation_of(row),
            task=TASK.validate_python(row.job_task),
            progress=PROGRESS.validate_python((row.job_progress or {}) | {"posted": row.job_posted or {}}),
            attempt=row.job_attempts + 1,
            resumed=row.job_attempts > 0,
            stopped=row.job_stopped,
        )

    async def fence(self, lease: Lease) -> None:
        """Hold the lane until the transaction ends, unless someone else has taken it."""
        if await self.connection.scalar(_FENCE, _held(lease)) is None:
            raise LeaseLost

    async def renew(self, owner: str, held: Collection[Lease], seconds: float, /) -> set[Lease]:
        keys = [(lease.conversation_id, lease.lane, lease.epoch) for lease in held]
        result = await self.connection.execute(
            update(leases)
            .where(s.owner == owner, tuple_(s.conversation_id, s.lane, s.epoch).in_(keys))
            .values(expires_at=NOW + seconds)
            .returning(s.conversation_id, s.lane, s.epoch)
        )
        return {Lease(row.conversation_id, Lane(row.lane), row.epoch) for row in result}

    async def release(self, claim: Claim, *, pause: float = 0, forgive: bool = False) -> None:
        result = await self.connection.execute(_RELEASE, _held(claim.lease) | {"seconds": pause})
        if forgive:
            await self.connection.execute(
                _FORGIVE if result.rowcount else _FORGIVE_TAKEOVER, {"job": claim.id}
            )

    async def expire_all(self, platform: str) -> None:
        """End the leases at once, so that a process with no living peer takes over without waiting."""
        ours = exists().where(conversations.c.id == s.conversation_id, conversations.c.platform == platform)
        await self.connection.execute(update(leases).where(s.owner.is_not(None), ours).values(expires_at=0))
