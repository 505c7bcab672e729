"""Queries on the notes of channels and DMs."""

from dataclasses import asdict, dataclass, fields

from sqlalchemy import bindparam, delete, select, update

from bot.domain.conversation import Conversation
from bot.domain.events import Place
from bot.domain.notes import Note
from storage.db.database import Connection, insert_new
from storage.db.prepared import Prepared
from storage.db.tables import team_notes

n = team_notes.c
_NOTE = select(*(n[field.name] for field in fields(Note))).order_by(n.id)
_OF_CHANNEL = Prepared(_NOTE.where(n.platform == bindparam("platform"), n.channel == bindparam("channel")))


@dataclass(frozen=True)
class Notes:
    connection: Connection

    async def of(self, place: Place) -> list[Note]:
        there = {"platform": place.platform, "channel": place.channel}
        return [Note(*row) for row in await self.connection.execute(_OF_CHANNEL, there)]

    async def made_by(self, origin: str) -> list[Note]:
        return [Note(*row) for row in await self.connection.execute(_NOTE.where(n.origin == origin))]

    async def add(self, conversation: Conversation, note: Note) -> None:
        place, values = conversation.place, asdict(note)
        del values["id"]
        where = {"platform": place.platform, "channel": place.channel, "conversation_id": conversation.id}
        await self.connection.execute(insert_new(self.connection.dialect.name, team_notes), values | where)

    async def rewrite(self, note: Note) -> None:
        await self.connection.execute(
            update(team_notes).where(n.id == note.id).values(text=note.text, tokens=note.tokens)
        )

    async def remove(self, note: Note) -> None:
        await self.connection.execute(delete(team_notes).where(n.id == note.id))

    async def move_channel(self, platform: str, old: str, new: str) -> None:
        await self.connection.execute(
            update(team_notes).where(n.platform == platform, n.channel == old).values(channel=new)
        )
