"""Ingesting messages: reading them, and storing them as entries of the conversation's history."""

import time
from collections.abc import Sequence
from dataclasses import field, replace

from bot.context.context import Context
from bot.domain import captions
from bot.domain.cards import Card
from bot.domain.conversation import Entry, Kind
from bot.domain.events import Message, key_of
from bot.domain.settings import Settings
from bot.domain.tasks import TurnState
from bot.domain.text import both_ends, one_line, storable, storable_message
from bot.elsewhere.reader import ChannelReader
from bot.jobs.cancellation import Cancellation
from bot.jobs.command_parser import CommandGuesser, CommandParser
from bot.jobs.context_loader import ContextLoader
from bot.jobs.injector import Injector, injectable
from bot.jobs.meter import Meter
from bot.jobs.replies import Replies
from bot.jobs.store import JobStore, Transaction
from bot.ports.llm import Counter
from bot.ports.platform import Platform
from bot.turns.branch import answer_and_question
from bot.turns.channel_notes import with_channel
from bot.turns.large_files import LargeFiles, is_file, least_size, notices
from bot.turns.message_reader import MessageReader, gaps_since_answer, too_large
from bot.turns.reply_policy import having_heard
from bot.turns.surroundings import Surroundings

_EARLIER_MESSAGES = 500
_QUESTION_CHARACTERS = 2000
_NAME_CHARACTERS = 100


@injectable
class Ingestion:
    settings: Settings
    platform: Platform
    store: JobStore
    turn: TurnState
    replies: Replies
    cancellation: Cancellation
    contexts: ContextLoader
    meter: Meter
    counter: Counter
    channels: ChannelReader
    surroundings: Surroundings
    large_files: LargeFiles
    injector: Injector
    parse_command: CommandParser
    command_meant: CommandGuesser
    _channel_name: str = field(default="", init=False)

    def has_yet_to_read_thread(self, message: Message) -> bool:
        return self.store.conversation.speaker_id is None and message.place.thread not in ("", message.id)

    async def earlier_messages(self, message: Message) -> list[Message]:
        """What was said in the thread before the bot was called into it."""
        if not self.has_yet_to_read_thread(message):
            return []
        found = await self.channels.without_erased(await self.platform.earlier(message, _EARLIER_MESSAGES))
        found = await self.channels.without_hidden(found)
        cleaned = (storable_message(each, self.settings.limits.message_characters) for each in found)
        return [each for each in cleaned if each.sender.bot or not self._tries_command(each)]

    def _tries_command(self, message: Message) -> bool:
        return bool(
            self.parse_command(message.text) or (message.mentioned and self.command_meant(message.text))
        )

    async def ingest(self, context: Context, earlier: list[Message], message: Message) -> Context | None:
        """Store a question, and say what is wrong with it. None if it brings nothing to answer."""
        paired = await self._paired_with(message, wait=True) if captions.is_bare_file(message) else {}
        return await self._ingest(await self.with_channel(context), earlier, [message], paired)

    async def with_channel(self, context: Context) -> Context:
        """The context with the channel's name and topic as they are now, which are still to be stored."""
        place = context.conversation.place
        channel = None if place.direct else await self.platform.describe(place)
        self._channel_name = one_line(storable(channel.name), _NAME_CHARACTERS) if channel else ""
        notes = with_channel(context, channel, self.counter)
        if notes == context.conversation.channel_notes:
            return context
        return replace(context, conversation=replace(context.conversation, channel_notes=notes))

    async def store_channel(self, tx: Transaction, context: Context) -> None:
        """Store what `with_channel` has found, if it is new."""
        if (notes := context.conversation.channel_notes) != tx.conversation.channel_notes:
            await tx.change(channel_notes=notes)
            await tx.db.ledger.name_channel(tx.conversation.place.channel, self._channel_name)

    async def ingest_late_files(self, context: Context, message: Message) -> Context | None:
        """Store the files that followed their caption. Looking only after the answer keeps turns quick."""
        paired = await self._paired_with(message, wait=False)
        return await self._ingest(context, [], [], paired) if paired else None

    async def begin_answer(self, tx: Transaction, context: Context, asked: Sequence[Entry]) -> None:
        """Note which entries are being answered, and by which model."""
        turn, question = self.turn, "\n".join(entry.text for entry in asked if entry.kind is Kind.USER)
        turn.model, turn.question = context.model.title, both_ends(question, _QUESTION_CHARACTERS)
        turn.asked, turn.source = asked[0].seq, asked[-1].source
        await tx.save_progress()

    async def _ingest(
        self, context: Context, earlier: list[Message], messages: list[Message], paired: dict[int, Message]
    ) -> Context | None:
        messages = [*messages, *paired.values()]
        reader = self.injector.call(MessageReader, context)
        backlog = await self.read_overheard(context, earlier, reader)
        grown = context.plus(*backlog)
        if not self.turn.is_ingested:
            reader.complain_of_gaps(grown.entries)
        entries = [entry for message in messages for entry in await reader.entries_of(message)]
        if (size := least_size(context, entries)) > grown.room:
            reader.complaints.append(too_large(self.contexts, grown, size))
            entries = []
        answerable, slot = bool(entries) and not reader.lost_all_files, f"complaints {messages[0].id}"
        if answerable and not self.turn.is_ingested:
            backlog += await self.surroundings.of(grown, messages, earlier)
        room = grown.room - sum(context.tokens_of(entry) for entry in entries if not is_file(entry))
        fitted = await self.large_files.fitted(context, backlog + entries, room)
        if answerable:
            reader.complaints += notices(
                context, [*(() if self.turn.is_ingested else context.entries), *fitted]
            )
        async with self.store.writing(durable=False) as tx:
            stored = await self.store_messages(tx, [*earlier, *messages], fitted)
            context = self.large_files.with_tool(context, stored).plus(*stored)
            await self.store_channel(tx, context)
            for job_id in paired:
                await tx.db.inbox.finish(job_id)
            if reader.complaints:
                await tx.stage(slot, Card(text="\n".join(reader.complaints)))
            if not self.turn.is_ingested:
                await tx.change(asked=stored[-1].seq if entries else 0)
                await (
                    self.begin_answer(tx, context, stored[len(backlog) :]) if answerable else tx.conclude()
                )
                if answerable:
                    await self.meter.expect_answer(tx.db, context)
        if reader.complaints:
            await self.replies.deliver(slot)
        return context if answerable else None

    async def read_overheard(
        self, context: Context, messages: Sequence[Message], askers: MessageReader | None = None
    ) -> list[Entry]:
        """`askers` gets the complaints about the thread's root, since a question is about that."""
        place = context.conversation.place
        reader = self.injector.call(MessageReader, context)  # newest first, in case there are too many files
        gaps, newest_first = set(gaps_since_answer(context.entries)), []
        for message in reversed(messages):
            if message.left_out in gaps:  # one mark will do, or a stranger could fill the context with them
                continue
            gaps.update(filter(None, [message.left_out]))
            reader.complaints.clear()
            entries = await reader.entries_of(message, overheard=True)
            if message.id == place.thread and place.direct and message.sender.bot:
                async with self.store.reading() as db:
                    entries = await answer_and_question(db, place) or entries
            if message.id == place.thread and askers:
                askers.complaints += reader.complaints
            newest_first.append(entries)
        return [entry for entries in reversed(newest_first) for entry in entries]

    async def store_messages(
        self, tx: Transaction, messages: Sequence[Message], entries: Sequence[Entry]
    ) -> list[Entry]:
        if (heard := having_heard(tx.conversation, messages)) is not tx.conversation:
            await tx.change(speaker_id=heard.speaker_id, crowded=heard.crowded)
        # What was read from the thread may yet arrive as an event, late or repeated.
        place = tx.conversation.place
        keys = (key_of(place.platform, place.channel, each.id) for each in messages if not each.mentioned)
        await tx.db.inbox.dismiss(tx.conversation.id, [key for key in keys if key != self.store.claim.key])
        for each in messages:
            if each.edit_id:
                edit_key = key_of(place.platform, place.channel, each.edit_id)
                await tx.db.origins.note_edit(tx.conversation.id, edit_key, each.id)
        stored = await tx.append(entries)
        await self.large_files.note_stored(tx, stored)
        return stored

    async def _paired_with(self, message: Message, *, wait: bool) -> dict[int, Message]:
        """The next messages in the queue that are this one's caption or its files, by their jobs' ids.

        With `wait`, a caption that has not arrived yet is given its few seconds.
        """
        claim, found = self.store.claim, dict[int, Message]()
        deadline = time.monotonic() + captions.SECONDS_APART
        while True:
            async with self.store.reading() as db:
                job_id, task = await db.inbox.next_after(claim, max(found, default=claim.id)) or (0, None)
            if isinstance(task, Message) and captions.pair_in_thread(message, task):
                found[job_id] = message = task
            elif task or not (wait and captions.is_bare_file(message)) or time.monotonic() > deadline:
                return found
            else:
                await self.cancellation.pause()
