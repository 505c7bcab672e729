"""What is left of entries and messages after a deletion or an erasure."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from bot.context.counting import PER_CALL, PER_MESSAGE
from bot.domain.conversation import Entry
from bot.domain.erasure import byline_of, is_deleted, tombstones_for
from bot.domain.events import Message, Person, Quote, key_of
from bot.ports.store import Records
from bot.wording import prompts

_TOKENS = PER_MESSAGE + 8  # with the speaker's name


def erased(entry: Entry) -> Entry:
    """The entry without its content. Tool calls keep their ids, which their results need."""
    calls = tuple(replace(call, arguments="{}") for call in entry.calls)
    return replace(
        entry,
        text=prompts.DELETED,
        tokens=_TOKENS + PER_CALL * (len(calls) + bool(entry.call_id)),
        name="",
        excerpt=None,
        image=None,
        calls=calls,
        provider_state=None,
    )


def unread(quote: Quote) -> Quote:
    return Quote(quote.channel, quote.id, left_out="unreadable")


async def without_erased(db: Records, messages: Sequence[Message], bot_id: str) -> list[Message]:
    """What may be kept of messages that were read from the chat, oldest first.

    The chat still shows what was erased here, and a forward outlives its original. The bot's own messages may
    repeat what an erased person said before them in their thread, so those go too.
    """

    def keys(message: Message, quote: Quote | None = None) -> tuple[str, ...]:
        place, by = message.place, byline_of(message, quote)
        if quote:
            return () if quote.left_out else (by, key_of(place.platform, quote.channel, quote.id))
        return (
            (by, key_of(place.platform, place.channel, message.id)) if message.sender.id == bot_id else (by,)
        )

    wanted = (key for each in messages for quote in (None, *each.quotes) for key in keys(each, quote))
    if not (tombstones := await db.origins.tombstones(tombstones_for(wanted))):
        return list(messages)

    def is_gone(message: Message, quote: Quote | None = None) -> bool:
        return any(is_deleted(key, tombstones) for key in keys(message, quote))

    kept, erased_in = [], defaultdict[str, set[Person]](set)
    for message in messages:
        speakers = erased_in[message.place.thread]
        if message.sender.id != bot_id and is_gone(message):
            speakers.add(message.sender)
        elif message.sender.id != bot_id or not any(
            is_gone(replace(message, sender=each)) for each in (message.sender, *speakers)
        ):
            quotes = tuple(unread(quote) if is_gone(message, quote) else quote for quote in message.quotes)
            kept.append(replace(message, quotes=quotes))
    return kept
