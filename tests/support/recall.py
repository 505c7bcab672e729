"""Threads in a real database of either kind, for the tests of recall and of its index."""

from dataclasses import replace
from datetime import UTC, datetime
from itertools import count

import pytest

from adapters.llm.tokenizer import Tokenizer
from bot.domain.conversation import Entry, Kind
from bot.domain.events import Place
from bot.recall import Recall
from bot.recall.quoting import quote
from bot.wording.prompts import DELETED
from storage.db.database import Database
from storage.maintenance.migrate import migrate
from storage.queries.conversations import Conversations
from storage.queries.entries import Entries
from storage.search import SqlArchive

COUNTER = Tokenizer("estimate")


def said(text, speaker="Ada", on="2025-03-10", kind=Kind.USER, **fields):
    at = datetime.fromisoformat(on).replace(tzinfo=UTC).timestamp()
    return Entry(kind, text, COUNTER.count(text), at, speaker=speaker, **fields)


def chatter(length, **fields):
    """Messages that differ from each other, and are about nothing that a test asks for."""
    return [said(f"lorem ipsum dolor n{number}", **{"speaker": "Zed", **fields}) for number in range(length)]


class Thread:
    def __init__(self, database, conversation):
        self.database = database
        self.conversation = conversation
        self.archive = SqlArchive(database)
        self.recaller = Recall(self.archive, COUNTER)

    async def add(self, *entries):
        entries = [said(entry) if isinstance(entry, str) else entry for entry in entries]
        async with self.database.writing() as connection:
            stored = await Entries(connection).append(self.conversation.id, entries)
            self.conversation = await Conversations(connection).get(self.conversation.id)
        return stored

    async def change(self, **fields):
        async with self.database.writing() as connection:
            self.conversation = await Conversations(connection).change(self.conversation.id, **fields)

    async def start_anew(self):
        await self.change(floor=self.conversation.last_seq)

    async def edit(self, entry, text):
        async with self.database.writing() as connection:
            await Entries(connection).rewrite(self.conversation.id, [replace(entry, text=text, name="")])

    async def delete(self, entry):
        await self.edit(entry, DELETED)

    async def withdraw(self, entry):
        async with self.database.writing() as connection:
            await Entries(connection).withdraw(self.conversation.id, [entry.seq])

    async def prepare(self):
        await self.recaller.prepare(self.conversation)

    async def recall(self, question, tokens=2000, upto=None):
        """Unless `upto` says otherwise, the whole thread counts as compacted."""
        upto = self.conversation.last_seq if upto is None else upto
        return quote(await self.recaller.recall(self.conversation, question, upto, tokens))

    async def ask(self, *messages, tokens=2000):
        """Add messages that are not compacted, and recall for the last."""
        upto = self.conversation.last_seq
        *_, last = await self.add(*messages)
        return quote(
            await self.recaller.recall(self.conversation, last.text, upto, tokens, asked_at=last.seq)
        )

    async def search(self, words, limit=8, seq=None):
        return [hit.text for hit in await self.recaller.search(self.conversation, words, limit, seq)]


@pytest.fixture
async def new_thread(database_url):
    database, numbers = Database(database_url), count()
    await migrate(database)

    async def make(*entries):
        async with database.writing() as connection:
            conversation = await Conversations(connection).open(
                Place("slack", "C1", str(next(numbers)), False)
            )
        thread = Thread(database, conversation)
        await thread.add(*entries)
        return thread

    yield make
    await database.close()
