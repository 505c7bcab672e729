"""Leases on a conversation's lanes. Each new holder gets a higher epoch, which every write checks."""

import logging
from collections.abc import Collection
from dataclasses import dataclass, replace

from sqlalchemy import Double, and_, bindparam, exists, or_, select, tuple_, update

from bot.domain.errors import LeaseLost
from bot.domain.tasks import ATTEMPTS, Claim, Lane, Lease
from storage.db.connection import Row
from storage.db.database import NOW, Connection, insert_new, one_of
from storage.db.prepared import Prepared
from storage.db.tables import conversations, inbox, leases
from storage.queries.conversations import conversation_of
from storage.queries.inbox import WAITING
from storage.queries.job_rows import POSTED, PROGRESS, TASK, parsed, stored_task, task_of, unparsed

logger = logging.getLogger(__name__)

j, s = inbox.c, leases.c
_BATCH = 32
_LANES = frozenset(Lane)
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
_READY = Prepared(
    select(
        conversations,
        *(
            j[name].label(f"job_{name}")
            for name in ("id", "key", "lane", "person_id", "metered", "received_at", "attempts", "stopped")
        ),
        *map(unparsed, ("task", "progress", "posted")),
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
            and_(bindparam("room"), ~one_of(j.person_id, "busy")),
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
_TAKE_OVER = Prepared(
    update(leases).where(_HELD, _lapsed.exists()).values(epoch=s.epoch + 1, expires_at=_EXPIRY)
)
_TAKE_NEW = Prepared(lambda dialect: insert_new(dialect, leases).values(expires_at=_EXPIRY))
_RELEASE = Prepared(update(leases).where(_HELD).values(owner=None, epoch=s.epoch + 1, expires_at=_EXPIRY))
_ATTEMPT = Prepared(update(inbox).where(j.id == bindparam("job")).values(attempts=j.attempts + 1))
# The first attempt stays counted: it shows that work was begun.
_FORGIVE = update(inbox).where(j.id == bindparam("job"), j.attempts > 1).values(attempts=j.attempts - 1)
_HELD_BY = Prepared(select(s.conversation_id, s.lane, s.epoch).where(s.owner == bindparam("owner")))
# The conversation is locked first, as reception does, so that waiting for it holds up no renewal.
_FENCE = Prepared(
    select(s.epoch).select_from(conversations.join(leases)).where(_HELD).with_for_update(key_share=True)
)


def _held(lease: Lease) -> dict[str, object]:
    return {"conversation": lease.conversation_id, "queue": lease.lane, "held": lease.epoch}


def _claim_of(row: Row) -> Claim | None:
    """What the next holder of the lease would get. None if the row is damaged."""
    task, progress = parsed(TASK, row.job_task), parsed(PROGRESS, row.job_progress)
    posted = parsed(POSTED, row.job_posted)
    if task is None or progress is None or posted is None or row.job_lane not in _LANES:
        return None
    return Claim(
        id=row.job_id,
        key=row.job_key,
        lease=Lease(row.id, Lane(row.job_lane), (row.epoch or 0) + 1),
        conversation=conversation_of(row),
        task=task,
        progress=replace(progress, posted=posted),
        attempt=row.job_attempts + 1,
        resumed=row.job_attempts > 0,
        stopped=row.job_stopped,
        sent_at=row.job_received_at,
        metered=row.job_metered,
    )


@dataclass(frozen=True)
class Leases:
    connection: Connection

    async def claim(
        self,
        owner: str,
        platform: str,
        seconds: float,
        turns: int,
        busy_people: Collection[str],
        running: Collection[Lease] = (),
    ) -> tuple[list[Claim], bool]:
        most = min(turns, _BATCH) or _BATCH
        wanted = {"platform": platform, "room": turns > 0, "busy": list(busy_people), "most": most}
        rows = await self.connection.execute(_READY, wanted)
        claims, repaired = [], False
        for row in rows:
            if Lease(row.id, row.job_lane, row.epoch) in running:
                continue
            if (claim := _claim_of(row)) is None:
                await self._repair(row)
                repaired = True
            elif await self._take(claim.lease, owner, seconds):
                claims.append(claim)
        if claims:
            await self.connection.execute(_ATTEMPT, [{"job": claim.id} for claim in claims])
        return claims, repaired or (bool(claims) and len(rows) == most)

    async def _take(self, lease: Lease, owner: str, seconds: float) -> bool:
        terms = {"owner": owner, "seconds": seconds}
        # What was read of the lease may be stale by now, so either statement may find nothing to do.
        if lease.epoch == 1:
            first = {"conversation_id": lease.conversation_id, "lane": lease.lane, "epoch": 1}
            taken = await self.connection.execute(_TAKE_NEW, first | terms)
        else:
            taken = await self.connection.execute(
                _TAKE_OVER, _held(replace(lease, epoch=lease.epoch - 1)) | terms
            )
        return bool(taken.rowcount)

    async def _repair(self, row: Row) -> None:
        """Make a damaged job readable, with its attempts used up, so that its next worker sets it aside."""
        logger.error("job %d cannot be read", row.job_id)
        readable = {
            "lane": row.job_lane if row.job_lane in _LANES else Lane.TURN,
            "task": stored_task(task_of(row)),
            "progress": None,
            "posted": parsed(POSTED, row.job_posted),
            "attempts": ATTEMPTS,
        }
        await self.connection.execute(update(inbox).where(j.id == row.job_id).values(readable))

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

    async def held_by(self, owner: str) -> set[Lease]:
        rows = await self.connection.execute(_HELD_BY, {"owner": owner})
        return {Lease(row.conversation_id, Lane(row.lane), row.epoch) for row in rows}

    async def release(self, claim: Claim, *, pause: float = 0, forgive: bool = False) -> None:
        await self.connection.execute(_RELEASE, _held(claim.lease) | {"seconds": pause})
        if forgive:
            await self.connection.execute(_FORGIVE, {"job": claim.id})

    async def expire_all(self, platform: str) -> None:
        """End the leases at once, so that a process with no living peer takes over without waiting."""
        ours = exists().where(conversations.c.id == s.conversation_id, conversations.c.platform == platform)
        await self.connection.execute(update(leases).where(s.owner.is_not(None), ours).values(expires_at=0))
