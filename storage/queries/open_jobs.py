"""Queries that reach into unfinished jobs from outside, as a deletion must."""

from collections.abc import Collection
from dataclasses import dataclass

from sqlalchemy import Text, case, cast, exists, select, update

from bot.domain.tasks import Claim, OpenJob
from storage.db.database import NOW, Connection
from storage.db.tables import conversations, inbox, leases
from storage.queries.conversations import in_channel
from storage.queries.inbox import WAITING
from storage.queries.job_rows import POSTED, PROGRESS, TASK, parsed, stored_progress, stored_task, unparsed

j, s = inbox.c, leases.c
_HANDOVER_SECONDS = 1.0  # for the old worker to hear of it, and for a send of its own to end


@dataclass(frozen=True)
class OpenJobs:
    connection: Connection

    async def conversations_naming(self, platform: str, channel: str, text: str) -> list[int]:
        here = exists().where(conversations.c.id == j.conversation_id, in_channel(platform, channel))
        naming = cast(j.task, Text).contains(text, autoescape=True)
        quoting = cast(j.task, Text).contains(f'"{channel}"', autoescape=True)  # a forward, elsewhere
        jobs = select(j.conversation_id).where(WAITING, here | quoting, naming)
        return list(await self.connection.scalars(jobs))

    async def conversations(self) -> list[int]:
        return list(await self.connection.scalars(select(j.conversation_id).where(WAITING).distinct()))

    async def of(self, conversation_id: int) -> list[OpenJob]:
        rows = await self.connection.execute(
            select(j.id, j.key, j.stopped, *map(unparsed, ("task", "progress", "posted")))
            .where(j.conversation_id == conversation_id, WAITING)
            .order_by(j.id)
            .with_for_update()
        )
        jobs = []
        for row in rows:
            task, progress = parsed(TASK, row.job_task), parsed(PROGRESS, row.job_progress)
            if task and progress:  # else the claim that finds it damaged overwrites it
                progress.posted = parsed(POSTED, row.job_posted) or {}
                jobs.append(OpenJob(row.id, row.key, task, progress, row.stopped))
        return jobs

    async def rewrite(self, job: OpenJob) -> None:
        task, progress = stored_task(job.task), stored_progress(job.progress)
        await self.connection.execute(
            update(inbox).where(j.id == job.id).values(task=task, progress=progress, stopped=job.stopped)
        )

    async def restart(self, conversation_id: int, job_ids: Collection[int] | None = None) -> None:
        which = [s.conversation_id == conversation_id]
        if job_ids is not None:
            which.append(s.lane.in_(select(j.lane).where(j.id.in_(job_ids), j.attempts > 0).correlate(None)))
        running = select(s.lane).where(*which, s.owner.is_not(None))
        # The first attempt stays counted: it shows that work was begun.
        forgiven = (j.conversation_id == conversation_id, WAITING, j.attempts > 1, j.lane.in_(running))
        await self.connection.execute(update(inbox).where(*forgiven).values(attempts=j.attempts - 1))
        expiry = case((s.owner.is_(None), s.expires_at), else_=NOW + _HANDOVER_SECONDS)
        await self.connection.execute(
            update(leases).where(*which).values(owner=None, epoch=s.epoch + 1, expires_at=expiry)
        )

    async def leave_posted(self, claim: Claim) -> None:
        lease = claim.lease
        unclaimed = exists().where(
            s.conversation_id == lease.conversation_id,
            s.lane == lease.lane,
            s.epoch == lease.epoch + 1,
            s.owner.is_(None),
        )
        await self.connection.execute(
            update(inbox).where(j.id == claim.id, WAITING, unclaimed).values(posted=claim.progress.posted)
        )
