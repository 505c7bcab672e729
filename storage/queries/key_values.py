"""Small named strings, such as how far an adapter has read."""

from dataclasses import dataclass

from sqlalchemy import Insert, bindparam, select

from storage.db.database import Connection, Database, upsert_for
from storage.db.prepared import Prepared
from storage.db.tables import key_values

k = key_values.c
_GET = Prepared(select(k.value).where(k.key == bindparam("key")))


@Prepared
def _put(dialect: str) -> Insert:
    new = upsert_for(dialect, key_values)
    return new.on_conflict_do_update(
        index_elements=[k.key], set_={"value": new.excluded.value}, where=k.value != new.excluded.value
    )


@dataclass(frozen=True)
class KeyValues:
    connection: Connection

    async def get(self, key: str) -> str | None:
        value: str | None = await self.connection.scalar(_GET, {"key": key})
        return value

    async def put(self, key: str, value: str) -> bool:
        return bool((await self.connection.execute(_put, {"key": key, "value": value})).rowcount)


@dataclass(frozen=True)
class SqlKeyValueStore:
    database: Database

    async def get(self, key: str) -> str | None:
        async with self.database.reading() as connection:
            return await KeyValues(connection).get(key)

    async def put(self, key: str, value: str) -> None:
        async with self.database.writing() as connection:
            await KeyValues(connection).put(key, value)
