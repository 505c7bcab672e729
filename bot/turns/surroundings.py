"""What a question brings from beyond its thread: the messages just before it, and those that it links to."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from bot.context.context import Context
from bot.context.limits import KEPT
from bot.domain.conversation import Entry, Kind
from bot.domain.errors import Refusal, Stopped
from bot.domain.events import Message
from bot.domain.settings import Settings
from bot.domain.tasks import TurnState
from bot.domain.text import one_line
from bot.elsewhere.copies import Copier, origins_of
from bot.elsewhere.reader import ChannelReader, Found
from bot.jobs.cancellation import Cancellation
from bot.jobs.injector import Injector, injectable
from bot.ports.channels import Link, Reading, Span
from bot.ports.platform import Platform
from bot.turns.message_reader import MessageReader
from bot.wording import elsewhere as words
from bot.wording import prompts

_LEAD_IN_AGE = 3_600
_LEAD_IN_SECONDS, _LINK_SECONDS = 3, 15  # to read them
_LINK_PATIENCE = 5
_MOST_LINKS = 5


@injectable
class Surroundings:
    settings: Settings
    platform: Platform
    reader: ChannelReader
    copier: Copier
    cancellation: Cancellation
    injector: Injector
    turn: TurnState

    async def of(self, context: Context, asked: Sequence[Message], known: Sequence[Message]) -> list[Entry]:
        """The entries to store before a question. `known` are stored with it, and need no copy."""
        links = (link for each in asked for link in self.platform.channels.links_in(each.text))
        distinct = list({(link.channel, link.message_id): link for link in links}.values())
        top = next((m for m in asked if m.id == m.place.thread and not m.place.direct), None)
        if context.conversation.last_seq or not (self.settings.lead_in and self.settings.beyond_thread):
            top = None
        followed = distinct[:_MOST_LINKS]
        if not (top or followed):
            return []
        held = {each.id for each in (*asked, *known)} | {entry.source for entry in context.entries}
        held |= {quote.id for each in asked for quote in each.quotes if not quote.left_out}
        tokens, entries = context.share(KEPT) // (len(followed) + bool(top)), list[Entry]()
        with suppress(Stopped):  # the question is still stored, and the turn ends at its next step
            async with self.cancellation.stoppable():
                lead_in, *threads = await asyncio.gather(self._lead_in(top), *map(self._thread, followed))
            for link, found in zip(followed, threads, strict=True):
                entries += await self._linked(context, link, found, held, tokens)
            entries = await self._before(context, lead_in, held, tokens) + entries
        for link in distinct[_MOST_LINKS:][:1]:
            entries += await self._linked(context, link, words.TOO_MANY_LINKS(limit=_MOST_LINKS), held, 0)
        return entries

    async def _lead_in(self, mention: Message | None) -> Found | str:
        """What was found, or why nothing was."""
        if not mention:
            return Found([])
        at, most = mention.first_sent_at or mention.sent_at, self.settings.lead_in
        span = Span(mention.place.channel, at - _LEAD_IN_AGE, at, most, threads=False)
        try:
            # A call to the bot is another conversation's, and would read as a question that is still open.
            return await self.reader.span(span, Reading(patience=0), _LEAD_IN_SECONDS, with_calls=False)
        except Refusal as refusal:
            return str(refusal)

    async def _thread(self, link: Link) -> Found | str:
        try:
            return await self.reader.thread(link, Reading(_LINK_PATIENCE), _LINK_SECONDS)
        except Refusal as refusal:
            return str(refusal)

    async def _before(self, context: Context, found: Found | str, held: set[str], tokens: int) -> list[Entry]:
        if isinstance(found, str):
            return [await self._missing(words.LEAD_IN_NOT_READ(reason=found))]
        wanted = [m for m in reversed(found.messages) if not self._is_held(m, held)]
        entries, gaps = await self._copies(context, found, wanted, held, tokens)
        heading = [await self.copier.note(prompts.LEAD_IN)] if entries else []
        missing = [await self._missing(words.LEAD_IN_IN_PART(reason=gaps))] if gaps else []
        return heading + entries + missing

    async def _linked(
        self, context: Context, link: Link, found: Found | str, held: set[str], tokens: int
    ) -> list[Entry]:
        url = one_line(link.url, 300)
        if isinstance(found, str):
            return [await self._missing(words.LINK_NOT_READ(url=url, reason=found))]
        messages = found.messages
        at = next(n for n, message in enumerate(messages) if message.id == link.message_id)
        nearest = sorted(range(len(messages)), key=lambda n: (n != at, n != 0, abs(n - at)))
        linked = messages[at]
        if linked.place == context.conversation.place:  # the model has this thread, or a summary of it
            nearest, found = [at], Found([linked])
        wanted = [linked, *(messages[n] for n in nearest[1:] if not self._is_held(messages[n], held))]
        entries, gaps = await self._copies(context, found, wanted, held, tokens, is_linked=True)
        missing = [await self._missing(words.LINK_IN_PART(url=url, reason=gaps))] if gaps else []
        return [await self.copier.note(prompts.linked(url)), *entries, *missing]

    async def _copies(
        self,
        context: Context,
        found: Found,
        wanted: Sequence[Message],
        held: set[str],
        tokens: int,
        *,
        is_linked: bool = False,
    ) -> tuple[list[Entry], str]:
        """Copies of as many as fit, in the order of time, and what is missing.

        The first of `wanted` is the one that is pointed at: it always comes, and with its files.
        """
        copies: dict[str, list[Entry]] = {}
        room = tokens
        for message in wanted:
            copy = self.copier.as_entry(message, found.channel_name, files_follow=not copies)
            if is_linked and not copies:
                copy = replace(copy, name=prompts.the_linked_one(copy.name))
            copy = await self.copier.counted(context, copy, tokens // (4 if copies else 2))
            if (room := room - copy.tokens) < 0 and copies:
                break
            copies[message.id] = [copy] if copies else [copy, *await self._files(context, message)]
            held.add(copy.source)
        gaps = found.gaps + ((words.NO_ROOM(count=more),) if (more := len(wanted) - len(copies)) else ())
        return [entry for each in found.messages for entry in copies.get(each.id, ())], " ".join(gaps)

    async def _files(self, context: Context, message: Message) -> list[Entry]:
        reader = self.injector.call(MessageReader, context)
        entries = await reader.entries_of(replace(message, text="", mentioned=False), overheard=True)
        self.turn.notes += reader.complaints
        # Without a source, since the message is no part of this thread. Its copy has what it quotes.
        origins, read_from = origins_of(message), self.copier.read_from(message)
        return [
            replace(entry, source="", speaker_id="", origins=entry.origins + origins, read_from=read_from)
            for entry in entries
            if entry.kind is not Kind.QUOTE
        ]

    def _is_held(self, message: Message, held: set[str]) -> bool:
        return message.id in held or self.copier.link(message) in held

    async def _missing(self, sentence: str) -> Entry:
        self.turn.notes.append(sentence)
        return await self.copier.note(prompts.told_asker(sentence))
