"""Queries that make a fork: a conversation with its own copy of another's history.

The copies keep their seqs, sources and origins, so a deletion finds them as it finds the originals.
"""

import time
from dataclasses import dataclass

from sqlalchemy import ColumnElement, Table, exists, insert, literal, select, update

from bot.domain.conversation import Ancestor, Conversation, Kind
from storage.db.database import Connection, insert_new
from storage.db.tables import checkpoints, conversations, edits, entries, origins
from storage.queries.conversations import UNPLACED, conversation_of, in_channel

c, e, k = conversations.c, entries.c, checkpoints.c
_ENTRIES_AT_ONCE = 1000
_INHERITED = (
    *("platform", "channel", "direct", "model", "effort", "floor", "asked", "set_aside"),
    *("compaction_held", "anchor", "recalled_tokens", "recalled_items", "omissions", "edited"),
    *("channel_notes", "copied_from", "warned_of_cutting", "large_file"),
)


@dataclass(frozen=True)
class Forks:
    connection: Connection

    async def begin(self, parent: Conversation, name: str) -> Conversation:
        place, thread = parent.place, UNPLACED + name
        found = select(conversations).where(in_channel(place.platform, place.channel), c.thread == thread)
        if row := (await self.connection.execute(found)).first():
            return conversation_of(row)
        state = (await self.connection.execute(select(*c[_INHERITED]).where(c.id == parent.id))).one()
        ancestors = (*parent.ancestors, Ancestor(place.thread, parent.last_seq))
        added = insert(conversations).values(
            **state._asdict(),
            thread=thread,
            last_seq=parent.floor,
            inherited=parent.last_seq,
            ancestors=[vars(ancestor) for ancestor in ancestors],
            active_at=time.time(),  # so that cleanup deletes one that never gets its place
        )
        return conversation_of((await self.connection.execute(added.returning(conversations))).one())

    async def copy_some(self, parent: Conversation, fork: Conversation) -> Conversation:
        first, last = fork.last_seq + 1, min(fork.inherited, fork.last_seq + _ENTRIES_AT_ONCE)
        await self._copy(entries, parent.id, fork.id, e.seq.between(first, last))
        await self._copy(origins, parent.id, fork.id, origins.c.seq.between(first, last))
        # Only the parent knows which message an edit was of, and it may be cleaned up first.
        edited = select(edits.c.key, literal(fork.id), e.seq, literal("copy")).where(
            edits.c.conversation_id == parent.id,
            e.conversation_id == fork.id,
            e.source == edits.c.message_id,
            e.seq.between(first, last),
            e.kind.in_([Kind.USER, Kind.PIN]),
        )
        await self.connection.execute(
            insert_new(self.connection.dialect.name, origins).from_select(list(origins.c), edited)
        )
        return await self._update(fork.id, last_seq=last)

    async def copy_summaries(self, parent: Conversation, fork: Conversation) -> Conversation:
        live = await self.connection.scalar(select(c.checkpoint_id).where(c.id == parent.id))
        result = await self.connection.execute(
            select(k.id, k.parent_id).where(k.conversation_id == parent.id)
        )
        parents, line = {row.id: row.parent_id for row in result}, []
        while live in parents:
            line.append(live)
            live = parents[live]
        same = [column for column in k if column.name not in ("id", "conversation_id", "parent_id")]
        copy_id = None
        for original in reversed(line):
            row = select(literal(fork.id), literal(copy_id, k.id.type), *same).where(k.id == original)
            copy = insert(checkpoints).from_select([k.conversation_id, k.parent_id, *same], row)
            copy_id = await self.connection.scalar(copy.returning(k.id))
        return await self._update(fork.id, checkpoint_id=copy_id)

    async def place(self, fork: Conversation, thread: str) -> Conversation | None:
        taken = exists().where(in_channel(fork.place.platform, fork.place.channel), c.thread == thread)
        if await self.connection.scalar(select(taken)):
            return None
        return await self._update(fork.id, thread=thread, active_at=time.time())

    async def _copy(self, table: Table, parent_id: int, fork_id: int, which: ColumnElement[bool]) -> None:
        columns = [literal(fork_id) if column.name == "conversation_id" else column for column in table.c]
        rows = select(*columns).where(table.c.conversation_id == parent_id, which)
        await self.connection.execute(insert(table).from_select(list(table.c), rows))

    async def _update(self, fork_id: int, **values: object) -> Conversation:
        change = update(conversations).where(c.id == fork_id).values(values).returning(conversations)
        return conversation_of((await self.connection.execute(change)).one())
