import shlex

import pytest

from tests.support.bot import MODELS, PATIENT, Process, patient, write_config
from tests.support.endpoint import Call, Reply
from tests.support.mcp_server import stdio_entry

TOOLS = {"Large": MODELS["Large"] | {"tools": True}}
BRIEF_DRAIN = "import longthread.platform_runner as runner; runner.DRAIN_SECONDS = 0.1\n"


@pytest.mark.parametrize(
    ("chat", "end", "delegated"),
    [
        ("slack", Process.stop, False),
        ("slack", Process.kill, True),
        ("matrix", Process.stop, True),
        ("matrix", Process.kill, False),
    ],
    indirect=["chat"],
)
async def test_a_restart_keeps_the_open_question_and_the_finished_calls(
    chat, endpoint, tmp_path, tool_server, end, delegated
):
    config = write_config(tmp_path, chat.config, endpoint, TOOLS, mcp=[tool_server.entry | {"safe": ["add"]}])
    if delegated:
        endpoint.script(Reply(calls=[Call("delegate", {"task": "Take notes"})]))
    endpoint.script(
        Reply(calls=[Call("test__add", {"a": 1, "b": 1})]),
        Reply(
            calls=[
                Call("test__note", {"text": "first"}),
                Call("test__note", {"text": "second"}),
                Call("test__add", {"a": 20, "b": 22}),
            ]
        ),
        *["All done."] * 2,
    )
    async with Process(config, program=("-c", BRIEF_DRAIN + PATIENT)) as bot:
        await chat.welcome()
        thread = await chat.start("Go")
        await chat.press(await bot.knows(await chat.sees(thread, "Run test__note?", "first")), "Approve")
        question = await bot.knows(await chat.sees(thread, "Run test__note?", "second"))
        await bot.stores("SELECT 1 FROM entries WHERE call_id != '' GROUP BY source HAVING count(*) = 3")
        await end(bot)
        await bot.start()
        await chat.press(question, "Approve")
        await chat.sees(thread, "All done.")

    resumed = endpoint.requests[2 + delegated]
    results = [message["content"] for message in resumed.messages if message["role"] == "tool"]
    assert (results[0], results[3], len(results)) == ("2", "42", 4)
    assert "Error" not in resumed.text
    before = endpoint.requests[1 + delegated].messages
    assert resumed.messages[: len(before)] == before
    assert len(endpoint.requests) == 3 + 2 * delegated
    assert tool_server.notes.read_text() == "first\nsecond\n"
    assert sum("Run test__note?" in shown.text for shown in chat.shown(thread)) == 2


@pytest.mark.parametrize("chat", ["slack"], indirect=True)
async def test_an_open_question_waits_for_a_server_that_is_slow_to_start(chat, endpoint, tmp_path):
    notes, gate = tmp_path / "notes", tmp_path / "gate"
    server = stdio_entry(notes=notes)
    script = (
        f"until [ -e {gate} ]; do sleep 0.05; done; exec {shlex.join([server['command'], *server['args']])}"
    )
    server |= {"command": "/bin/sh", "args": ["-c", script]}
    config = write_config(tmp_path, chat.config, endpoint, TOOLS, mcp=[server])
    endpoint.script(Reply(calls=[Call("test__note", {"text": "kept"})]), "All done.")

    gate.touch()
    async with patient(config) as bot:
        await chat.welcome()
        thread = await chat.start("Go")
        question = await bot.knows(await chat.sees(thread, "Run test__note?"))
    gate.unlink()
    try:
        async with Process(config, program=("-c", PATIENT.replace("seconds=60", "seconds=0"))) as bot:
            await bot.stores("SELECT id FROM inbox WHERE attempts = 2")
            await chat.press(question, "Approve")
            await bot.stores("SELECT id FROM offers WHERE pressed != ''")
            gate.touch()
            await chat.sees(thread, "All done.")
    finally:
        gate.touch()  # or the shell would wait for ever
    assert notes.read_text() == "kept\n"
