"""No field of a stored JSON document is lost on today's code.

Pydantic ignores a key that it does not know, and fills in a default for one that is missing. So without
this test, a field that was renamed with neither an alias nor a migration would go unnoticed.
"""

import json

from pydantic import TypeAdapter
from sqlalchemy import JSON, text

from bot.domain.button_sets import ButtonRules
from bot.domain.conversation import Ancestor, BeforeNew, ChannelNote, ReportedCount, RunningCount
from bot.domain.llm import ToolCall
from storage.db.column_types import Hint
from storage.db.database import sqlite_url
from storage.db.tables import metadata
from storage.maintenance.migrate import opened
from storage.queries.conversations import OMISSIONS
from storage.queries.job_rows import PROGRESS, TASK

PARSERS = {
    "inbox.task": TASK,
    "inbox.progress": PROGRESS,
    "timers.task": TASK,
    "offers.terms": TypeAdapter(ButtonRules),
    "conversations.anchor": TypeAdapter(ReportedCount),
    "conversations.running_count": TypeAdapter(RunningCount),
    "conversations.ancestors": TypeAdapter(list[Ancestor]),
    "conversations.omissions": OMISSIONS,
    "conversations.channel_notes": TypeAdapter(list[ChannelNote]),
    "conversations.copied_from": TypeAdapter(dict[str, float]),
    "conversations.edited": TypeAdapter(list[int]),
    "conversations.before_new": TypeAdapter(list[BeforeNew]),
    "entries.calls": TypeAdapter(list[ToolCall]),
}
WITHOUT_FIELDS = {"inbox.posted", "entries.carried"}  # plain dicts, which test_database.py puts to use


def leaves(document, path):
    if not (document and isinstance(document, dict | list)):
        return {path: document}
    children = document.items() if isinstance(document, dict) else enumerate(document)
    return {at: leaf for key, child in children for at, leaf in leaves(child, f"{path}.{key}").items()}


def test_every_json_column_is_checked():
    columns = {
        str(c) for table in metadata.tables.values() for c in table.c if isinstance(c.type, JSON | Hint)
    }
    assert columns == PARSERS.keys() | WITHOUT_FIELDS


async def test_every_stored_field_is_read_back(recording, tmp_path):
    url = await recording.load(tmp_path) or sqlite_url(tmp_path / "data")
    lost, seen = {}, set()
    async with opened(url) as database, database.reading() as connection:
        for column, parser in PARSERS.items():
            table = column.partition(".")[0]
            query = f"SELECT CAST({column} AS TEXT) FROM {table} WHERE {column} IS NOT NULL"
            for stored in map(json.loads, await connection.scalars(text(query))):
                again = parser.dump_python(parser.validate_python(stored), mode="json", by_alias=True)
                kept = leaves(again, column).items()
                lost |= {at: leaf for at, leaf in leaves(stored, column).items() if (at, leaf) not in kept}
                seen.add(column)
    assert lost == {}
    assert seen >= {"inbox.task", "inbox.progress", "offers.terms", "conversations.anchor", "entries.calls"}
