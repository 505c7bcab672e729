"""What the recall benchmarks share: a throwaway database, threads in it, and a counter."""

import tempfile
from contextlib import ExitStack, asynccontextmanager
from pathlib import Path

from adapters.llm.tokenizer import Tokenizer
from benchmarks.rig import seed_tokenizer
from bot.domain.events import Place
from storage.db.database import Database, sqlite_url
from storage.maintenance.migrate import migrate
from storage.queries.conversations import Conversations
from storage.queries.entries import Entries
from tests.support.postgres import Postgres

TOKENS = 2_000


def add_options(parser):
    parser.add_argument("--database", choices=["sqlite", "postgresql"], default="sqlite")
    parser.add_argument("--tokenizer", default="o200k_base", help='or "estimate", which downloads nothing')


def loaded_counter(name):
    if name != "estimate":
        seed_tokenizer()
    counter = Tokenizer(name)
    counter.start()
    counter.wait(60)
    return counter


@asynccontextmanager
async def new_database(kind):
    with ExitStack() as stack:
        if kind == "sqlite":
            url = sqlite_url(Path(stack.enter_context(tempfile.TemporaryDirectory())))
        else:
            url = stack.enter_context(Postgres()).create_database()
        database = Database(url)
        try:
            await migrate(database)
            yield database
        finally:
            await database.close()


async def append(database, thread, entries):
    """Add entries to a thread, which is opened if it is new, and return its conversation."""
    async with database.writing() as connection:
        conversations = Conversations(connection)
        conversation = await conversations.open(Place("slack", "C1", thread, False))
        await Entries(connection).append(conversation.id, entries)
        return await conversations.get(conversation.id)
