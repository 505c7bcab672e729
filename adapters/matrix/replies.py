"""What a Matrix reply points at. The copy in a reply's own body is not used, since anyone can forge it."""

from dataclasses import replace

from adapters.matrix.encryption import Encryption
from adapters.matrix.fields import Json, related
from adapters.matrix.history import History
from adapters.matrix.parsing import Parser, replied_to
from bot.domain.events import Message, Quote
from bot.domain.text import both_ends

_REMINDER_CHARACTERS = 2000


class Replies:
    """Fetches the message that another replies to."""

    def __init__(self, history: History, encryption: Encryption) -> None:
        self._history = history
        self._encryption = encryption

    async def completed(self, parser: Parser, message: Message, clear: Json) -> Message:
        """The message with its quote. `clear` is its decrypted event."""
        if not (target := replied_to(clear)):
            return message
        place = message.place
        raw = await self._history.event(place.channel, target)
        original = self._encryption.decrypt_event(place.channel, raw) or raw
        if message.mentioned and not place.direct:
            if place.thread == message.id and (thread := related(original, "m.thread")):
                place = replace(place, thread=thread)  # from an app that does not know threads
            mentioned = not parser.only_inherits_mention(clear, original)
            message = replace(message, place=place, mentioned=mentioned)
        quoted = self._history.as_message(parser.with_own(), place.channel, raw)
        if quoted is None:
            quote = Quote(place.channel, target, left_out=parser.why_left_out(original))
        elif quoted.place == place and place.thread:  # the core has it, and needs only to know which one
            text = "\n".join(filter(None, (quoted.text, *(file.name for file in quoted.files))))
            quote = Quote(place.channel, target, quoted.sender.label, both_ends(text, _REMINDER_CHARACTERS))
            quote = replace(quote, fetched_from=quoted.sent_at, in_thread=True)
        else:
            quote = Quote(place.channel, target, quoted.sender.label, quoted.text, quoted.files)
            quote = quote if quoted.place == place else replace(quote, fetched_from=quoted.sent_at)
        if quoted:
            quote = replace(quote, author_id=quoted.sender.id, sent_at=quoted.sent_at)
        return replace(message, quotes=(quote,))

    async def fetched(self, parser: Parser, message: Message) -> Message:
        """The same, for a message that was read from history."""
        if message.left_out:
            return message
        room_id = message.place.channel
        raw = await self._history.event(room_id, message.id)
        return await self.completed(parser, message, self._encryption.decrypt_event(room_id, raw) or {})
