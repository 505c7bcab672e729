"""Looking for a text in all that an installation has stored."""

import asyncio
import re
from pathlib import Path

from storage.db.tables import metadata
from storage.search import tables as _search_tables  # noqa: F401 (puts them in the metadata)
from tests.support.waiting import poll

_ID_OR_KEY = re.compile(r"[\w+/-]{18,}", re.ASCII)


async def holders_of(bot, text):
    """The names of the tables, and of SQLite's files, that hold this ASCII text."""
    contents = {table: str(await bot.sql(f"SELECT * FROM {table}")) for table in metadata.tables}
    if len(text) < 6:  # a name such as Bob turns up in base64 by chance
        contents = {table: _ID_OR_KEY.sub("", content) for table, content in contents.items()}
    found = [table for table, content in contents.items() if text in content]
    if bot.database.is_sqlite:
        # In another process: closing one of these files here would drop this process's locks on it.
        files = [f"{bot.database.file}{ending}" for ending in ("", "-wal")]
        grep = await asyncio.create_subprocess_exec(
            "grep", "-lsaF", text, *files, stdout=asyncio.subprocess.PIPE
        )
        found += [Path(line).name for line in (await grep.communicate())[0].decode().splitlines()]
    return found


async def until_holders(bot, text, *, any_left):
    await poll(lambda: holders_of(bot, text), lambda found: bool(found) == any_left)
