"""matrix-js-sdk, on which Element Web is built, set to trust only cross-signed devices."""

import asyncio
import json
import os
import sqlite3
from contextlib import asynccontextmanager, closing, suppress
from pathlib import Path
from unittest.mock import AsyncMock

import pytest

from adapters.matrix.client import Client
from adapters.matrix.encryption import Encryption
from bot.domain.cards import Card
from tests.support.bot import Process, filler, is_summary, write_config
from tests.support.matrix import ENCRYPTION, PASSWORD, MatrixChat, Member
from tests.support.matrix_adapter import Adapter
from tests.support.waiting import until

SDK = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "longthread" / "matrix-js-sdk"
SCRIPT = Path(__file__).with_name("strict_client.mjs")
NO_WARNING = 0  # EventShieldColour.NONE


class StrictClient:
    def __init__(self, process):
        self._process = process

    def do(self, *action):
        self._process.stdin.write(json.dumps(action).encode() + b"\n")

    def say(self, text, action="send"):
        self.do(action, "m.room.message", {"msgtype": "m.text", "body": text})

    async def sees(self, *parts):
        """The bot's next event that holds all these parts."""
        async with asyncio.timeout(90):
            async for line in self._process.stdout:
                if all(part in line.decode() for part in parts):
                    return json.loads(line)
        pytest.fail(f"the client ended before it saw {parts}")


@asynccontextmanager
async def strict_client(chat):
    if not (SDK / "ready").exists():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("run scripts/install-matrix-js-sdk first")
    account = chat.homeserver.register(f"ann-{chat.tag}", PASSWORD)
    options = {
        "folder": str(SDK),
        "bot": chat.bot,
        "baseUrl": chat.homeserver.url,
        "userId": account["user_id"],
        "deviceId": account["device_id"],
        "accessToken": account["access_token"],
    }
    pipes = {"stdin": asyncio.subprocess.PIPE, "stdout": asyncio.subprocess.PIPE}
    process = await asyncio.create_subprocess_exec("node", SCRIPT, json.dumps(options), **pipes)
    try:
        yield StrictClient(process)
    finally:
        with suppress(ProcessLookupError):
            process.kill()
        await process.communicate()


async def test_a_strict_client_talks_to_the_bot_and_presses_a_button(homeserver, endpoint, tmp_path):
    async def respond(request):
        return "Ann has a plan." if is_summary(request) else f"Answer {len(endpoint.requests)}."

    endpoint.respond = respond
    chat = MatrixChat(homeserver, encrypted=True)
    async with Process(write_config(tmp_path, chat.config, endpoint)), strict_client(chat) as ann:
        ann.say(filler(500, "The plan:"))
        assert (await ann.sees("Answer 1."))["shield"] == NO_WARNING
        ann.say("Thanks")
        await ann.sees("Answer 2.")
        assert "The plan:" in endpoint.requests[1].text

        ann.say("!compact")
        await ann.sees("Conversation checkpoint")
        ann.do("send", "m.reaction", (await ann.sees("m.reaction"))["content"])  # the first: "View summary"
        await ann.sees("Ann has a plan.")


async def said(adapter, ann, text, action="send"):
    """Ann's message, as the bot got it. By then, the bot knows of all that she did before."""
    ann.say(text, action)
    return await until(lambda: next((e for e in adapter.events if getattr(e, "text", "") == text), None))


async def answer(adapter, ann):
    """The bot's answer to a new message, as Ann's app read it."""
    number = len(adapter.events)
    question = await said(adapter, ann, f"Question {number}.")
    await adapter.reply(question.place).finish(Card(text=f"Answer {number}."))
    return await ann.sees(f"Answer {number}.")


async def test_room_keys_follow_the_rooms_settings(homeserver, tmp_path):
    chat = MatrixChat(homeserver, encrypted=True)
    async with Adapter(chat, tmp_path).running() as adapter, strict_client(chat) as ann:

        async def keys(count):
            answers = [await answer(adapter, ann) for _ in range(count)]
            assert {each["shield"] for each in answers} == {NO_WARNING}
            return [each["session"] for each in answers]

        await said(adapter, ann, "The deprecated fields are left out.", "sendWithoutSenderKey")

        ann.do("set", "m.room.encryption", ENCRYPTION["content"] | {"rotation_period_msgs": 2})
        first, second, third = await keys(3)
        assert first == second != third
        ann.do("set", "m.room.encryption", ENCRYPTION["content"] | {"rotation_period_ms": 1})
        assert len({third, *await keys(2)}) == 3
        ann.do("set", "m.room.encryption", ENCRYPTION["content"])

        bob = Member(homeserver, homeserver.register(f"bob-{chat.tag}", PASSWORD), encrypted=True)
        try:
            await bob.app.keys_upload()
            ann.do("set", "m.room.history_visibility", {"history_visibility": "joined"})
            ann.do("invite", bob.id)
            seen = {}
            for visibility in ("joined", "invited", "shared"):
                ann.do("set", "m.room.history_visibility", {"history_visibility": visibility})
                seen[visibility] = await answer(adapter, ann)
            await bob.app.sync()
            held = {session.id for session in bob.app.olm.inbound_group_store}
        finally:
            await bob.app.close()
        assert {rule: (each["session"] in held, each["shareable"]) for rule, each in seen.items()} == {
            "joined": (False, False),
            "invited": (True, False),
            "shared": (True, True),
        }


async def test_with_no_one_time_key_left_the_fallback_key_is_used_and_replaced(
    homeserver, tmp_path, monkeypatch
):
    chat = MatrixChat(homeserver, encrypted=True)
    adapter, call = Adapter(chat, tmp_path), Client.call

    def rows(table, column):
        with closing(sqlite3.connect(homeserver.database, timeout=30)) as database:
            return database.execute(f"SELECT {column} FROM {table} WHERE user_id = ?", [chat.bot]).fetchall()

    def fallback_keys():
        return rows("e2e_fallback_keys_json", "key_json, used")

    async def without_zero_counts(self, *request, **options):
        """As the specification allows. Synapse always sends the field."""
        body = await call(self, *request, **options)
        if not any(body.get("device_one_time_keys_count", {}).values()):
            body.pop("device_one_time_keys_count", None)
        return body

    monkeypatch.setattr(Client, "call", without_zero_counts)
    async with adapter.running():
        [(first, _)] = await until(fallback_keys)
    [(device,)] = rows("e2e_fallback_keys_json", "device_id")
    for _ in rows("e2e_one_time_keys_json", "key_id"):
        wanted = {chat.bot: {device: "signed_curve25519"}}
        await chat.as_bot("POST", "keys", "claim", body={"one_time_keys": wanted})
    assert not rows("e2e_one_time_keys_json", "key_id")

    adapter.configure()
    with monkeypatch.context() as paused:  # or new keys would be there before Ann's app claims one
        paused.setattr(Encryption, "maintain_keys", AsyncMock())
        async with adapter.running(), strict_client(chat) as ann:
            await said(adapter, ann, "By the fallback key.")
            assert fallback_keys() == [(first, True)]

            paused.undo()
            assert (await answer(adapter, ann))["shield"] == NO_WARNING
            await until(lambda: len(rows("e2e_one_time_keys_json", "key_id")) == 50)
            await until(lambda: [key for key, used in fallback_keys() if key != first and not used])
