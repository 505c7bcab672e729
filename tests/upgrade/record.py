"""Records what a release stores, for the tests beside this file to open with today's code.

    git worktree add ../release COMMIT
    PYTHONPATH=../release python tests/upgrade/record.py tests/upgrade/SCHEMA

PYTHONPATH selects the release's own program and stand-ins, and Python needs that release's dependencies.
The real process is driven through the chat, and killed with work under way. SQL serves only to age one
conversation, and to hold leases so that jobs stay waiting.

Record each released schema once, and never change its folder. The tests find every such folder. When a
release stores something new, add a thread for it here, and a test that skips recordings without that thread.
"""

import asyncio
import base64
import json
import sys
from dataclasses import asdict
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from dumps import SERVER, dump_postgresql, dump_sqlite

from tests.support import matrix
from tests.support.bot import PATIENT, Process, filler, is_summary, longthread, write_config
from tests.support.chat import DIRECT
from tests.support.documents import image
from tests.support.endpoint import Call, Endpoint, Reply
from tests.support.mcp_server import stdio_entry
from tests.support.postgres import Postgres
from tests.support.slack.chat import SlackChat
from tests.support.slack.workspace import Slack

CENTURY = 100 * 365 * 86_400
LANES = ("turn", "quick", "chore", "draft", "index")
MOMENTARY = ("edits", "reactions", "streaming_since")  # of a Slack message
PRICES = {"prices": {"input": 2, "output": 8, "cached": 1}}
MODELS = {
    "Large": {"id": "large", "context_window": 128_000, "tools": True, "multimodal": True} | PRICES,
    "Small": {"id": "small", "context_window": 2_048} | PRICES,
}
LIMITS = {
    "approval_seconds": CENTURY,  # so that the open approval never lapses in the recording
    "message_characters": 1_000,
}


class Recorder:
    """Leaves each kind of stored thing in a thread of its own."""

    def __init__(self, bot, chat, endpoint):
        self.bot, self.chat, self.endpoint = bot, chat, endpoint
        self.threads = {}

    async def record(self):
        await self.cleaned()
        await self.checkpoints()
        await self.attachments()
        await self.tools()
        await self.drafts()
        await self.waiting_jobs()
        await self.approval()
        await self.half_sent()
        await self.bot.kill()
        for table in ("leases", "roles"):  # as they are a few seconds later
            await self.bot.sql(f"UPDATE {table} SET expires_at = 0")

    async def cleaned(self):
        await self.start("cleaned", "The old password is swordfish")
        await self.bot.sql("UPDATE conversations SET active_at = active_at - 100 * 86400")
        question = await self.chat.sees(other := await self.chat.start("!cleanup"), "idle for 90 days: 1")
        await self.chat.press(await self.bot.knows(question), "Delete")
        await self.chat.sees(other, "Conversations deleted: 1")

    async def checkpoints(self):
        thread = await self.start("checkpoints", "Marguerite keeps the spare key under the 蓝色花盆")
        await self.ask(thread, "!effort high")
        await self.ask(thread, "!pin Use metric units")
        await self.ask(thread, "!pin Use imperial units")
        await self.ask(thread, "!unpin 2")
        for summary in ("First summary.", "Second summary."):
            await self.ask(thread, filler(100))
            await self.ask(thread, "Go on")
            await self.ask(thread, "!compact the keys", summary)

    async def attachments(self):
        thread = await self.start("attachments", "Here come some files")
        await self.ask(thread, "A picture", file=("red.png", "image/png", image(8, 8)))
        await self.ask(thread, "A list", file=("list.txt", "text/plain", "Buy 茶 and oats".encode()))
        thread = await self.start("excerpt", "!model small")
        long = f"{filler(150)}\n\nThe heron nests in May.\n\n{filler(150)}"
        await self.ask(thread, "A long one", file=("birds.txt", "text/plain", long.encode()))

    async def tools(self):
        thread = await self.start("tools", "!skill release-notes")
        add = Call("test__add", {"a": 1200, "b": 34}, "call_add")
        await self.ask(
            thread,
            "Add them, and have it checked",
            Reply(calls=[add], reasoning="Adding needs the tool."),
            Reply(calls=[Call("delegate", {"task": "Check the sum"}, "call_check")]),
            Reply(calls=[add]),
            "The sum is right.",
            "It is 1234.",
        )

    async def drafts(self):
        for name in ("draft", "waiting draft"):
            thread = await self.start(name, "!model small")
            if name == "waiting draft":
                await self.hold(thread, "draft", "index")
            while not await self.jobs(thread, "lane = 'draft'"):
                await self.ask(thread, filler(60))
            await self.ask(thread, None)

    async def waiting_jobs(self):
        chat, thread = self.chat, await self.start("waiting", "Hello")
        edited = await self.ask(thread, "We meet on Monday")
        deleted = await self.ask(thread, "My PIN is 8642")
        await self.hold(thread, *LANES)
        await chat.edit(edited, "We meet on Friday")
        await chat.delete(deleted)
        await chat.slack.settled()
        for text in ("!pin Bring the slides", "!usage", "!recall Hello", "x" * 1_001):
            await chat.say(thread, text)
            await chat.slack.settled()
        await chat.say(thread, "When do we meet?", by="bob", mention=True)

        thread = await self.start("choice", "!model")
        await self.hold(thread, "quick")
        await chat.press(await self.bot.knows(chat.shown(thread)[0]), "Small")

        self.threads["direct"] = DIRECT
        await self.ask(DIRECT, "Just between us")
        await self.hold(DIRECT, "turn")
        await chat.say(DIRECT, "Read this", file=("late.txt", "text/plain", b"The ferry leaves at nine"))
        await chat.slack.settled()

    async def approval(self):
        self.endpoint.script(Reply("I will note it.", calls=[Call("test__note", {"text": "approved late"})]))
        thread = self.threads["approval"] = await self.chat.start("Take a note")
        await self.bot.knows(await self.chat.sees(thread, "Run test__note?"))

    async def half_sent(self):
        """The model stalls in one answer. Then Slack fails, so that others are stored but not delivered."""
        chat, endpoint = self.chat, self.endpoint
        commands = {"export": "!export", "hits": "!recall otters", "models": "!model"}
        for name in commands:
            await self.start(f"unsent {name}", "Otters hold hands")
        retried = await self.start("half-sent", "What is 2 and 3?")

        endpoint.script(Reply(["Once upon ", "a time"], hold=asyncio.Event()))
        thread = self.threads["interrupted"] = await chat.start("Tell a story")
        await chat.sees(thread, "Once upon")
        await self.wait(lambda: self.jobs(thread, "CAST(posted AS TEXT) LIKE '%.%'"))

        endpoint.script(
            Reply("Let me add.", calls=[Call("test__add", {"a": 2, "b": 3})]),
            Reply(["The sum ", "is five."], hold=(rest := asyncio.Event())),
        )
        await chat.say(retried, "!retry")
        shown = await chat.sees(retried, "The sum")
        await self.wait(lambda: self.jobs(retried, f"CAST(posted AS TEXT) LIKE '%{shown.id}%'"))
        for method in ("postMessage", "update", "appendStream", "stopStream"):
            chat.slack.api.fail(f"chat.{method}", 503, times=10_000)
        rest.set()
        for name, command in commands.items():
            await chat.say(self.threads[f"unsent {name}"], command)
        for thread in (retried, *(self.threads[f"unsent {name}"] for name in commands)):
            await self.wait(
                partial(self.jobs, thread, """CAST(progress AS TEXT) LIKE '%"concluded": true%'""")
            )

    async def start(self, name, text):
        thread = self.threads[name] = await self.chat.start(text)
        await self.ask(thread, None)
        return thread

    async def ask(self, thread, text, *replies, **how):
        """Say something, if there is a text, and wait until the thread has no job that could run."""
        self.endpoint.script(*replies)
        message = text and await self.chat.say(thread, text, **how)
        await self.chat.slack.settled()
        held = f"SELECT lane FROM leases WHERE conversation_id = c.id AND expires_at = {2 * CENTURY}"

        async def idle():
            return not await self.jobs(thread, f"task IS NOT NULL AND lane NOT IN ({held})")

        await self.wait(idle)
        return message

    async def jobs(self, thread, condition):
        return await self.bot.sql(
            "SELECT inbox.id FROM inbox JOIN conversations c ON c.id = conversation_id"
            f" WHERE thread = :thread AND {condition}",
            thread="" if thread == DIRECT else thread,
        )

    async def hold(self, thread, *lanes):
        for lane in lanes:
            await self.bot.sql(
                "INSERT INTO leases (conversation_id, lane, epoch, expires_at)"
                f" SELECT id, '{lane}', 1, {2 * CENTURY} FROM conversations WHERE thread = :thread"
                " ON CONFLICT (conversation_id, lane) DO UPDATE SET expires_at = excluded.expires_at",
                thread="" if thread == DIRECT else thread,
            )

    async def wait(self, condition):
        async with asyncio.timeout(60):
            while not await condition():  # noqa: ASYNC110
                await asyncio.sleep(0.02)


def write(path, content, server):
    text = content if isinstance(content, str) else json.dumps(content, ensure_ascii=False, indent=1) + "\n"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text.replace(server, SERVER), encoding="utf-8")


async def record_database(target, folder, postgres=None):
    async def respond(request):
        return "Drafted summary." if is_summary(request) else "Noted."

    (skill := folder / "skills/release-notes").mkdir(parents=True)
    (skill / "SKILL.md").write_text("---\nname: release-notes\ndescription: Notes\n---\nLead with fixes.")
    url = postgres and postgres.create_database()
    async with Slack() as slack, Endpoint() as endpoint:
        chat, endpoint.respond = SlackChat(slack), respond
        settings = {"database_url": url, "limits": LIMITS, "skills_dir": skill.parent}
        settings |= {"mcp": [stdio_entry(safe=["add"])], "recall": {"embedding_model": "embedder"}}
        config = write_config(folder, chat.config, endpoint, MODELS, **settings)
        async with Process(config, program=("-c", PATIENT)) as bot:
            await chat.welcome()
            await (recorder := Recorder(bot, chat, endpoint)).record()

    status, report, errors = await longthread("report", "--config", config, "--format", "json")
    assert status == 0, errors
    finished = [request for request in endpoint.requests if request.finished]
    outside = {
        "threads": recorder.threads,
        "provider": {"calls": len(finished), "input": sum(request.tokens for request in finished)},
        "report": json.loads(report),
        "files": {key: base64.b64encode(content).decode() for key, content in slack.contents.items()},
        "messages": [
            {key: value for key, value in asdict(posted).items() if value and key not in MOMENTARY}
            for posted in slack.messages.values()
        ],
    }
    if postgres:
        name, dump = "postgresql", dump_postgresql(url, postgres._binaries / "pg_dump")
    else:
        name, dump = "sqlite", dump_sqlite(folder / "data/longthread.db")
    write(target / f"{name}.sql", dump, slack.url)
    write(target / f"{name}.json", outside, slack.url)


async def record_matrix(target, folder, homeserver):
    """The data_dir after a talk in an encrypted room, and one more message that Ann has not yet sent."""
    async with matrix.team(homeserver, encrypted=True) as chat, Endpoint() as endpoint:
        async with Process(write_config(folder, chat.config, endpoint)) as bot:
            await chat.welcome()
            await chat.sees(await chat.start("Hello"), "Noted.")
            await bot.settled()
            await bot.stop()
        ann = chat.members["ann"]
        keys = await ann.call("POST", "keys", "query", body={"device_keys": {chat.bot: []}})
        said = {"msgtype": "m.text", "body": "Sealed before the upgrade"}
        said["m.mentions"] = {"user_ids": [chat.bot]}
        sealed = ann.app.olm.group_encrypt(chat.room, {"type": "m.room.message", "content": said})

    data = folder / "data"
    for path in data.rglob("*.db"):
        write(target / "data_dir" / f"{path.relative_to(data)}.sql", dump_sqlite(path), homeserver.url)
    for path in data.rglob("*.json"):
        write(target / "data_dir" / path.relative_to(data), path.read_text(), homeserver.url)
    outside = {"tag": chat.tag, "room": chat.room, "keys": keys, "sealed": sealed}
    write(target / "matrix.json", outside, homeserver.url)


def main(target):
    with TemporaryDirectory() as temporary, Postgres() as postgres:
        folder = Path(temporary)
        asyncio.run(record_database(target, folder / "sqlite"))
        asyncio.run(record_database(target, folder / "postgresql", postgres))
        with matrix.Homeserver(folder / "synapse") as homeserver:
            asyncio.run(record_matrix(target, folder, homeserver))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
