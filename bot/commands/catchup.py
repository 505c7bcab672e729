"""!catchup: sum up the channel and its threads.

Its messages are copied into the conversation, and a question about them is asked. The rest is an ordinary
turn, whose compaction reads in pieces what does not fit, and after which recall finds the originals.
"""

import asyncio
from dataclasses import replace
from datetime import datetime

from bot.commands.registry import command
from bot.context.counting import counted
from bot.domain.cards import Card, Row
from bot.domain.conversation import Entry, Kind
from bot.domain.errors import Refusal
from bot.domain.events import Message, Place
from bot.domain.settings import Settings
from bot.domain.tasks import Command, Lane, TurnState
from bot.elsewhere.copies import Copier, by_thread
from bot.elsewhere.reader import ChannelReader, Found
from bot.elsewhere.when import start_of
from bot.jobs.cancellation import Cancellation
from bot.jobs.context_loader import ContextLoader
from bot.jobs.indexing import index_later
from bot.jobs.injector import injectable
from bot.jobs.replies import Replies
from bot.jobs.store import JobStore
from bot.ports.channels import Reading, Span
from bot.ports.llm import Counter
from bot.ports.platform import Platform
from bot.turns.ingest import Ingestion
from bot.turns.turn import Turn
from bot.wording import elsewhere as words
from bot.wording import prompts

_MOST_MESSAGES = 10_000
_READING_MINUTES = 15
_BUSIEST_THREADS = 3
_SLOT = "reading"


@injectable
class CatchUp:
    settings: Settings
    platform: Platform
    place: Place
    store: JobStore
    replies: Replies
    cancellation: Cancellation
    contexts: ContextLoader
    reader: ChannelReader
    copier: Copier
    ingestion: Ingestion
    counter: Counter

    async def ingest(self, given: Command) -> None:
        """Store the copies and the question, and say what was read."""
        span = self._span(given.argument)
        found, since = await self._read(span), self.copier.when(span.since)
        if not found.messages:
            raise Refusal(" ".join([words.CATCHUP_EMPTY(since=since), *found.gaps]))
        context = await self.ingestion.with_channel(await self.contexts.load())
        threads = by_thread(found.messages)
        entries: list[Entry] = [await self.copier.note(prompts.catch_up(since))]
        for message in (each for thread in threads for each in thread):
            copy = self.copier.as_entry(message)
            entries.append(await self.copier.counted(context, copy, context.room))
            await asyncio.sleep(0)  # thousands are counted, and other jobs must go on
        if found.gaps:
            entries.append(await self.copier.note(prompts.told_asker(" ".join(found.gaps))))
        question = given.entry(Kind.USER, words.CATCHUP_REQUEST(since=since))
        entries.append(await counted(self.counter, question))
        async with self.store.writing() as tx:
            asked = (await tx.append(entries))[-1]
            await tx.change(asked=asked.seq)
            await self.ingestion.store_channel(tx, context)
            await tx.stage(_SLOT, self._card(found, threads, since))
            await index_later(tx, self.store.claim.key)
            await self.ingestion.begin_answer(tx, context, [asked])
        await self.replies.deliver(_SLOT)

    def _span(self, when: str) -> Span:
        if self.place.direct or not self.place.thread:
            raise Refusal(words.CATCHUP_WHERE())
        now = datetime.now(self.settings.zone)
        if (since := start_of(when or "24h", now)) is None:
            raise Refusal(words.CATCHUP_WHEN(today=now.date()))
        return Span(self.place.channel, since, now.timestamp(), _MOST_MESSAGES)

    async def _read(self, span: Span) -> Found:
        def show(pause: float) -> None:
            waiting = words.WAITING(seconds=pause, minutes=_READING_MINUTES) if pause else ""
            card = Card(title=words.CATCHING_UP(), text=words.READ_SO_FAR(count=len(reading)), note=waiting)
            self.replies.show(_SLOT, card)

        reading = Reading(_READING_MINUTES * 60, show)
        show(0)
        try:
            async with self.cancellation.stoppable():
                found = await self.reader.span(span, reading, reading.patience)
        except Refusal as refusal:
            raise Refusal(words.CATCHUP_FAILED(reason=refusal)) from None
        too_many = [words.TOO_MANY(limit=span.most)] if len(reading) >= span.most else []
        return replace(found, messages=self._news(found), gaps=(*found.gaps, *too_many))

    def _news(self, found: Found) -> list[Message]:
        """Without our cards in the threads that commands began, and what this conversation has already."""
        is_followed, me = self.store.conversation.last_seq > 0, self.platform.channels.bot_id

        def is_news(message: Message) -> bool:
            is_here = message.place == self.place
            is_card = message.sender.id == me and (is_here or message.place.thread in found.commands)
            return not (is_card or (is_here and is_followed))

        return list(filter(is_news, found.messages))

    def _card(self, found: Found, threads: list[list[Message]], since: str) -> Card:
        rows = [Row(words.FIRST_MESSAGE(), link=self.copier.link(found.messages[0]))]
        for root, *replies in sorted(threads, key=len, reverse=True)[:_BUSIEST_THREADS]:
            if replies:
                label = words.BUSY_THREAD(count=len(replies) + 1, since=self.copier.when(root.sent_at))
                rows.append(Row(label, link=self.copier.link(root)))
        text = words.READ(count=len(found.messages), since=since)
        return Card(text=text, rows=tuple(rows), note=" ".join(found.gaps))


@command("catchup", Lane.TURN, words.CATCHUP_HELP, takes="[WHEN]", spends=True)
async def catchup(given: Command, state: TurnState, place: Place, catching_up: CatchUp, turn: Turn) -> None:
    if not state.is_ingested:
        await catching_up.ingest(given)
    # The question is stored, so only its id matters. With the time 0, no waiting file pairs with it.
    await turn.take(Message(state.source, place, given.sender, "", 0))
