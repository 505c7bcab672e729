"""The real bot, as the demo runs it: `longthread run` in a child process, with a config of its own."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from sqlalchemy import Engine, create_engine, select

from bot.events import key_of
from longthread.demo.models import DemoModel
from longthread.demo.processes import Server, free_port
from storage.database import sqlite_url
from storage.tables import inbox

_CONFIG = """
tokenizer = "estimate"

[matrix]
homeserver = "{homeserver}"
user_id = "{bot[user_id]}"
access_token = "{bot[access_token]}"
allow = ["{person_id}"]
admins = ["{person_id}"]

[limits]
requests_per_minute = 0

[server]
port = {port}
"""
_MODEL = """
[[models]]
name = "{name}"
id = "${{OPENAI_MODEL}}"
base_url = "${{OPENAI_BASE_URL}}"
context_window = {window}
{key}
{settings}
"""


@dataclass(frozen=True)
class Bot:
    server: Server
    database: Engine

    def has_finished(self, room_id: str, event_id: str) -> bool:
        """Matrix has no sign for "that was my last edit", so this looks in the bot's inbox."""
        self.server.check_alive()
        done = select(inbox.c.task.is_(None)).where(inbox.c.key == key_of("matrix", room_id, event_id))
        with self.database.connect() as connection:
            return bool(connection.scalar(done))


@contextmanager
def running_bot(
    folder: Path, model: DemoModel, homeserver: str, account: dict[str, str], person_id: str
) -> Iterator[Bot]:
    port = free_port()
    config = _CONFIG.format(homeserver=homeserver, bot=account, person_id=person_id, port=port)
    key = 'api_key = "${OPENAI_API_KEY}"' if model.api_key else ""
    for name, window in {"Roomy": model.roomy_window, "Snug": model.snug_window}.items():
        config += _MODEL.format(name=name, window=window, key=key, settings=model.settings)
    (folder / "longthread.toml").write_text(config)
    env = os.environ | {
        "OPENAI_MODEL": model.id,
        "OPENAI_BASE_URL": model.base_url,
        "OPENAI_API_KEY": model.api_key,
        "no_proxy": f"127.0.0.1,{os.environ.get('no_proxy', os.environ.get('NO_PROXY', ''))}",
    }
    with Server("The bot", ["longthread", "run"], port=port, folder=folder, env=env) as server:
        server.wait_for("/readyz")
        database = create_engine(sqlite_url(folder / "data"))
        try:
            yield Bot(server, database)
        finally:
            database.dispose()
