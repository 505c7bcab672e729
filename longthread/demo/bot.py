"""The real bot, as the demo runs it: in a child process, with a config of its own."""

import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from sqlalchemy import Engine, create_engine, select

from bot.domain.events import key_of
from longthread.demo.processes import Server, free_port
from storage.db.database import sqlite_url
from storage.db.tables import inbox


@dataclass(frozen=True)
class Bot:
    server: Server
    database: Engine
    excerpts_file: Path

    def has_finished(self, room_id: str, event_id: str) -> bool:
        """Whether the bot is done with a message. Matrix cannot tell, so this looks in the bot's inbox."""
        self.server.check_alive()
        done = select(inbox.c.task.is_(None)).where(inbox.c.key == key_of("matrix", room_id, event_id))
        with self.database.connect() as connection:
            return bool(connection.scalar(done))

    def take_excerpts(self) -> str:
        """What recall has added to a request since the last call, as the model got it; "" if nothing."""
        excerpts = self.excerpts_file.read_text(encoding="utf-8")
        self.excerpts_file.write_text("")
        return excerpts


@contextmanager
def running_bot(folder: Path, config: str, variables: Mapping[str, str]) -> Iterator[Bot]:
    port = free_port()
    config_file, excerpts_file = folder / "longthread.toml", folder / "excerpts.txt"
    config_file.write_text(f"{config}\n[server]\nport = {port}\n", encoding="utf-8")
    excerpts_file.touch()
    unproxied = os.environ.get("no_proxy", os.environ.get("NO_PROXY", ""))
    env = {**os.environ, **variables, "no_proxy": f"127.0.0.1,{unproxied}"}
    command = [sys.executable, "-m", "longthread.demo.recording", config_file.name, excerpts_file.name]
    with Server("The bot", command, port=port, folder=folder, env=env) as server:
        server.wait_for("/readyz")
        database = create_engine(sqlite_url(folder / "data"))
        try:
            yield Bot(server, database, excerpts_file)
        finally:
            database.dispose()
