from tests.support.bot import MODELS
from tests.support.endpoint import Call, Reply
from tests.support.mcp_server import stdio_entry


async def test_a_call_runs_only_with_the_right_approval(launch, chat, endpoint, tmp_path):
    notes = tmp_path / "notes"
    bot = await launch({"Large": MODELS["Large"] | {"tools": True}}, mcp=[stdio_entry(notes=notes)])
    endpoint.script(
        Reply(calls=[Call("test__note", {"text": "first <b>@room"})]),
        Reply(calls=[Call("test__note", {"text": "second"})]),
        "One of two is noted.",
    )

    thread = await chat.start("Take two notes")
    question = await chat.sees(thread, "Run test__note?", "first <b>")
    await chat.press(await bot.knows(question), "Approve", by="bob")
    await chat.sees(thread, "Only the person who asked")
    await bot.kill()
    await bot.start()
    assert not notes.exists()

    await chat.press(question, "Approve")
    second = await chat.sees(thread, "Run test__note?", "second")
    await chat.press(await bot.knows(second), "Refuse")
    await chat.sees(thread, "One of two is noted.")
    await chat.sees(thread, "✓ test__note", "✗ test__note")

    assert notes.read_text() == "first <b>@room\n"
    assert "refused" in endpoint.requests[-1].last
    assert sum("Run test__note?" in shown.text for shown in chat.shown(thread)) == 2
    await bot.stop()
