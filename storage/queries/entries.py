"""Queries on entries: the append-only history of each conversation."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from itertools import accumulate
from typing import Any

from sqlalchemy import (
    ColumnElement,
    Select,
    and_,
    bindparam,
    case,
    func,
    insert,
    null,
    select,
    text,
    union_all,
    update,
)

from bot.domain.conversation import Conversation, Entry, Kind, is_set_aside
from bot.domain.llm import Image, ToolCall
from storage.db.database import Connection, one_of
from storage.db.prepared import Prepared
from storage.db.tables import conversations, entries
from storage.queries.conversations import past_doomed
from storage.search import drop_index, forget

e = entries.c
_PAGE_CHARACTERS = 1_000_000


def _select(body: ColumnElement[Any]) -> Select[Any]:
    light = (column for column in e if column.name not in ("text", "data", "conversation_id", "withdrawn"))
    return select(*light, body.label("text")).where(e.conversation_id == bindparam("conversation"))


_WHOLE = _select(e.text)
_is_set_aside = is_set_aside(e, bindparam("set_aside"))
_shown = _select(case((_is_set_aside, ""), else_=func.coalesce(e.excerpt, e.text))).where(~e.withdrawn)
_CONTEXT = Prepared(
    union_all(
        _shown.where(text("kind = 'pin'"), e.seq > bindparam("floor")),  # a literal, or the index goes unused
        _shown.where(e.kind != Kind.PIN, e.kind != Kind.ASIDE, e.seq > bindparam("after")),
        _shown.where(one_of(e.seq, "also")),
    )
)
_LENGTHEN = Prepared(
    update(conversations)
    .where(conversations.c.id == bindparam("conversation"))
    .values(last_seq=conversations.c.last_seq + bindparam("by"))
    .returning(conversations.c.last_seq)
)
_DROP_COUNT = Prepared(
    update(conversations)
    .where(conversations.c.id == bindparam("conversation"), conversations.c.running_count.is_not(None))
    .values(running_count=null())
)
_APPEND = Prepared(insert(entries))


def _entry_of(row: Sequence[Any]) -> Entry:
    seq, kind, tokens, at, speaker, speaker_id, source, name, calls, call_id, provider_state, *content = row
    media_type, excerpt, body = content
    return Entry(
        kind=Kind(kind),
        text=body,
        tokens=tokens,
        at=at,
        seq=seq,
        speaker=speaker,
        speaker_id=speaker_id,
        source=source,
        name=name,
        excerpt=excerpt,
        image=Image(media_type, b"", seq) if media_type else None,
        calls=tuple(ToolCall(**call) for call in calls) if calls else (),
        call_id=call_id,
        provider_state=provider_state,
    )


def _values_of(entry: Entry) -> dict[str, Any]:
    values: dict[str, Any] = dict(vars(entry), calls=[asdict(call) for call in entry.calls] or None)
    del values["origins"], values["read_from"]  # which are stored elsewhere
    image, values["carried"] = values.pop("image"), values.pop("provider_state")
    if image and not image.data:  # not loaded, so the stored bytes stay
        return values
    return values | {"media_type": image and image.media_type, "data": image and image.data}


@dataclass(frozen=True)
class Entries:
    connection: Connection

    async def append(self, conversation_id: int, entries_to_add: Sequence[Entry], /) -> list[Entry]:
        if not entries_to_add:
            return []
        result = await self.connection.execute(
            _LENGTHEN, {"conversation": conversation_id, "by": len(entries_to_add)}
        )
        first = result.scalar_one() - len(entries_to_add) + 1
        numbered = [replace(entry, seq=seq) for seq, entry in enumerate(entries_to_add, first)]
        rows = [_values_of(entry) | {"conversation_id": conversation_id} for entry in numbered]
        await self.connection.execute(_APPEND, rows)
        return numbered

    async def context(self, conversation: Conversation, after: int, also: Sequence[int] = ()) -> list[Entry]:
        bounds = {"floor": conversation.floor, "after": after, "set_aside": conversation.set_aside}
        result = await self.connection.execute(
            _CONTEXT, {"conversation": conversation.id, "also": list(also), **bounds}
        )
        return sorted(map(_entry_of, result), key=lambda entry: entry.seq)

    async def images(self, conversation_id: int, seqs: Sequence[int]) -> dict[int, Image]:
        result = await self.connection.execute(
            select(e.seq, e.media_type, e.data).where(e.conversation_id == conversation_id, e.seq.in_(seqs))
        )
        return {seq: Image(media_type, data, seq) for seq, media_type, data in result if data}

    async def at(self, conversation_id: int, seqs: Sequence[int]) -> list[Entry]:
        return await self._whole(conversation_id, e.seq.in_(seqs)) if seqs else []

    async def from_source(self, conversation_id: int, source: str) -> list[Entry]:
        return await self._whole(conversation_id, e.source == source)

    async def results_of(self, conversation_id: int, tool: str, after: int) -> list[Entry]:
        return await self._whole(conversation_id, e.call_id != "", e.speaker == tool, e.seq > after)

    async def page(self, conversation_id: int, after: int, limit: int) -> list[Entry]:
        wanted = and_(e.seq > await past_doomed(self.connection, conversation_id, after), ~e.withdrawn)
        result = await self.connection.execute(
            select(e.seq, func.length(e.text))
            .where(e.conversation_id == conversation_id, wanted)
            .order_by(e.seq)
            .limit(limit)
        )
        sizes = result.all()
        starts = accumulate((size for _, size in sizes), initial=0)
        within = [seq for (seq, _), start in zip(sizes, starts, strict=False) if start < _PAGE_CHARACTERS]
        return await self._whole(conversation_id, wanted, e.seq <= within[-1]) if within else []

    async def read(
        self, conversation: Conversation, seq: int, start: int, length: int
    ) -> tuple[str, int] | None:
        if not conversation.floor < seq <= conversation.last_seq:
            return None
        result = await self.connection.execute(
            select(func.substr(e.text, start + 1, length), func.length(e.text)).where(
                e.conversation_id == conversation.id, e.seq == seq, ~e.withdrawn
            )
        )
        row = result.first()
        return (row[0], row[1]) if row else None

    async def reindex_from(self, conversation_id: int, floor: int) -> None:
        await drop_index(self.connection, conversation_id, unless_from=floor)

    async def withdraw(self, conversation_id: int, seqs: Sequence[int]) -> None:
        await self.connection.execute(_DROP_COUNT, {"conversation": conversation_id})
        await self.connection.execute(
            update(entries)
            .where(e.conversation_id == conversation_id, e.seq.in_(seqs))
            .values(withdrawn=True)
        )

    async def rewrite(self, conversation_id: int, replacements: Sequence[Entry], /) -> None:
        await self.connection.execute(_DROP_COUNT, {"conversation": conversation_id})
        await forget(self.connection, conversation_id, [entry.seq for entry in replacements])
        for entry in replacements:
            await self.connection.execute(
                update(entries)
                .where(e.conversation_id == conversation_id, e.seq == entry.seq)
                .values(_values_of(entry))
            )

    async def _whole(self, conversation_id: int, *conditions: ColumnElement[bool]) -> list[Entry]:
        result = await self.connection.execute(_WHOLE.where(*conditions), {"conversation": conversation_id})
        return sorted(map(_entry_of, result), key=lambda entry: entry.seq)
