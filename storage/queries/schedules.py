"""Queries on schedules. Each has a timer for its next run, which names it and holds none of its text."""

import time
from dataclasses import asdict, dataclass, fields

from sqlalchemy import ColumnElement, delete, func, insert, select, update

from bot.domain.events import Person
from bot.domain.schedules import Schedule
from bot.domain.tasks import Lane, RunSchedule
from storage.db.database import Connection
from storage.db.tables import schedules, timers
from storage.queries.timers import Timers

s = schedules.c
_SCHEDULE = select(*(s[field.name] for field in fields(Schedule))).order_by(s.id)


@dataclass(frozen=True)
class Schedules:
    connection: Connection

    async def get(self, schedule_id: int) -> Schedule | None:
        return next(iter(await self._where(s.id == schedule_id)), None)

    async def made_by(self, origin: str) -> Schedule | None:
        return next(iter(await self._where(s.origin == origin)), None)

    async def of(self, conversation_id: int) -> list[Schedule]:
        return await self._where(s.conversation_id == conversation_id)

    async def count_by(self, author_id: str) -> int:
        return await self.connection.scalar(select(func.count()).where(s.author_id == author_id)) or 0

    async def add(self, schedule: Schedule) -> None:
        values = asdict(schedule)
        del values["id"]
        result = await self.connection.execute(insert(schedules).values(values).returning(s.id))
        await self._set_timer(Schedule(**values, id=result.scalar_one()), schedule.next_at)

    async def rewrite(self, schedule: Schedule, text: str) -> None:
        await self.connection.execute(update(schedules).where(s.id == schedule.id).values(text=text))

    async def run_at(self, schedule: Schedule, next_at: float) -> None:
        await self.connection.execute(update(schedules).where(s.id == schedule.id).values(next_at=next_at))
        await self._set_timer(schedule, next_at)

    async def remove(self, schedule: Schedule) -> None:
        await self.connection.execute(delete(schedules).where(s.id == schedule.id))
        await self.connection.execute(
            delete(timers).where(
                timers.c.conversation_id == schedule.conversation_id, timers.c.name == _timer_name(schedule)
            )
        )

    async def _set_timer(self, schedule: Schedule, at: float) -> None:
        task = RunSchedule(schedule.id, Person(schedule.author_id, schedule.author))
        await Timers(self.connection).set(
            schedule.conversation_id, _timer_name(schedule), Lane.QUICK, task, seconds=at - time.time()
        )

    async def _where(self, condition: ColumnElement[bool]) -> list[Schedule]:
        return [Schedule(*row) for row in await self.connection.execute(_SCHEDULE.where(condition))]


def _timer_name(schedule: Schedule) -> str:
    return f"schedule {schedule.id}"
