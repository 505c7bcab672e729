import logging
import sys

from adapters.mcp.checks import check
from adapters.mcp.settings import McpServer
from longthread.demo.processes import free_port
from tests.support.mcp_server import http_server
from tests.support.mcp_unusual_server import ENTRY as UNUSUAL


async def test_each_fault_is_named_with_a_remedy(tmp_path, caplog):
    caplog.set_level(logging.INFO)
    async with http_server(TOKEN="sesame") as url:
        token = {"Authorization": "Bearer sesame"}
        findings = await check(
            [
                McpServer(name="good", url=f"{url}?key=sesame", headers=token, safe=["add", "Note"]),
                McpServer(name="token", url=url),
                McpServer(name="path", url=url.removesuffix("mcp"), headers=token),
                McpServer(name="down", url=f"http://127.0.0.1:{free_port()}/mcp?key=sesame"),
                McpServer(name="unknown", command="no-such-program --key sesame"),
                McpServer(name="folder", command="sh", cwd=tmp_path / "gone"),
                McpServer(name="crash", command="false"),
            ]
        )
    assert [(found.subject.split()[-1], found.text, bool(found.remedy)) for found in findings] == [
        ("good", "its tools are: add, die, environment, fail, hang, learn, note, picture, report", False),
        ("good", "safe lists 'Note', which is not one of its tools", True),
        ("token", "it refused us with HTTP 401", True),
        ("path", "it answered with HTTP 404", True),
        ("down", "it cannot be reached", True),
        ("unknown", "its command was not found, or may not be run", True),
        ("folder", f"its cwd {tmp_path}/gone is not a folder", True),
        ("crash", "its process ended", True),
    ]
    assert "sesame" not in caplog.text


async def test_too_many_tools_are_a_note():
    server = McpServer(**UNUSUAL)
    *_, finding, typo = await check([server], room=120, wanted=[f"{server.name.upper()}_*", "grafna_*"])
    assert (typo.text, typo.is_fault) == ("tools lists 'grafna_*', which matches no tool", True)
    assert await check([], wanted=["grafna_*"]) == [typo]
    assert "have 133 tools" in finding.text
    assert finding.remedy
    assert not finding.is_fault


async def test_a_silent_server_is_not_waited_for():
    server = McpServer(name="mute", command="sh", args=["-c", "while read line; do :; done"])
    [finding] = await check([server], seconds=0.1)
    assert finding.text == "it did not answer within 0.1 seconds"
    assert "Run the command yourself" in finding.remedy


async def test_the_sdk_is_missed_only_when_it_is_needed(monkeypatch):
    monkeypatch.setitem(sys.modules, "mcp", None)
    assert await check([]) == []
    [finding] = await check([McpServer(name="a", command="sh")])
    assert "longthread[mcp]" in finding.remedy
