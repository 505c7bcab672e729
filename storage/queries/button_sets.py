"""Queries on the stored buttons."""

from dataclasses import dataclass

from pydantic import TypeAdapter
from sqlalchemy import Select, exists, or_, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from bot.domain.button_sets import Offer, Terms
from storage.db.database import upsert
from storage.db.tables import conversations, offers
from storage.queries.conversations import in_channel

o = offers.c
_TERMS = TypeAdapter(Terms)
_OFFER = select(o.key, o.conversation_id, o.terms, o.pressed)


@dataclass(frozen=True)
class Offers:
    connection: AsyncConnection

    async def add(self, offer: Offer) -> None:
        terms = _TERMS.dump_python(offer.terms, mode="json")
        await self.connection.execute(
            upsert(self.connection, offers)
            .values(conversation_id=offer.conversation_id, key=offer.key, terms=terms)
            .on_conflict_do_update(index_elements=[o.key], set_={"terms": terms})
        )

    async def shown_in(self, key: str, message_id: str) -> None:
        await self.connection.execute(update(offers).where(o.key == key).values(message_id=message_id))

    async def find(self, platform: str, channel: str, card: str) -> Offer | None:
        here = exists().where(conversations.c.id == o.conversation_id, in_channel(platform, channel))
        found = await self._all(_OFFER.where(or_(o.key == card, o.message_id == card), here))
        return found[0] if found else None

    async def latest(self, conversation_id: int, limit: int) -> list[Offer]:
        return await self._all(
            _OFFER.where(o.conversation_id == conversation_id).order_by(o.id.desc()).limit(limit)
        )

    async def press(self, offer: Offer, icon: str) -> bool:
        result = await self.connection.execute(
            update(offers)
            .where(o.key == offer.key, o.pressed == " ".join(offer.pressed))
            .values(pressed=" ".join((*offer.pressed, icon)))
        )
        return bool(result.rowcount)

    async def _all(self, query: Select[str, int, object, str]) -> list[Offer]:
        return [
            Offer(key, conversation_id, _TERMS.validate_python(terms), tuple(pressed.split()))
            for key, conversation_id, terms, pressed in await self.connection.execute(query)
        ]
