"""matrix-js-sdk, on which Element Web is built, set to trust only cross-signed devices."""

import asyncio
import json
import os
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import pytest

from tests.support.bot import Process, filler, is_summary, write_config
from tests.support.matrix import PASSWORD, MatrixChat

SDK = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "longthread" / "matrix-js-sdk"
SCRIPT = Path(__file__).with_name("strict_client.mjs")
NO_WARNING = 0  # EventShieldColour.NONE


class StrictClient:
    def __init__(self, process):
        self._process = process

    def send(self, kind, content):
        self._process.stdin.write(json.dumps([kind, content]).encode() + b"\n")

    def say(self, text):
        self.send("m.room.message", {"msgtype": "m.text", "body": text})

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
        ann.send("m.reaction", (await ann.sees("m.reaction"))["content"])  # the first is "View summary"
        await ann.sees("Ann has a plan.")
