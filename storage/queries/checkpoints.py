"""Queries on checkpoints and their drafts."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields
from typing import Any

from sqlalchemy import ColumnElement, bindparam, delete, false, func, insert, or_, select, true

from bot.domain.conversation import Checkpoint, Conversation
from storage.db.database import Connection
from storage.db.prepared import Prepared
from storage.db.tables import checkpoints, conversations
from storage.queries.conversations import past_doomed

k = checkpoints.c
_CHECKPOINT = select(*(k[field.name] for field in fields(Checkpoint)))
_BY_ID = Prepared(_CHECKPOINT.where(k.id == bindparam("id")))
_DRAFTS = Prepared(
    _CHECKPOINT.where(k.conversation_id == bindparam("conversation"), k.draft).order_by(
        k.upto.desc(), k.id.desc()
    )
)


@dataclass(frozen=True)
class Checkpoints:
    connection: Connection

    async def get(self, checkpoint_id: int | None) -> Checkpoint | None:
        row = checkpoint_id and (await self.connection.execute(_BY_ID, {"id": checkpoint_id})).first()
        return Checkpoint(*row) if row else None

    async def parent_id(self, checkpoint_id: int) -> int | None:
        parent: int | None = await self.connection.scalar(select(k.parent_id).where(k.id == checkpoint_id))
        return parent

    async def surviving(self, conversation_id: int, checkpoint_id: int, after: int, upto: int) -> int | None:
        within = k.conversation_id == conversation_id, ~k.draft, k.upto > after, k.upto <= upto
        found: int | None = await self.connection.scalar(
            select(func.max(k.id)).where(*within, k.id <= checkpoint_id)
        )
        return found

    async def add(self, conversation: Conversation, checkpoint: Checkpoint) -> int:
        return await self._insert(conversation, checkpoint, draft=False)

    async def add_draft(self, conversation: Conversation, checkpoint: Checkpoint) -> bool:
        revision = await self.connection.scalar(
            select(conversations.c.revision).where(conversations.c.id == conversation.id).with_for_update()
        )
        if revision != conversation.revision:
            return False
        await self._insert(conversation, checkpoint, draft=True)
        return True

    async def drafts(self, conversation_id: int) -> list[Checkpoint]:
        return [
            Checkpoint(*row)
            for row in await self.connection.execute(_DRAFTS, {"conversation": conversation_id})
        ]

    async def page(self, conversation_id: int, after: int, upto: int) -> list[Checkpoint]:
        after = await past_doomed(self.connection, conversation_id, after)
        within = k.conversation_id == conversation_id, ~k.draft, k.upto > after, k.upto <= upto
        rows = await self.connection.execute(_CHECKPOINT.where(*within).order_by(k.upto, k.id))
        return [Checkpoint(*row) for row in rows]

    async def erase(
        self, conversation: Conversation, covering: Sequence[int], seeing: Sequence[int]
    ) -> tuple[int | None, bool]:
        def reaching(column: ColumnElement[int], seq: int) -> ColumnElement[bool]:
            # Summaries made since !new never saw what came before it.
            return (column >= seq) & (k.upto <= conversation.floor if seq <= conversation.floor else true())

        which = [*(reaching(k.upto, seq) for seq in covering), *(reaching(k.seen, seq) for seq in seeing)]
        result = await self.connection.execute(
            delete(checkpoints)
            .where(k.conversation_id == conversation.id, or_(false(), *which))
            .returning(k.id, k.parent_id)
        )
        parents = {row.id: row.parent_id for row in result}
        survivor = conversation.checkpoint_id
        while survivor in parents:
            survivor = parents[survivor]
        return survivor, bool(parents)

    async def _insert(self, conversation: Conversation, checkpoint: Checkpoint, *, draft: bool) -> int:
        values: dict[str, Any] = asdict(checkpoint)
        del values["id"]
        values["seen"] = conversation.last_seq
        result = await self.connection.execute(
            insert(checkpoints)
            .values(
                **values, conversation_id=conversation.id, parent_id=conversation.checkpoint_id, draft=draft
            )
            .returning(k.id)
        )
        return int(result.scalar_one())
