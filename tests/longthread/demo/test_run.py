"""`longthread demo` as a process, on a model of the user's own."""

import asyncio
import os
import re
import signal
import sys
from asyncio.subprocess import PIPE, STDOUT

import pytest

from longthread.demo.chat_template import EXCERPTS_HEADING
from tests.support.endpoint import Reply
from tests.support.waiting import until


@pytest.fixture
async def start(tmp_path, endpoint):
    started = []

    async def start(**variables):
        own = {"OPENAI_BASE_URL": endpoint.url, "OPENAI_MODEL": "large", "OPENAI_API_KEY": ""}
        env = os.environ | own | {"TMPDIR": str(tmp_path), "COLUMNS": "100"} | variables
        command = [sys.executable, "-m", "longthread", "demo"]
        demo = await asyncio.create_subprocess_exec(*command, env=env, stdin=PIPE, stdout=PIPE, stderr=STDOUT)
        started.append(demo)
        return demo

    yield start
    for demo in started:
        if demo.returncode is None:
            demo.terminate()
            await demo.wait()


async def test_piped_lines_are_answered_in_turn_through_a_switch_and_the_tour(start, endpoint, tmp_path):
    story = "Once more the tide came in. " * 170
    endpoint.script(
        "Hello, [bold]Guest \x1b[2J", story, story, "Gladly.", "They told of tides.", "Still here."
    )
    lines = ["\ufeffHi", "", "A story", "Another", "Thanks", "x" * 70_000, "!model snug", "!yes", "And now?"]
    lines += ["!new", " !Tour ", "!pins"]
    demo = await start()
    output = (await demo.communicate("\r\n".join(lines).encode()))[0].decode()

    assert demo.returncode == 0, output
    in_order = [
        "you> Hi",
        "Hello, [bold]Guest",
        "The homeserver did not take that",
        "Compress and switch",
        "you> !yes",
        "Conversation checkpoint",
        "Still here.",
        "Snug · ",
    ]
    assert re.search(".*".join(map(re.escape, in_order)), output, re.DOTALL), output
    assert "\x1b" not in output
    assert any("They told of tides." in each.text for each in endpoint.requests if "And now?" in each.last)

    tour = output.partition("you> !Tour")[2]
    (panel,) = re.findall(r"Recalled: [^\n]*(.*?)╰", tour, re.DOTALL)
    recalled = endpoint.requests[-1].last.partition(EXCERPTS_HEADING)[2]
    assert "blue teapot" in recalled
    assert panel.replace("│", "").split() == (EXCERPTS_HEADING + recalled).split()
    assert not list(tmp_path.iterdir())


@pytest.mark.slow
async def test_ending_it_in_mid_answer_ends_the_bot_and_leaves_no_file(start, endpoint, tmp_path):
    endpoint.script(Reply(["One", "two"], hold=asyncio.Event()))
    demo = await start()
    demo.stdin.write(b"Count\n")
    (request,) = await until(lambda: endpoint.requests, seconds=150)

    demo.send_signal(signal.SIGTERM)
    assert await demo.wait() == 130
    await until(lambda: request.closed)
    assert not list(tmp_path.iterdir())
