"""Copies: other places' messages as entries of this conversation, each traced to its original."""

import time
from collections.abc import Iterable
from dataclasses import replace

from bot.context.context import Context
from bot.context.counting import counted, with_excerpt_if_long
from bot.context.limits import EXCERPT
from bot.context.stamps import Clock
from bot.domain.conversation import Entry, Kind
from bot.domain.erasure import byline_of, bylines_of
from bot.domain.events import Message, Place, key_of
from bot.domain.settings import Settings
from bot.jobs.injector import injectable
from bot.ports.llm import Counter
from bot.ports.platform import Platform
from bot.wording import prompts

_WIDEST_SEQ = 999_999  # a copy's mark holds its seq, which it does not have yet when it is counted


def origins_of(message: Message) -> tuple[str, ...]:
    """The keys of all whose deletion must erase a copy of the message's text."""
    place = message.place
    parts = [(place.channel, message.id), (place.channel, message.edit_id)]
    quotes = [quote for quote in message.quotes if not quote.left_out]
    parts += [(quote.channel, quote.id) for quote in quotes]
    keys = (key_of(place.platform, channel, each) for channel, each in parts if each)
    bylines = (*bylines_of(message), *(byline_of(message, quote) for quote in quotes))
    return (*keys, *bylines, *message.inherited)


def is_reply(message: Message) -> bool:
    return message.place.thread not in ("", message.id)


def by_thread(messages: Iterable[Message]) -> list[list[Message]]:
    """Messages that are in the order of time, with each thread's together."""
    threads: dict[str, list[Message]] = {}
    for message in messages:
        threads.setdefault(message.place.thread or message.id, []).append(message)
    return list(threads.values())


@injectable
class Copier:
    settings: Settings
    platform: Platform
    place: Place
    counter: Counter

    def link(self, message: Message) -> str:
        place = message.place if is_reply(message) else replace(message.place, thread="")
        return self.platform.link(place, message.id)

    def when(self, at: float) -> str:
        return f"{Clock(self.settings.zone).local(at):%Y-%m-%d %H:%M}"

    def as_entry(self, message: Message, channel_name: str = "", *, files_follow: bool = False) -> Entry:
        """A copy that is still to be counted. Unless its files follow, it names them as not read."""
        files = [file for quote in message.quotes for file in quote.files] + list(message.files)
        unread = [] if files_follow else [prompts.file_not_copied(file.name) for file in files]
        return Entry(
            Kind.COPY,
            "\n".join(filter(None, (message.text, *map(prompts.forwarded, message.quotes), *unread))),
            tokens=0,
            at=message.sent_at,
            seq=_WIDEST_SEQ,
            speaker=message.sender.label,
            source=self.link(message),
            name=prompts.copied_from(channel_name, self.when(message.sent_at), is_reply=is_reply(message)),
            origins=origins_of(message),
            read_from=self.read_from(message),
        )

    def read_from(self, message: Message) -> tuple[str, float] | None:
        return None if message.place == self.place else (message.place.channel, message.sent_at)

    async def counted(self, context: Context, copy: Entry, most_tokens: int) -> Entry:
        return await with_excerpt_if_long(self.counter, copy, most_tokens, context.share(EXCERPT))

    async def note(self, text: str) -> Entry:
        """Our own words to the model: what the copies after it are, or why there are none."""
        return await counted(self.counter, Entry(Kind.COPY, text, 0, time.time()))
