"""What the benchmarks share: the real process, between Slack's stand-in and a scripted model."""

import asyncio
import json
import os
import subprocess
import time
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import insert, text

from storage.db import tables
from tests.support.bot import Process, write_config
from tests.support.endpoint import Endpoint
from tests.support.postgres import Postgres
from tests.support.slack.chat import SlackChat
from tests.support.slack.workspace import Slack

ROOT = Path(__file__).parent.parent
LONG_AGO = 1_500_000_000.0


@dataclass
class Rig:
    chat: SlackChat
    endpoint: Endpoint
    bots: list[Process]

    @property
    def bot(self):
        return self.bots[0]

    async def turn(self, thread, words, **how):
        """The thread (a new one for None), and the seconds until the bot's next message in it."""
        began = time.perf_counter()
        message = await self.chat.say(thread, words, mention=True, **how)
        posts = self.chat.slack.threads[self.chat.channel, thread or message]
        before = len(posts)
        while len(posts) == before:  # noqa: ASYNC110
            await asyncio.sleep(0.001 if len(asyncio.all_tasks()) < 50 else 0.02)
        return thread or message, time.perf_counter() - began


def seed_tokenizer():
    seeded = subprocess.check_output([ROOT / "scripts/seed-tokenizer"], text=True)
    os.environ["TIKTOKEN_CACHE_DIR"] = seeded.strip()


@asynccontextmanager
async def running(*, postgresql=False, replicas=1, models=None, **settings):
    """Run the bot as users get it: with tiktoken, and with a database that waits for the disk."""
    seed_tokenizer()
    async with AsyncExitStack() as stack:
        folder = stack.enter_context(TemporaryDirectory())
        if postgresql:
            settings["database_url"] = stack.enter_context(Postgres(durable=True)).create_database()
        slack = await stack.enter_async_context(Slack())
        slack.echoes, slack.delivery.ack_seconds = False, 30
        chat = SlackChat(slack)
        endpoint = await stack.enter_async_context(Endpoint(record=False))
        config = write_config(folder, chat.config, endpoint, models, tokenizer=None, **settings)
        bots = [await stack.enter_async_context(Process(config, name=f"bot{n}")) for n in range(replicas)]
        yield Rig(chat, endpoint, bots)


def cpu_seconds(pid):
    """Of all the process's threads, also those that have ended, to the nanosecond."""
    return time.clock_gettime((~pid << 3) | 2)  # Linux's id for the CPU clock of a process


def memory_mb(pid):
    return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 2**20


def report(**figures):
    print(
        json.dumps({name: round(v, 2) if isinstance(v, float) else v for name, v in figures.items()}),
        flush=True,
    )


def entry_row(conversation_id, seq, words, at=LONG_AGO):
    kind, speaker = ("user", "Ann") if seq % 2 else ("assistant", "Large")
    labels = {
        "speaker": speaker,
        "speaker_id": "",
        "source": f"{conversation_id}.{seq}",
        "name": "",
        "call_id": "",
    }
    return {
        "conversation_id": conversation_id,
        "seq": seq,
        "kind": kind,
        "at": at,
        "text": words,
        **labels,
    } | {"tokens": len(words) // 4 + 4}


async def add_old_conversations(database, count, first_id=1_000_000):
    """Store idle conversations, each with two turns, a checkpoint, buttons, and their other records."""
    for start in range(first_id, first_id + count, 2000):
        ids = range(start, min(start + 2000, first_id + count))
        place = {"platform": "slack", "channel": "C0OLD", "direct": False}
        call = {
            "at": LONG_AGO,
            "purpose": "answer",
            "model": "Large",
            "person_id": "U0OLD",
            "estimated": False,
        }
        summary = {"draft": False, "upto": 2, "tokens": 9, "at": LONG_AGO, "focus": "", "appendix": ""}
        job = {"lane": "turn", "person_id": "U0OLD", "metered": True, "received_at": LONG_AGO}
        rows = {
            tables.conversations: [
                place | {"id": n, "thread": f"{n}.1", "last_seq": 4, "active_at": LONG_AGO + n} for n in ids
            ],
            tables.entries: [
                entry_row(n, seq, "An old message of an ordinary length. " * 5)
                for n in ids
                for seq in (1, 2, 3, 4)
            ],
            tables.checkpoints: [summary | {"conversation_id": n, "summary": "They talked."} for n in ids],
            tables.inbox: [
                job | {"conversation_id": n, "key": f"old {n} {turn}"} for n in ids for turn in (1, 2)
            ],
            tables.leases: [{"conversation_id": n, "lane": "turn", "epoch": 4, "expires_at": 0} for n in ids],
            tables.button_sets: [{"conversation_id": n, "key": f"old {n}", "terms": {}} for n in ids],
            tables.calls: [
                call | {"conversation_id": n, "input": 99, "output": 9, "seconds": 1}
                for n in ids
                for _ in (1, 2)
            ],
        }
        async with database.writing() as connection:
            for table, values in rows.items():
                await connection.execute(insert(table), values)
    if not database.is_sqlite:
        async with database.writing() as connection:
            await connection.execute(text("ANALYZE"))
