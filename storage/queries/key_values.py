"""Small named strings, such as how far an adapter has read."""

from dataclasses import dataclass

from sqlalchemy import select

from storage.db.database import Connection, Database, upsert
from storage.db.tables import key_values


@dataclass(frozen=True)
class KeyValues:
    connection: Connection

    async def get(self, key: str) -> str | None:
        value: str | None = await self.connection.scalar(
            select(key_values.c.value).where(key_values.c.key == key)
        )
        return value

    async def put(self, key: str, value: str) -> bool:
        result = await self.connection.execute(
            upsert(self.connection, key_values)
            .values(key=key, value=value)
            .on_conflict_do_update(
                index_elements=[key_values.c.key], set_={"value": value}, where=key_values.c.value != value
            )
        )
        return bool(result.rowcount)


@dataclass(frozen=True)
class SqlKeyValueStore:
    database: Database

    async def get(self, key: str) -> str | None:
        async with self.database.reading() as connection:
            return await KeyValues(connection).get(key)

    async def put(self, key: str, value: str) -> None:
        async with self.database.writing() as connection:
            await KeyValues(connection).put(key, value)
