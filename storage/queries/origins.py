"""Queries on which chat messages the stored text came from, and on which of those are deleted."""

import time
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from sqlalchemy import ColumnElement, exists, func, select, text, union

from bot.domain.conversation import IN_SUMMARIES, Conversation, Role
from bot.domain.erasure import byline, is_byline, is_deleted, tombstones_for
from bot.domain.events import DERIVED, Place, key_of
from bot.wording.prompts import DELETED
from storage.db.database import Connection, insert_new, one_of, upsert
from storage.db.prepared import Prepared
from storage.db.tables import button_sets, conversations, edits, entries, inbox, origins, tombstones
from storage.queries.conversations import in_channel

c, e, o, t = conversations.c, entries.c, origins.c, tombstones.c
_made = origins.alias()
_INHERITED = (
    select(o.key, _made.c.key)
    .outerjoin(
        _made,
        (_made.c.conversation_id == o.conversation_id)
        & (_made.c.seq == o.seq)
        & _made.c.key.endswith(f" {DERIVED}"),
    )
    .where(one_of(o.key, "keys"), o.role == "answer")
)
_ADD = Prepared(lambda dialect: insert_new(dialect, origins))
_FROM_ANYWHERE = ("copy", "note")  # roles whose message need not be in the conversation's thread
# On PostgreSQL the clause also takes the table lock that `mark_deleted` waits for.
_TOMBSTONES = Prepared(
    select(t.key, t.at).where(one_of(t.key, "keys")).with_for_update(read=True, key_share=True)
)


def _is_foreign(place: Place) -> ColumnElement[bool]:
    own = key_of(place.platform, place.channel, "")
    return func.substr(o.key, 1, len(own)) != own  # SQLite's LIKE would ignore the letter case


@dataclass(frozen=True)
class Origins:
    connection: Connection

    async def add(self, conversation_id: int, role: Role, seqs_by_key: Sequence[tuple[str, int]]) -> None:
        if seqs_by_key:
            same = {"conversation_id": conversation_id, "role": role}
            rows = [same | {"key": key, "seq": seq} for key, seq in seqs_by_key]
            await self.connection.execute(_ADD, rows)

    async def traced_to(self, conversation_id: int, keys: Collection[str]) -> list[tuple[Role, int]]:
        result = await self.connection.execute(
            select(o.role, o.seq).where(o.key.in_(keys), o.conversation_id == conversation_id)
        )
        return [(row.role, row.seq) for row in result]

    async def summarised_with(self, key: str) -> list[int]:
        noted = select(o.conversation_id).where(o.key == key, o.role == "note").distinct()
        return list(await self.connection.scalars(noted))

    async def keys_of(self, conversation_id: int, seq: int) -> list[str]:
        keys = select(o.key).where(
            o.conversation_id == conversation_id, o.seq == seq, o.role.not_in(IN_SUMMARIES)
        )
        return list(await self.connection.scalars(keys))

    async def bylines_of(self, place: Place, conversation_id: int, sources: Collection[str]) -> list[str]:
        said = select(e.speaker_id, e.at).where(
            e.conversation_id == conversation_id, e.source.in_(sources), e.speaker_id != ""
        )
        return [byline(place.platform, place.channel, *row) for row in await self.connection.execute(said)]

    async def from_elsewhere(self, conversation: Conversation) -> list[tuple[str, int]]:
        is_foreign = _is_foreign(conversation.place)
        result = await self.connection.execute(
            select(o.key, o.seq).where(o.conversation_id == conversation.id, o.role == "copy", is_foreign)
        )
        return [(row.key, row.seq) for row in result]

    async def inherited(self, keys: Collection[str]) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for key, origin in await self.connection.execute(_INHERITED, {"keys": list(keys)}):
            found.setdefault(key, []).extend(filter(None, [origin]))
        return found

    async def held_in(self, place: Place) -> list[str]:
        there = in_channel(place.platform, place.channel) & (c.thread == place.thread)
        keys = select(o.key).join(conversations).where(there, o.role == "copy", _is_foreign(place))
        return list(await self.connection.scalars(keys.distinct()))

    async def has_origin(self, conversation_id: int, seq: int) -> bool:
        traced = exists().where(o.conversation_id == conversation_id, o.seq == seq, o.role == "copy")
        return bool(await self.connection.scalar(select(traced)))

    async def holders(self, platform: str, channel: str, message_id: str, keys: Collection[str]) -> list[int]:
        here = exists().where(c.id == e.conversation_id, in_channel(platform, channel))
        holders = union(
            select(inbox.c.conversation_id).where(inbox.c.key == key_of(platform, channel, message_id)),
            select(e.conversation_id).where(e.source == message_id, here),
            select(o.conversation_id).where(o.key.in_(keys)),
        )
        return list(await self.connection.scalars(holders))

    async def lock(self, conversation_ids: Collection[int]) -> list[int]:
        chosen = select(c.id).where(c.id.in_(conversation_ids)).order_by(c.id)
        return list(await self.connection.scalars(chosen.with_for_update(key_share=True)))

    async def message_ids(self, place: Place) -> set[str]:
        there = in_channel(place.platform, place.channel) & (c.thread == place.thread)
        row = (await self.connection.execute(select(c.id, c.inherited).where(there))).first()
        # What a fork has inherited is not in its thread, and would pass for deleted.
        conversation_id, inherited = row or (None, 0)
        keys = union(
            select(inbox.c.key).where(inbox.c.conversation_id == conversation_id),
            select(o.key).where(
                o.conversation_id == conversation_id, o.role.not_in(_FROM_ANYWHERE), o.seq > inherited
            ),
        ).subquery()
        undeleted = select(keys.c.key).where(~exists().where(tombstones.c.key == keys.c.key))
        said = select(e.source).where(
            e.conversation_id == conversation_id, e.seq > inherited, e.speaker_id != "", e.text != DELETED
        )
        prefix = key_of(place.platform, place.channel, "")
        found = {
            key.removeprefix(prefix) for key in await self.connection.scalars(undeleted) if not is_byline(key)
        }
        return found | set(await self.connection.scalars(said))

    async def note_edit(self, conversation_id: int, key: str, message_id: str) -> None:
        edit = {"conversation_id": conversation_id, "key": key, "message_id": message_id}
        await self.connection.execute(insert_new(self.connection.dialect.name, edits), edit)

    async def edited_by(self, key: str) -> str | None:
        found: str | None = await self.connection.scalar(select(edits.c.message_id).where(edits.c.key == key))
        return found

    async def mark_deleted(self, *keys: str, lasting: bool = False) -> None:
        if self.connection.dialect.name != "sqlite":  # whose writer is alone anyway
            await self.connection.execute(text("LOCK TABLE tombstones IN EXCLUSIVE MODE"))
        new = upsert(self.connection, tombstones)
        again = {"at": new.excluded.at, "lasting": new.excluded.lasting | t.lasting}
        rows = [{"key": key, "at": time.time(), "lasting": lasting} for key in keys]
        await self.connection.execute(new.on_conflict_do_update(index_elements=[t.key], set_=again), rows)

    async def deleted(self, keys: Collection[str]) -> set[str]:
        rows = (
            await self.connection.execute(_TOMBSTONES, {"keys": list(tombstones_for(keys))}) if keys else ()
        )
        found = {row.key: row.at for row in rows}
        return {key for key in keys if is_deleted(key, found)} if found else set()

    async def erase_buttons(self, conversation_id: int, message_id: str) -> None:
        b = button_sets.c
        await self.connection.execute(
            button_sets.delete().where(
                b.conversation_id == conversation_id, b.terms["source"].as_string() == message_id
            )
        )
