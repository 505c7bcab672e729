"""Duties that one process at a time may hold, each for a limited time."""

from dataclasses import dataclass

from sqlalchemy import delete, func, or_, select

from storage.db.database import NOW, Database, upsert
from storage.db.tables import roles

r = roles.c


@dataclass(frozen=True)
class Roles:
    database: Database
    owner: str

    async def hold(self, name: str, seconds: float) -> bool:
        """Take the role if it is free, or keep it for longer if it is ours."""
        terms = {"owner": self.owner, "expires_at": NOW + seconds}
        free = or_(r.owner == self.owner, r.expires_at < NOW)
        async with self.database.renewing() as connection:
            result = await connection.execute(
                upsert(connection, roles)
                .values(name=name, **terms)
                .on_conflict_do_update(index_elements=[r.name], set_=terms, where=free)
            )
        return bool(result.rowcount)

    async def holders(self, prefix: str) -> int:
        async with self.database.renewing() as connection:  # asked between two renewals
            live = select(func.count()).where(r.name.startswith(prefix), r.expires_at >= NOW)
            return await connection.scalar(live) or 0

    async def resign(self, name: str) -> None:
        """Give the role up, and delete those that dead processes left."""
        async with self.database.writing() as connection:
            ours = (r.name == name) & (r.owner == self.owner)
            await connection.execute(delete(roles).where(ours | (r.expires_at < NOW)))
