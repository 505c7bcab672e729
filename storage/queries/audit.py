"""Queries on the audit log."""

import secrets
from dataclasses import dataclass
from functools import cache
from hashlib import sha256

from sqlalchemy import Insert, delete, func, select

from bot.domain.audit import AuditEvent, AuditFilter
from bot.domain.erasure import Subject
from bot.domain.events import Person, Place
from storage.db.database import Connection, upsert_for
from storage.db.tables import audit_log, key_values
from storage.queries.erasures import rows_of
from storage.queries.ledger import CHANNEL_NAME

a = audit_log.c


@cache
def _record(dialect: str) -> Insert:
    statement = upsert_for(dialect, audit_log)
    return statement.on_conflict_do_update(
        index_elements=[a.key], set_={"outcome": statement.excluded.outcome}
    )


@dataclass(frozen=True)
class AuditLog:
    connection: Connection

    async def record(self, event: AuditEvent, key: str = "") -> None:
        row = {
            # A digest, since a job's key may hold its sender's id, which an erasure would not find here.
            "key": sha256(key.encode()).hexdigest()[:32] if key else secrets.token_hex(16),
            "person_id": event.person.id,
            "person_name": event.person.name,
            **{name: getattr(event.place, name) for name in ("platform", "channel", "thread")},
            **{name: getattr(event, name) for name in ("at", "action", "subject", "outcome")},
        }
        await self.connection.execute(_record(self.connection.dialect.name), row)

    async def events(self, wanted: AuditFilter) -> list[tuple[AuditEvent, str]]:
        """Oldest first, each with its channel's name."""
        named = audit_log.outerjoin(key_values, key_values.c.key == CHANNEL_NAME + a.channel)
        query = select(audit_log, key_values.c.value).select_from(named).order_by(a.at, a.id)
        if wanted.since is not None:
            query = query.where(a.at >= wanted.since)
        if wanted.before is not None:
            query = query.where(a.at < wanted.before)
        if wanted.person is not None:
            person = Subject("person", wanted.person)
            is_named = func.lower(a.person_name) == func.lower(wanted.person)
            query = query.where(rows_of(person, audit_log) | is_named | (a.subject == person.label))
        if wanted.channel is not None:
            query = query.where(a.channel == wanted.channel)
        if wanted.actions:
            query = query.where(a.action.in_(wanted.actions))
        found = []
        for row in await self.connection.execute(query):
            person_then, place = (
                Person(row.person_id, row.person_name),
                Place(row.platform, row.channel, row.thread),
            )
            found.append(
                (
                    AuditEvent(row.action, person_then, place, row.subject, row.outcome, row.at),
                    row.value or "",
                )
            )
        return found

    async def delete_some(self, before: float, limit: int) -> int:
        old = select(a.id).where(a.at < before).limit(limit)
        return int((await self.connection.execute(delete(audit_log).where(a.id.in_(old)))).rowcount)
