"""Queries that find what is stored of one person or channel. They scan whole tables, so no job runs them."""

from collections.abc import Collection
from dataclasses import dataclass

from sqlalchemy import ColumnElement, Table, delete, func, select

from bot.domain.conversation import Kind, Role
from bot.domain.erasure import Outline, Subject
from bot.domain.events import key_of
from bot.wording.prompts import DELETED
from storage.db.database import Connection, one_of
from storage.db.tables import conversations, entries, inbox, origins, schedules, team_notes, timers, totals
from storage.queries.job_rows import POSTED, parsed, unparsed

c, e, o = conversations.c, entries.c, origins.c


def rows_of(subject: Subject, table: Table, person: str = "person_id") -> ColumnElement[bool]:
    """The subject's rows of a table, whose column `person` has a person's id."""
    if subject.kind == "person":
        return func.lower(table.c[person]) == subject.id.lower()
    if "channel" in table.c:
        return table.c.channel == subject.id
    return table.c.conversation_id.in_(select(c.id).where(c.channel == subject.id))


@dataclass(frozen=True)
class Erasures:
    connection: Connection

    async def conversations_of(self, subject: Subject) -> list[int]:
        theirs = select(e.conversation_id).where(rows_of(subject, entries, "speaker_id")).distinct()
        return list(await self.connection.scalars(theirs))

    async def events_of(self, subject: Subject) -> set[str]:
        return set(await self.connection.scalars(select(inbox.c.key).where(rows_of(subject, inbox))))

    async def replies_to(self, subject: Subject) -> set[str]:
        jobs = select(c.platform, c.channel, unparsed("posted")).join_from(inbox, conversations)
        return {
            key_of(row.platform, row.channel, message_id)
            for row in await self.connection.execute(jobs.where(rows_of(subject, inbox)))
            for message_ids in (parsed(POSTED, row.job_posted) or {}).values()
            for message_id in message_ids
        }

    async def outline(self, conversation_id: int) -> list[Outline]:
        flags = (e.call_id != "", e.text != DELETED, (e.speaker != "") | ~e.withdrawn)
        result = await self.connection.execute(
            select(e.seq, e.kind, e.speaker_id, e.source, *flags)
            .where(e.conversation_id == conversation_id)
            .order_by(e.seq)
        )
        return [Outline(seq, Kind(kind), *rest) for seq, kind, *rest in result]

    async def showing(self, conversation_id: int, seqs: Collection[int]) -> set[str]:
        answers = select(o.key, o.seq).where(o.conversation_id == conversation_id, o.role == "answer")
        return {key for key, seq in await self.connection.execute(answers) if seq in seqs}

    async def traced_to(self, subject: Subject, keys: Collection[str]) -> list[tuple[int, Role, int]]:
        traced = select(o.conversation_id, o.role, o.seq, o.key)
        part = f" by {subject.digest} " if subject.kind == "person" else f" {subject.id} "
        result = await self.connection.execute(traced.where(o.key.contains(part, autoescape=True)))
        rows = [row for row in result if part in row.key]  # SQLite's LIKE ignores the letter case
        rows += await self.connection.execute(traced.where(one_of(o.key, "keys")), {"keys": list(keys)})
        return [(row.conversation_id, row.role, row.seq) for row in rows]

    async def count(self, subject: Subject) -> tuple[int, int, int]:
        counts = [
            select(func.count()).select_from(table).where(rows_of(subject, table, "author_id"))
            for table in (team_notes, schedules)
        ]
        calls = select(func.coalesce(func.sum(totals.c.calls), 0)).where(rows_of(subject, totals))
        row = await self.connection.execute(select(*(each.scalar_subquery() for each in (*counts, calls))))
        notes, scheduled, called = map(int, row.one())
        return notes, scheduled, called

    async def remove_notes_and_schedules(self, subject: Subject) -> set[str]:
        n, s = team_notes.c, schedules.c
        notes = delete(team_notes).where(rows_of(subject, team_notes, "author_id")).returning(n.channel)
        channels = set(await self.connection.scalars(notes))
        ended = delete(schedules).where(rows_of(subject, schedules, "author_id")).returning(s.conversation_id)
        ids = set(await self.connection.scalars(ended))
        await self.connection.execute(delete(timers).where(rows_of(subject, timers)))
        return channels | set(await self.connection.scalars(select(c.channel).where(c.id.in_(ids))))
