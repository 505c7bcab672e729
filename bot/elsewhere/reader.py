"""Reading other places on someone's behalf. All that comes out has passed the rule of who may read."""

import asyncio
import math
from collections import Counter
from collections.abc import Awaitable
from contextlib import suppress
from dataclasses import dataclass, replace

from bot.domain.access import Audience, Denial, usable_since
from bot.domain.errors import ChatUnavailable, Refusal
from bot.domain.events import Message, Person, Place, Quote, derived_key, key_of, left_out_message
from bot.domain.settings import Settings
from bot.domain.text import one_line, storable, storable_message
from bot.jobs.command_parser import CommandParser
from bot.jobs.erased import without_erased
from bot.jobs.injector import injectable
from bot.jobs.store import JobStore
from bot.ports.channels import Link, Reading, Span
from bot.ports.platform import Platform
from bot.wording import elsewhere as words
from bot.wording.left_out import REASONS

_FACTS_SECONDS = 15
_OUTAGE_SECONDS, _PAUSE_SECONDS = 90, 1
_THREAD_MESSAGES = 500


@dataclass(frozen=True)
class Found:
    """The messages that may be used here, oldest first, and what is missing among them."""

    messages: list[Message]
    channel_name: str = ""  # empty for the conversation's own channel
    gaps: tuple[str, ...] = ()  # sentences for both the asker and the model
    commands: frozenset[str] = frozenset()  # the ids of those that were commands, which no model gets


@injectable
class ChannelReader:
    """Its methods raise Refusal, with the cause, if nothing can or may be read."""

    settings: Settings
    platform: Platform
    store: JobStore
    place: Place
    asker: Person
    parse_command: CommandParser

    async def span(self, span: Span, reading: Reading, seconds: float, *, with_calls: bool = True) -> Found:
        """A stretch of the conversation's own channel, or as much as can be read in that time.

        `with_calls` keeps the messages that mention the bot.
        """
        self._check_config()
        await self._read(self.platform.channels.read_span(span, reading), reading, seconds)
        reading.messages = {m.id: m for m in reading.messages.values() if with_calls or not m.mentioned}
        since = (await self._usable(span.channel, reading.oldest))[0] if reading.messages else 0
        return await self._found(reading, since, "")

    async def thread(self, link: Link, reading: Reading, seconds: float) -> Found:
        self._check_config()
        since, name = await self._usable(link.channel, math.inf)
        await self._read(
            self.platform.channels.read_thread(link, _THREAD_MESSAGES, reading), reading, seconds
        )
        if reading.oldest < since:  # only now is it worth finding out exactly when each member came
            since, name = await self._usable(link.channel, reading.oldest)
        if why := reading.skipped.get(link.message_id):
            raise Refusal(REASONS[why](platform=self.platform.name))
        if not (linked := reading.messages.get(link.message_id)):
            raise Refusal(words.TOO_SLOW() if reading.is_partial else words.NOT_FOUND())
        if linked.sent_at < since:
            raise Refusal(words.BEFORE_JOINING())
        return await self._found(
            reading, since, "" if link.channel == self.place.channel else name, linked.id
        )

    async def is_usable(self, channel: str, oldest: float) -> bool:
        """Whether the channel's messages from that time on may be used here. False if in doubt.

        False makes the caller erase copies and summaries, so a short outage is waited out.
        """
        with suppress(Refusal, TimeoutError):
            async with asyncio.timeout(_OUTAGE_SECONDS):
                while True:
                    try:
                        return (await self._usable(channel, oldest))[0] <= oldest
                    except ChatUnavailable:
                        await asyncio.sleep(_PAUSE_SECONDS)
        return False

    async def usable_since(self, oldest: float) -> float:
        """From when on this channel's own messages may be used here. It is exact only if after `oldest`."""
        return (await self._usable(self.place.channel, oldest))[0]

    async def check_quote(self, quote: Quote) -> None:
        """A reply can name any message that the bot can fetch, even one that is hidden from the asker."""
        if (sent_at := quote.fetched_from) is None:
            return
        if quote.in_thread:
            since = await self._readable_since(sent_at)
        else:
            self._check_config()
            since = (await self._usable(quote.channel, sent_at))[0]
        if sent_at < since:
            raise Refusal(words.BEFORE_JOINING())

    async def without_hidden(self, earlier: list[Message]) -> list[Message]:
        """A thread's past, with a mark for each message that is from before the asker could read.

        Only the asker counts here, or one newcomer would keep the bot out of every thread under way.
        """
        if not earlier:
            return []
        try:
            since = await self._readable_since(min(message.sent_at for message in earlier))
        except Refusal:
            since = math.inf
        return [
            each
            if each.sent_at >= since
            else left_out_message(each.id, each.place, each.sent_at, "unreadable")
            for each in earlier
        ]

    async def _readable_since(self, oldest: float) -> float:
        """From when on the asker reads the conversation's own channel."""
        if self.place.direct:
            return 0
        here, _ = await self._audiences(self.place.channel, oldest)
        since = usable_since(here, Audience(here.channel), self.asker.id)
        return math.inf if isinstance(since, Denial) else since

    def _check_config(self) -> None:
        if not self.settings.beyond_thread:
            raise Refusal(words.TURNED_OFF())

    async def _read(self, work: Awaitable[None], reading: Reading, seconds: float) -> None:
        try:
            async with asyncio.timeout(seconds):
                await work
        except (Refusal, TimeoutError) as error:
            if not reading.messages:
                raise (error if isinstance(error, Refusal) else Refusal(words.TOO_SLOW())) from None
            reading.is_partial = True

    async def _usable(self, channel: str, oldest: float) -> tuple[float, str]:
        """From when on the channel's messages may be used here, and its name."""
        source, here = await self._audiences(channel, oldest)
        since = usable_since(source, here, self.asker.id)
        if isinstance(since, Denial):
            # One sentence for two causes, so that nobody can find out which channels exist.
            raise Refusal(words.NOT_FOR_ALL() if since is Denial.OTHERS else words.NOT_READABLE())
        return since, one_line(storable(source.name or channel), 80)

    async def _audiences(self, channel: str, oldest: float) -> tuple[Audience, Audience]:
        try:
            async with asyncio.timeout(_FACTS_SECONDS):
                return await self.platform.channels.audiences(channel, self.place, self.asker.id, oldest)
        except TimeoutError:
            raise ChatUnavailable(words.TOO_SLOW()) from None

    async def _found(self, reading: Reading, since: float, channel_name: str, linked: str = "") -> Found:
        limit = self.settings.limits.message_characters
        readable = [storable_message(m, limit) for m in reading.messages.values() if m.sent_at >= since]
        usable = await self.without_erased(sorted(readable, key=lambda message: message.sent_at))
        if linked and not any(message.id == linked for message in usable):
            raise Refusal(words.WAS_ERASED())
        skipped = Counter(reading.skipped.values()).items()
        gaps = [words.SKIPPED[why](platform=self.platform.name, count=count) for why, count in skipped]
        if withheld := len(reading.messages) - len(readable):
            gaps.append(words.WITHHELD(count=withheld))
        if erased := len(readable) - len(usable):
            gaps.append(words.ERASED(count=erased))
        if reading.is_partial:
            gaps.append(words.PARTIAL())
        commands = frozenset(m.id for m in usable if not m.sender.bot and self.parse_command(m.text))
        said = [message for message in usable if message.id not in commands or message.id == linked]
        return Found(await self._with_inherited(said), channel_name, tuple(gaps), commands)

    async def _with_inherited(self, messages: list[Message]) -> list[Message]:
        """Our own messages keep the restrictions of what they may quote.

        An answer has its own. A card, or an answer that is still being written, has all of its thread's.
        """
        restrictions, me = self.store.restrictions, self.platform.channels.bot_id
        own = {m.id: m for m in messages if m.sender.id == me}
        if not (restrictions.may_apply and own):
            return messages
        keys = {m.id: key_of(m.place.platform, m.place.channel, m.id) for m in own.values()}
        async with self.store.reading() as db:
            answers = await db.origins.inherited(keys.values())
            places = {m.place for m in own.values() if keys[m.id] not in answers}
            held = {place: set(map(derived_key, await db.origins.held_in(place))) for place in places}
        for each in own.values():
            origins = answers.get(keys[each.id], held.get(each.place, ()))
            barred = (key for key in origins if not restrictions.allow(None, [key]))
            own[each.id] = replace(each, inherited=tuple(barred))
        return [own.get(each.id, each) for each in messages]

    async def without_erased(self, messages: list[Message]) -> list[Message]:
        if not messages:
            return []
        async with self.store.reading() as db:
            return await without_erased(db, messages, self.platform.channels.bot_id)
