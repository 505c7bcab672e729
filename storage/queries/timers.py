"""Queries on jobs that wait for a time. They are kept out of the inbox until then, and so hold up nothing."""

import secrets
from dataclasses import dataclass

from sqlalchemy import String, bindparam, cast, delete, false, insert, select, tuple_, update

from bot.domain.tasks import Lane, Task, sender_of
from storage.db.database import NOW, Connection, upsert
from storage.db.prepared import Prepared
from storage.db.tables import conversations, inbox, timers
from storage.queries.job_rows import stored_task

t = timers.c
_BATCH = 100
_KEY = (t.conversation_id, t.name)
_DUE = (
    select(*_KEY)
    .select_from(timers.join(conversations))
    # The sum keeps planners on the index of due times.
    .where(t.due_at <= NOW, conversations.c.platform + "" == bindparam("platform"))
    .order_by(t.due_at)
)
_FIRST_DUE = Prepared(_DUE.limit(1))


@dataclass(frozen=True)
class Timers:
    connection: Connection

    async def set(self, conversation_id: int, name: str, lane: Lane, task: Task, *, seconds: float) -> None:
        job = {
            "due_at": NOW + seconds,
            "lane": lane,
            "person_id": sender_of(task).id,
            "task": stored_task(task),
        }
        new = upsert(self.connection, timers).values(conversation_id=conversation_id, name=name, **job)
        await self.connection.execute(
            new.on_conflict_do_update(index_elements=_KEY, set_={key: new.excluded[key] for key in job})
        )

    async def put_off(self, conversation_id: int, name: str, *, seconds: float) -> None:
        await self.connection.execute(
            update(timers)
            .where(t.conversation_id == conversation_id, t.name == name)
            .values(due_at=NOW + seconds)
        )

    async def any_due(self, platform: str) -> bool:
        return await self.connection.scalar(_FIRST_DUE, {"platform": platform}) is not None

    async def queue_due(self, platform: str) -> None:
        # It locks the conversation too, or the foreign key could deadlock with reception.
        due = _DUE.limit(_BATCH).with_for_update(skip_locked=True)
        keys = [tuple(row) for row in await self.connection.execute(due, {"platform": platform})]
        chosen = tuple_(*_KEY).in_(keys)
        # The task is copied unread, so that a damaged one is set aside like any other job.
        job = {
            "conversation_id": t.conversation_id,
            "key": f"timer {secrets.token_hex(8)} " + cast(t.conversation_id, String) + " " + t.name,
            "lane": t.lane,
            "person_id": t.person_id,
            "metered": false(),
            "received_at": NOW,
            "task": t.task,
        }
        jobs = select(*job.values()).where(chosen).order_by(t.due_at)
        await self.connection.execute(insert(inbox).from_select(list(job), jobs))
        await self.connection.execute(delete(timers).where(chosen))
