"""One person in a direct chat with the real bot, on a private homeserver."""

import secrets
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from longthread.demo.bot import Bot, running_bot
from longthread.demo.homeserver import Homeserver
from longthread.demo.processes import loopback_client
from longthread.demo.room import Room

_MATRIX = """
[matrix]
homeserver = "{url}"
user_id = "{bot[user_id]}"
access_token = "{bot[access_token]}"
allow = ["{person[user_id]}"]
admins = ["{person[user_id]}"]
"""


@dataclass(frozen=True)
class Session:
    room: Room
    bot: Bot

    def follow(self, line: str) -> Iterator[list[str]]:
        """Sends `line`, and yields the bot's messages as they stand, until they no longer change."""
        event_id = self.room.send(line)
        messages: dict[str, str] = {}
        finished = False
        while not finished:
            # Asked first, so that the last edit is in the news.
            finished = self.bot.has_finished(self.room.id, event_id)
            messages |= self.room.news(wait_seconds=0 if finished else 0.2)
            yield [text for text in messages.values() if text]


@contextmanager
def open_session(folder: Path, settings: str, variables: Mapping[str, str]) -> Iterator[Session]:
    """Starts the homeserver and the bot. `settings` is its config, and may use `variables` as ${NAME}."""
    with Homeserver(folder / "homeserver") as homeserver, loopback_client(homeserver.url) as client:
        account = homeserver.register("longthread", secrets.token_hex(), display_name="Longthread")
        person = homeserver.register("guest", secrets.token_hex(), display_name="Guest")
        matrix = _MATRIX.format(url=homeserver.url, bot=account, person=person)
        with running_bot(folder, settings + matrix, variables) as bot:
            room = Room(client, person["access_token"], account["user_id"])
            while not room.has_bot():
                bot.server.check_alive()
                time.sleep(0.1)
            yield Session(room, bot)
