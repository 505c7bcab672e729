"""Looking for a text in all that an installation has stored."""

import asyncio
from pathlib import Path

from storage.db.tables import metadata
from storage.search import tables as _search_tables  # noqa: F401 (puts them in the metadata)


async def holders_of(bot, text):
    """The names of the tables, and of SQLite's files, that hold this ASCII text."""
    found = [table for table in metadata.tables if text in str(await bot.sql(f"SELECT * FROM {table}"))]
    if bot.database.is_sqlite:
        # In another process: closing one of these files here would drop this process's locks on it.
        files = [f"{bot.database.file}{ending}" for ending in ("", "-wal")]
        grep = await asyncio.create_subprocess_exec(
            "grep", "-lsaF", text, *files, stdout=asyncio.subprocess.PIPE
        )
        found += [Path(line).name for line in (await grep.communicate())[0].decode().splitlines()]
    return found


async def until_holders(bot, text, *, any_left):
    found = None
    try:
        async with asyncio.timeout(30):
            while bool(found := await holders_of(bot, text)) != any_left:  # noqa: ASYNC110
                await asyncio.sleep(0.05)
    except TimeoutError:
        raise AssertionError(f"{text} is in {found}") from None
