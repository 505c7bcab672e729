"""Queries on the stored buttons."""

from dataclasses import dataclass, replace

from pydantic import TypeAdapter
from sqlalchemy import Select, exists, or_, select, update

from bot.domain.button_sets import ButtonRules, ButtonSet
from bot.domain.events import Person
from storage.db.database import Connection, upsert
from storage.db.tables import button_sets, conversations
from storage.queries.conversations import in_channel

b = button_sets.c
_TERMS = TypeAdapter(ButtonRules)
_BUTTON_SET = select(b.key, b.conversation_id, b.terms, b.pressed)


@dataclass(frozen=True)
class ButtonSets:
    connection: Connection

    async def add(self, button_set: ButtonSet) -> None:
        terms = _TERMS.dump_python(button_set.rules, mode="json")
        await self.connection.execute(
            upsert(self.connection, button_sets)
            .values(conversation_id=button_set.conversation_id, key=button_set.key, terms=terms)
            .on_conflict_do_update(index_elements=[b.key], set_={"terms": terms})
        )

    async def shown_in(self, key: str, message_id: str) -> None:
        await self.connection.execute(update(button_sets).where(b.key == key).values(message_id=message_id))

    async def find(self, platform: str, channel: str, card: str) -> ButtonSet | None:
        here = exists().where(conversations.c.id == b.conversation_id, in_channel(platform, channel))
        found = await self._all(_BUTTON_SET.where(or_(b.key == card, b.message_id == card), here))
        return found[0] if found else None

    async def latest(self, conversation_id: int, limit: int) -> list[ButtonSet]:
        return await self._all(
            _BUTTON_SET.where(b.conversation_id == conversation_id).order_by(b.id.desc()).limit(limit)
        )

    async def press(self, button_set: ButtonSet, icon: str, by: Person | None = None) -> bool:
        terms = _TERMS.dump_python(replace(button_set.rules, answered_by=by), mode="json")
        result = await self.connection.execute(
            update(button_sets)
            .where(b.key == button_set.key, b.pressed == " ".join(button_set.pressed))
            .values(pressed=" ".join((*button_set.pressed, icon)), **({"terms": terms} if by else {}))
        )
        return bool(result.rowcount)

    async def _all(self, query: Select[str, int, object, str]) -> list[ButtonSet]:
        return [
            ButtonSet(key, conversation_id, _TERMS.validate_python(terms), tuple(pressed.split()))
            for key, conversation_id, terms, pressed in await self.connection.execute(query)
        ]
