import asyncio
import json
import logging
import os
import re
import signal
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from mcp.client import Client

from adapters.mcp import connection
from adapters.mcp.servers import McpServers, tool_name
from adapters.mcp.settings import McpServer
from bot.domain.errors import ToolError
from longthread.demo.processes import free_port
from tests.support.mcp_server import http_server, report_text, stdio_entry
from tests.support.virtual_time import skip
from tests.support.waiting import until


def running(*entries, wait_seconds=60):
    return McpServers([McpServer(**entry) for entry in entries], wait_seconds)


def names(servers):
    return [tool.spec.name for tool in servers.tools()]


def is_alive(pid):
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return False
    return True


@pytest.fixture
def notes(tmp_path):
    path = tmp_path / "notes"
    path.touch()
    return path


@pytest.fixture(params=["auto", "legacy"])
def protocol(request, monkeypatch):
    """Servers from before protocol 2026-07-28 have a handshake, sessions and other notifications."""
    monkeypatch.setattr(connection, "Client", partial(Client, mode=request.param))
    monkeypatch.setattr(connection, "REFRESH_SECONDS", 600)  # so that no test passes by polling


@pytest.fixture(params=["stdio", "http"])
async def entry(request, notes):
    if request.param == "stdio":
        yield stdio_entry(notes=notes)
    else:
        async with http_server(NOTES_FILE=str(notes), TOKEN="sesame") as url:
            yield {"name": "test", "url": url, "headers": {"Authorization": "Bearer sesame"}}


async def test_a_server_is_listed_called_and_followed(protocol, entry, notes):
    async with running(entry | {"safe": ["add"]}) as servers:
        assert not servers.missing()
        assert names(servers) == sorted(names(servers))
        [add] = [tool.spec for tool in servers.tools() if tool.safe]
        assert (add.name, add.description) == ("test__add", "Add two numbers.")
        assert add.parameters["required"] == ["a", "b"]

        hanging = asyncio.create_task(servers.call("test__hang", {}))
        await until(notes.read_text)
        assert await servers.call("test__add", {"a": 2, "b": 3}) == "5"
        hanging.cancel()
        with pytest.raises(asyncio.CancelledError):
            await hanging
        await until(notes.with_suffix(".cancelled").exists)

        large = await servers.call("test__report", {"number": 7, "characters": 1_200_000})
        assert large == report_text(7, 1_200_000)
        assert await servers.call("test__picture", {}) == "A chart\ufffd\n[image/png content, not shown]"
        with pytest.raises(ToolError, match="the printer is on fire"):
            await servers.call("test__fail", {})
        with pytest.raises(ToolError, match="not available"):
            await servers.call("test__new", {})

        await servers.call("test__learn", {"name": "new"})
        await until(lambda: "test__new" in names(servers))
        assert await servers.call("test__new", {}) == "learnt"


async def test_a_call_that_times_out_is_cancelled_and_not_sent_again(notes, monkeypatch):
    monkeypatch.setattr(connection, "START_SECONDS", 3_600)  # a list under way outlasts the skip
    async with running(stdio_entry(notes=notes, timeout_seconds=600)) as servers:
        hanging = asyncio.create_task(servers.call("test__hang", {}))
        await until(notes.read_text)
        skip(600)
        with pytest.raises(ToolError, match=r"within 600 seconds\. The tool may have run"):
            await hanging
        await until(notes.with_suffix(".cancelled").exists)
    assert notes.read_text() == "hang\n"


@pytest.mark.parametrize("protocol", ["legacy"], indirect=True)
async def test_a_process_that_dies_is_started_again_and_ends_with_us(protocol, notes):
    async with running(stdio_entry(notes=notes)) as servers:
        before = servers.tools()
        os.kill(json.loads(await servers.call("test__environment", {}))["pid"], signal.SIGKILL)
        await until(lambda: servers.missing() == ["test"] and not servers.tools())
        await until(servers.tools)
        assert servers.tools() == before
        pid = json.loads(await servers.call("test__environment", {}))["pid"]
    assert not is_alive(pid)


async def test_a_server_that_is_down_or_dies_in_a_call_is_tried_again(protocol, notes, monkeypatch):
    monkeypatch.setattr(connection, "LONGEST_PAUSE", 0.5)
    port = free_port()
    async with running({"name": "test", "url": f"http://127.0.0.1:{port}/mcp"}) as servers:
        assert servers.missing() == ["test"]
        async with http_server(port, NOTES_FILE=str(notes)):
            await until(servers.tools)
            with pytest.raises(ToolError, match="was lost"):
                await servers.call("test__die", {})
            await until(servers.missing)
        async with http_server(port, NOTES_FILE=str(notes)):
            await until(servers.tools)
            await servers.call("test__note", {"text": "back"})
    assert notes.read_text() == "die\nback\n"


async def test_servers_share_tool_names_but_no_environment_and_no_log(tmp_path, monkeypatch, capfd, caplog):
    caplog.set_level(logging.DEBUG)
    python = Path(sys.executable)
    monkeypatch.setenv("PATH", str(python.parent))
    monkeypatch.setenv("HOME", str(tmp_path))
    first = stdio_entry("b", command=python.name, env={"KEY": "sesame"}, cwd=tmp_path, safe=["add"])
    second = stdio_entry("a", command=f"./{python.name}", cwd=python.parent)
    async with running(first, second) as servers:
        adds = [(tool.spec.name, tool.safe) for tool in servers.tools() if tool.spec.name.endswith("add")]
        assert adds == [("b__add", True), ("a__add", False)]
        b, a = [json.loads(await servers.call(f"{name}__environment", {})) for name in "ba"]
        with pytest.raises(ToolError, match="was lost"):
            await servers.call("a__die", {})
        assert await servers.call("b__add", {"a": 1, "b": 1}) == "2"
    own = {"LC_CTYPE", "__CF_USER_TEXT_ENCODING"}  # what Python sets for itself
    assert (b["env"].keys() - own, a["env"].keys() - own) == ({"KEY"}, set())
    assert (b["env"]["KEY"], b["cwd"]) == ("sesame", str(tmp_path))
    shown = caplog.text + capfd.readouterr().err
    assert "sesame" not in shown
    assert "stderr of the test server" not in shown


async def test_a_silent_server_holds_nothing_up_and_is_replaced(notes, monkeypatch, caplog):
    monkeypatch.setattr(connection, "START_SECONDS", 600)
    script = f"echo $$ >> '{notes}'; echo not-json-sesame; while read line; do :; done"
    entry = {"name": "mute", "command": "sh", "args": ["-c", script]}
    async with running(entry, wait_seconds=0) as servers:
        assert servers.missing() == ["mute"]
        await until(notes.read_text)
        skip(600)
        await until(lambda: len(notes.read_text().split()) == 2)
    assert not any(is_alive(int(pid)) for pid in notes.read_text().split())
    assert caplog.text.count("it does not answer") == 1
    assert "sesame" not in caplog.text


async def test_a_server_that_is_just_being_started_is_stopped_in_good_order(monkeypatch):
    started, start = [], subprocess.Popen

    def noting_start(*args, **options):
        started.append(start(*args, **options))
        return started[-1]

    monkeypatch.setattr(subprocess, "Popen", noting_start)
    monkeypatch.setattr("mcp.client.stdio.PROCESS_TERMINATION_TIMEOUT", 60)  # then the SDK sends a signal
    entry = {"name": "mute", "command": "sh", "args": ["-c", "while read line; do :; done"]}
    async with running(entry, wait_seconds=0):
        while not started:  # noqa: ASYNC110 - the very next round of the event loop is the case
            await asyncio.sleep(0)
    assert [process.returncode for process in started] == [0]


async def test_without_the_sdk_the_bot_goes_on_and_says_what_to_install(monkeypatch, caplog):
    monkeypatch.setitem(sys.modules, "mcp", None)
    async with running(stdio_entry()) as servers:
        assert (servers.tools(), servers.missing()) == ((), ["test"])
    assert "longthread[mcp]" in caplog.text


NAMES = st.text("ab_.1-工 ", min_size=1, max_size=5) | st.text("ab", min_size=60, max_size=80)


@given(st.sets(st.tuples(NAMES, NAMES), max_size=30))
@example(
    {("a__b", "c"), ("a", "b__c"), ("a_", "b"), ("a", "_b"), ("a", "b.c"), ("a", "b_c"), ("load", "skill")}
)
def test_tool_names_are_valid_and_unique(pairs):
    made = {tool_name(*pair) for pair in pairs}
    assert len(made) == len(pairs)
    assert all(re.fullmatch(r"[A-Za-z_][A-Za-z0-9_-]{0,63}", name) for name in made)
    assert not made & {"recall", "load_skill", "delegate"}
