"""Databases as text, and back. It uses none of Longthread's code, so it works beside any release."""

import re
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import asyncpg

RELEASES = sorted(Path(__file__).parent.glob("[0-9][0-9][0-9][0-9]"))
# Stands for the address of the Slack stand-in or of the homeserver, which differs in each run.
SERVER = "http://server.invalid"


def dump_sqlite(path):
    """Python's own `iterdump` cannot be trusted with an FTS5 table in every version that we support."""
    with closing(sqlite3.connect(path)) as database:
        schema = database.execute("SELECT type, name, sql FROM sqlite_master WHERE sql NOT NULL").fetchall()
        virtual = [name for _, name, sql in schema if sql.startswith("CREATE VIRTUAL")]
        implied = ("sqlite_", *(f"{name}_" for name in virtual))
        lines = [re.sub(r"\s+", " ", sql) + ";" for _, name, sql in schema if not name.startswith(implied)]
        tables = [name for kind, name, _ in schema if kind == "table" and name not in virtual]
        for table in sorted(tables, key=lambda name: name.startswith(implied)):
            if table.startswith(implied):
                lines.append(f"DELETE FROM {table};")
            columns = database.execute("SELECT name FROM pragma_table_info(?)", [table])
            literals = ", ".join(f'quote("{name}")' for (name,) in columns)
            rows = database.execute(f"SELECT {literals} FROM {table}")
            lines += [f"INSERT INTO {table} VALUES({','.join(row)});" for row in rows]
    return "\n".join(lines) + "\n"


def load_sqlite(path, dump):
    path.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(path)) as database:
        database.execute("PRAGMA secure_delete=ON")  # as in every release, but not in every build of SQLite
        database.executescript(f"BEGIN; {dump} COMMIT;")


def dump_postgresql(url, pg_dump):
    """Plain SQL: without psql's commands, or the session settings that only some versions know."""
    command = [pg_dump, "--inserts", "--no-owner", "--no-privileges", url]
    dump = subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stdout
    noise = r"^(\n*--\n-- .*\n--\n+|-- Dumped .*\n+|\\\w+ \w+\n+|SET \w+ = .*;\n+|SELECT \S+set_config.*\n+)"
    return re.sub(noise, "", dump, flags=re.MULTILINE)


async def load_postgresql(url, dump):
    connection = await asyncpg.connect(url)
    try:
        await connection.execute(dump)
    finally:
        await connection.close()
