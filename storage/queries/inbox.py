"""Queries on the inbox: every event is a job here before it is acknowledged."""

import time
from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import bindparam, exists, func, null, select, update

from bot.domain.tasks import Claim, Lane, Progress, Task, sender_of
from bot.ports.store.jobs import Backlog
from storage.db.database import Connection, insert_new, lock_name, upsert
from storage.db.prepared import Prepared
from storage.db.tables import inbox
from storage.queries.job_rows import PROGRESS, parsed, stored_progress, stored_task, task_of, unparsed

j = inbox.c
WAITING = j.task.is_not(None)
_JOB = select(j.id, unparsed("task"), j.person_id.label("job_person_id"))

_waiting = select(j.conversation_id, j.person_id, j.metered).where(WAITING).cte().prefix_with("MATERIALIZED")
_BACKLOG = Prepared(
    select(
        select(func.count())
        .where(
            j.person_id == bindparam("person"),
            j.metered,
            j.received_at.between(bindparam("since"), bindparam("until")),
        )
        .scalar_subquery(),
        func.count().filter(_waiting.c.person_id == bindparam("person")),
        func.count().filter(_waiting.c.conversation_id == bindparam("conversation")),
    ).where(_waiting.c.metered)
)
_NEXT = Prepared(
    _JOB.where(
        j.conversation_id == bindparam("conversation"),
        j.lane == bindparam("queue"),
        j.id > bindparam("job"),
        WAITING,
    )
    .order_by(j.id)
    .limit(1)
)
_BUSY = Prepared(
    select(
        exists().where(
            j.conversation_id == bindparam("conversation"), j.lane == bindparam("queue"), WAITING, ~j.stopped
        )
    )
)
_STOPPED = Prepared(select(j.id).where(WAITING, j.stopped))
_ADD = Prepared(lambda dialect: insert_new(dialect, inbox))
_UPDATE = Prepared(update(inbox).where(j.id == bindparam("job")))


@dataclass(frozen=True)
class Inbox:
    connection: Connection

    async def add(
        self, conversation_id: int, key: str, lane: Lane, task: Task, *, at: float, metered: bool = False
    ) -> None:
        job = {
            "conversation_id": conversation_id,
            "key": key,
            "lane": lane,
            "person_id": sender_of(task).id,
            "metered": metered,
            "received_at": at,
            "task": stored_task(task),
        }
        await self.connection.execute(_ADD, job)

    async def dismiss(self, conversation_id: int, keys: Sequence[str]) -> None:
        if keys:
            job = {"conversation_id": conversation_id, "lane": Lane.TURN, "person_id": "", "metered": False}
            statement = upsert(self.connection, inbox).values(**job, received_at=time.time())
            done = statement.on_conflict_do_update(index_elements=[j.key], set_={"task": null()})
            await self.connection.execute(done, [{"key": key} for key in keys])

    async def is_busy(self, conversation_id: int, lane: Lane) -> bool:
        return bool(await self.connection.scalar(_BUSY, {"conversation": conversation_id, "queue": lane}))

    async def unbegun(self, key: str) -> tuple[int, Task] | None:
        job = _JOB.where(j.key == key, WAITING, j.attempts == 0).with_for_update()
        row = (await self.connection.execute(job)).first()
        return (row.id, task_of(row)) if row else None

    async def lock_person(self, person_id: str) -> None:
        await lock_name(self.connection, person_id)

    async def meter(self, job_id: int, at: float) -> None:
        await self._update(job_id, metered=True, received_at=at)

    async def nth_latest_metered(self, claim: Claim, n: int) -> float:
        others = (j.person_id == sender_of(claim.task).id, j.metered, j.id != claim.id)
        recent = select(j.received_at).where(*others, j.received_at > time.time() - 60)
        return await self.connection.scalar(recent.order_by(j.received_at.desc()).offset(n - 1).limit(1)) or 0

    async def backlog(self, conversation_id: int, person_id: str, at: float) -> Backlog:
        bounds = {"conversation": conversation_id, "person": person_id, "since": at - 60, "until": at + 60}
        return Backlog(*(await self.connection.execute(_BACKLOG, bounds)).one())

    async def next_after(self, claim: Claim, job_id: int) -> tuple[int, Task] | None:
        bounds = {"conversation": claim.conversation.id, "queue": claim.lease.lane, "job": job_id}
        result = await self.connection.execute(_NEXT, bounds)
        row = result.first()
        return (row.id, task_of(row)) if row else None

    async def save(self, job_id: int, progress: Progress) -> None:
        await self._update(job_id, progress=stored_progress(progress))

    async def save_posted(self, job_id: int, posted: dict[str, list[str]]) -> None:
        await self._update(job_id, posted=posted)

    async def replace(self, job_id: int, lane: Lane, task: Task) -> None:
        await self._update(
            job_id,
            lane=lane,
            task=stored_task(task),
            progress=None,
            posted=None,
            attempts=0,
        )

    async def finish(self, job_id: int) -> None:
        await self._update(job_id, task=None, progress=None)

    async def stop(self, conversation_id: int, lane: Lane, before: int | None = None) -> bool:
        jobs = (j.conversation_id == conversation_id, j.lane == lane, WAITING)
        first = select(j.id, unparsed("progress")).where(*jobs).order_by(j.id).limit(2)  # only one has begun
        progresses = {job: parsed(PROGRESS, stored) for job, stored in await self.connection.execute(first)}
        head = next(
            (job for job, progress in progresses.items() if not progress or progress.is_stoppable), None
        )
        if head is None or (before is not None and head > before):
            return False
        await self._update(head, stopped=True)
        return True

    async def stopped(self) -> set[int]:
        return set(await self.connection.scalars(_STOPPED))

    async def depth(self) -> tuple[int, float]:
        result = await self.connection.execute(select(func.count(), func.min(j.received_at)).where(WAITING))
        count, oldest = result.one()
        return count, time.time() - oldest if count else 0.0

    async def _update(self, job_id: int, **values: object) -> None:
        await self.connection.execute(_UPDATE, {"job": job_id, **values})
