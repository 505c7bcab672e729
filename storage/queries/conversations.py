"""Queries on conversations."""

import logging
import time
from dataclasses import dataclass
from dataclasses import fields as dataclass_fields
from typing import Any, TypeVar, Unpack

from pydantic import TypeAdapter, ValidationError
from sqlalchemy import (
    ColumnElement,
    Insert,
    and_,
    bindparam,
    delete,
    exists,
    func,
    select,
    union_all,
    update,
)

from bot.domain.conversation import (
    Ancestor,
    BeforeNew,
    ChannelNote,
    Conversation,
    ConversationChanges,
    Kind,
    Omissions,
    ReportedCount,
    RunningCount,
)
from bot.domain.events import Place, key_of
from bot.ports.platform import KnownThread
from storage.db.column_types import Hint
from storage.db.connection import Row
from storage.db.database import Connection, upsert_for
from storage.db.prepared import Prepared
from storage.db.tables import checkpoints, conversations, entries, inbox, team_notes

logger = logging.getLogger(__name__)
T = TypeVar("T")

c = conversations.c
UNPLACED = "fork of "  # starts the `thread` of a fork whose first message is still to be posted
_OPENING_CHARACTERS = 200
OMISSIONS = TypeAdapter(dict[str, Omissions])
_REPORTED_COUNT = TypeAdapter(ReportedCount)
_RUNNING_COUNT = TypeAdapter(RunningCount)
_SEQS = TypeAdapter(tuple[int, ...])
_COPIED_FROM = TypeAdapter(dict[str, float])
_CHANNEL_NOTES = TypeAdapter(tuple[ChannelNote, ...])
_ANCESTORS = TypeAdapter(tuple[Ancestor, ...])
_BEFORE_NEW = TypeAdapter(tuple[BeforeNew, ...])
_PLAIN = [
    field.name
    for field in dataclass_fields(Conversation)
    if field.name in c and not isinstance(c[field.name].type, Hint)
]


def place_of(row: Row) -> Place:
    return Place(row.platform, row.channel, row.thread, row.direct)


def conversation_of(row: Row) -> Conversation:
    stored = row._asdict()
    return Conversation(
        place=place_of(row),
        reported_count=_if_whole(_REPORTED_COUNT, row.anchor),
        running_count=_if_whole(_RUNNING_COUNT, row.running_count),
        omissions=_if_whole(OMISSIONS, row.omissions) or {},
        edited=_if_whole(_SEQS, row.edited) or (),
        channel_notes=_if_whole(_CHANNEL_NOTES, row.channel_notes) or (),
        copied_from=_if_whole(_COPIED_FROM, row.copied_from) or {},
        ancestors=_if_whole(_ANCESTORS, row.ancestors) or (),
        before_new=_if_whole(_BEFORE_NEW, row.before_new) or (),
        **{name: stored[name] for name in _PLAIN},
    )


def _if_whole(parser: TypeAdapter[T], hint: Any) -> T | None:
    try:
        return None if hint is None else parser.validate_python(hint)
    except ValidationError:
        logger.warning("a damaged JSON column of a conversation is ignored")
        return None


def in_channel(platform: str, channel: str) -> ColumnElement[bool]:
    return and_(c.platform == platform, c.channel == channel)


async def past_doomed(connection: Connection, conversation_id: int, seq: int) -> int:
    """This seq, or the last that an unfinished cleanup is deleting, if that is later."""
    return max(seq, await connection.scalar(select(c.doomed).where(c.id == conversation_id)) or 0)


_IN_CHANNEL = and_(c.platform == bindparam("on"), c.channel == bindparam("within"))
_TOUCH = Prepared(
    update(conversations).where(_IN_CHANNEL, c.thread == bindparam("under")).returning(conversations)
)
_update = update(conversations).where(c.id == bindparam("conversation")).returning(conversations)
_CHANGE = Prepared(_update)
_REVISE = Prepared(_update.values(revision=c.revision + 1))


@Prepared
def _open(dialect: str) -> Insert:
    defaults = {
        key: select(c[key]).where(_IN_CHANNEL, c.thread == "").scalar_subquery()
        for key in ("model", "effort")
    }
    statement = upsert_for(dialect, conversations).values(defaults)
    return statement.on_conflict_do_update(
        index_elements=[c.platform, c.channel, c.thread],
        set_={"active_at": statement.excluded.active_at, "joined": True},
    ).returning(conversations)


@dataclass(frozen=True)
class Conversations:
    connection: Connection

    async def get(self, conversation_id: int) -> Conversation:
        result = await self.connection.execute(select(conversations).where(c.id == conversation_id))
        return conversation_of(result.one())

    async def touch(self, place: Place) -> Conversation | None:
        there = {"on": place.platform, "within": place.channel, "under": place.thread}
        # A Matrix DM stops being one when a third person is invited.
        now = {"active_at": _activity(place), "direct": place.direct}
        result = await self.connection.execute(_TOUCH, there | now)
        row = result.first()
        return conversation_of(row) if row else None

    async def open(self, place: Place) -> Conversation:
        values = vars(place) | {"on": place.platform, "within": place.channel, "active_at": _activity(place)}
        result = await self.connection.execute(_open, values)
        return conversation_of(result.one())

    async def change(self, conversation_id: int, **changes: Unpack[ConversationChanges]) -> Conversation:
        return await self._update(_CHANGE, conversation_id, dict(changes))

    async def _update(
        self, statement: Prepared, conversation_id: int, fields: dict[str, Any]
    ) -> Conversation:
        if "omissions" in fields:
            fields["omissions"] = OMISSIONS.dump_python(fields["omissions"], mode="json")
        if "channel_notes" in fields:
            fields["channel_notes"] = [vars(note) for note in fields["channel_notes"]]
        if "before_new" in fields:
            fields["before_new"] = [vars(each) for each in fields["before_new"]]
        if "reported_count" in fields:
            fields["anchor"] = (count := fields.pop("reported_count")) and vars(count)
        fields["running_count"] = (running := fields.get("running_count")) and vars(running)
        result = await self.connection.execute(statement, {"conversation": conversation_id, **fields})
        return conversation_of(result.one())

    async def revise(self, conversation_id: int, **changes: Unpack[ConversationChanges]) -> Conversation:
        revised = await self._update(_REVISE, conversation_id, dict(changes))
        await self.connection.execute(
            delete(checkpoints).where(checkpoints.c.conversation_id == conversation_id, checkpoints.c.draft)
        )
        return revised

    async def holding(self, platform: str, channel: str, message_id: str) -> int | None:
        received = select(inbox.c.conversation_id).where(inbox.c.key == key_of(platform, channel, message_id))
        read_later = select(entries.c.conversation_id).where(
            entries.c.source == message_id,
            exists().where(c.id == entries.c.conversation_id, in_channel(platform, channel)),
        )
        noted = select(team_notes.c.conversation_id).where(  # which outlives its conversation's cleanup
            team_notes.c.key == key_of(platform, channel, message_id)
        )
        found: int | None = await self.connection.scalar(union_all(received, read_later, noted).limit(1))
        return found

    async def threads_of(self, platform: str, channel: str, person_id: str, limit: int) -> list[KnownThread]:
        opening = (
            select(func.substr(entries.c.text, 1, _OPENING_CHARACTERS))
            .where(entries.c.conversation_id == c.id, entries.c.seq > c.doomed)
            .where(entries.c.kind == Kind.USER, ~entries.c.withdrawn)
            .order_by(entries.c.seq)
            .limit(1)
        )
        result = await self.connection.execute(
            select(conversations, opening.scalar_subquery().label("opening"))
            .where(
                in_channel(platform, channel),
                c.thread != "",
                c.id.in_(select(inbox.c.conversation_id).where(inbox.c.person_id == person_id)),
            )
            .order_by(c.active_at.desc())
            .limit(limit)
        )
        return [KnownThread(place_of(row), row.opening or "", row.active_at) for row in result]

    async def followed(self, platform: str, since: float, limit: int) -> list[Place]:
        result = await self.connection.execute(
            select(conversations)
            .where(c.platform == platform, c.active_at >= since, ~c.thread.startswith(UNPLACED))
            .order_by(c.active_at.desc())
            .limit(limit)
        )
        return [place_of(row) for row in result]

    async def default_model(self, place: Place) -> str | None:
        defaults = select(c.model).where(in_channel(place.platform, place.channel), c.thread == "")
        model: str | None = await self.connection.scalar(defaults)
        return model

    async def move_channel(self, platform: str, old: str, new: str) -> None:
        if not await self.connection.scalar(
            select(exists().where(in_channel(platform, new), c.thread == ""))
        ):
            await self.connection.execute(
                update(conversations).where(in_channel(platform, old), c.thread == "").values(channel=new)
            )


def _activity(place: Place) -> float | None:
    """A channel's defaults are no conversation that could fall idle."""
    return time.time() if place.thread or place.direct else None
