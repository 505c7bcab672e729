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
from tests.support.bot import filler, is_summary, patient, write_config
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
    async with patient(write_config(tmp_path, chat.config, endpoint)), strict_client(chat) as ann:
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
    seen = await ann.sees(f"Answer {number}.")
    assert seen["shield"] == NO_WARNING
    return seen


async def check_rotation(adapter, ann):
    async def keys(count, **periods):
        ann.do("set", "m.room.encryption", ENCRYPTION["content"] | periods)
        return [(await answer(adapter, ann))["session"] for _ in range(count)]

    first, second = await keys(2, rotation_period_ms=1)
    assert first != second
    third, fourth = await keys(2, rotation_period_msgs=2)
    assert second == third != fourth
    ann.do("set", "m.room.encryption", ENCRYPTION["content"])


async def check_history_visibility(adapter, ann):
    homeserver, seen = adapter.chat.homeserver, {}
    bob = Member(homeserver, homeserver.register(f"bob-{adapter.chat.tag}", PASSWORD), encrypted=True)
    try:
        await bob.app.keys_upload()
        for visibility in ("joined", "invited", "shared"):
            ann.do("set", "m.room.history_visibility", {"history_visibility": visibility})
            if not seen:
                ann.do("invite", bob.id)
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


async def test_keys_are_kept_and_shared_as_the_specification_asks(homeserver, tmp_path, monkeypatch):
    """One test, since the client is slow to start."""
    chat, call, uploads = MatrixChat(homeserver, encrypted=True), Client.call, []
    adapter = Adapter(chat, tmp_path)

    def rows(table, column):
        with closing(sqlite3.connect(homeserver.database, timeout=30)) as database:
            return database.execute(f"SELECT {column} FROM {table} WHERE user_id = ?", [chat.bot]).fetchall()

    def fallback_keys():
        return rows("e2e_fallback_keys_json", "key_json, used")

    async def without_zero_counts(self, method, path, body=None, **options):
        """As the specification allows. Synapse always sends the field."""
        answer = await call(self, method, path, body, **options)
        if path.endswith("keys/upload"):
            uploads.append(body)
        if not any(answer.get("device_one_time_keys_count", {}).values()):
            answer.pop("device_one_time_keys_count", None)
        return answer

    async with adapter.running():
        [(first, _)] = await until(fallback_keys)
    [(device,)] = rows("e2e_fallback_keys_json", "device_id")
    for _ in rows("e2e_one_time_keys_json", "key_id"):
        wanted = {chat.bot: {device: "signed_curve25519"}}
        await chat.as_bot("POST", "keys", "claim", body={"one_time_keys": wanted})

    adapter.configure()
    monkeypatch.setattr(Client, "call", without_zero_counts)
    with monkeypatch.context() as paused:  # or new keys would be there before Ann's app claims one
        paused.setattr(Encryption, "maintain_keys", AsyncMock())
        async with adapter.running(), strict_client(chat) as ann:
            await said(adapter, ann, "By the fallback key.")
            assert fallback_keys() == [(first, True)]
            paused.undo()
            await said(adapter, ann, "The deprecated fields are left out.", "sendWithoutSenderKey")
            await until(lambda: uploads)
            assert len(uploads[0]["one_time_keys"]) == 50
            assert [(key == first, used) for key, used in fallback_keys()] == [(False, False)]

            await check_rotation(adapter, ann)
            await check_history_visibility(adapter, ann)
