"""What is left of entries and messages after a deletion or an erasure."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from bot.context.counting import PER_CALL, PER_MESSAGE
from bot.domain.conversation import Entry
from bot.domain.erasure import byline_of, bylines_of
from bot.domain.events import Message, Quote, key_of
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

    The chat still shows what was erased here, and a forward outlives its original.
    """

    def keys(message: Message, quote: Quote | None = None) -> list[str]:
        platform, channel = message.place.platform, message.place.channel
        if quote:
            return (
                []
                if quote.left_out
                else [byline_of(message, quote), key_of(platform, quote.channel, quote.id)]
            )
        return bylines_of(message) + [key_of(platform, channel, message.id)] * (message.sender.id == bot_id)

    def is_gone(message: Message, quote: Quote | None = None) -> bool:
        return bool(deleted) and not deleted.isdisjoint(keys(message, quote))

    messages = list(_with_follows(messages, bot_id))
    deleted = await db.origins.deleted(
        {key for each in messages for quote in (None, *each.quotes) for key in keys(each, quote)}
    )
    return [
        replace(each, quotes=tuple(unread(quote) if is_gone(each, quote) else quote for quote in each.quotes))
        for each in messages
        if not is_gone(each)
    ]


def _with_follows(messages: Sequence[Message], bot_id: str) -> Iterator[Message]:
    speakers: dict[str, set[str]] = defaultdict(set)  # by thread
    for message in messages:
        before = speakers[message.place.thread]
        if message.sender.id == bot_id:
            yield replace(message, follows=tuple(sorted(before)))
        else:
            before.add(message.sender.id)
            yield message
