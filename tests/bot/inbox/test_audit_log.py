"""`longthread audit`: what the bot logs, and how it is listed."""

import asyncio
import csv
import json
from datetime import UTC, datetime, timedelta

import pytest
from typer.testing import CliRunner

from longthread.cli import app
from tests.support.endpoint import Call, Reply
from tests.support.slack.records import ANN, BOB, CHANNEL

MODELS = {name: {"id": name.lower(), "context_window": 128_000, "tools": True} for name in ("Large", "Small")}
SECRET = "swordfish"


@pytest.fixture
def chat(slack_chat):
    return slack_chat


async def test_who_did_what_is_listed_without_their_words(start, chat, endpoint):
    async def command(*arguments):
        result = await asyncio.to_thread(CliRunner().invoke, app, [*arguments, "--config", str(bot.config)])
        assert result.exit_code == 0, result.output
        return result.stdout

    async def listed(*options):
        lines = json.loads(await command("audit", "--format", "json", *options))
        return [(line["action"], line["person"], line["subject"], line["outcome"]) for line in lines]

    bot = await start(MODELS)
    endpoint.script(Reply(calls=[Call("remember", {"text": SECRET})]), Reply(calls=[Call(SECRET)]))
    thread = await chat.start(f"Keep {SECRET}", by="bob")
    await chat.press(await bot.knows(await chat.sees(thread, "Bob", "admin")), "Refuse")
    await chat.sees(thread, " · ctx ")
    await chat.ask(thread, "!model Small", "Small", by="bob")
    await chat.ask(thread, "!export", "xport")
    note = await chat.say(thread, f"!remember {SECRET}", by="bob")
    await chat.ask(thread, "!forget 1", SECRET)
    schedule = await chat.say(thread, f"!schedule in 2 days: {SECRET}")
    await chat.sees(thread, "Next run")
    await chat.delete(schedule)
    await bot.stores("SELECT id FROM audit_log WHERE person_id = 'longthread'")
    await bot.settled()

    assert await listed() == [
        ("refusal", ANN, "remember", ""),
        ("tool_call", BOB, "remember", "failed"),
        ("tool_call", BOB, "", "not run"),
        ("model_switch", BOB, "Small", ""),
        ("export", ANN, "", "done"),
        ("note", BOB, note, "added"),
        ("note", ANN, note, "removed"),
        ("schedule", ANN, schedule, "added"),
        ("schedule", "longthread", schedule, "removed"),
    ]
    assert SECRET not in str(await bot.sql("SELECT * FROM audit_log"))
    assert await listed("--person", BOB.lower(), "--action", "NOTE") == [("note", BOB, note, "added")]
    (row,) = csv.DictReader((await command("audit", "--format", "csv", "--action", "export")).splitlines())
    assert (row["person_name"], row["channel"], row["thread"]) == ("Ann", CHANNEL, thread)
    assert f"{row['channel_name']} ({CHANNEL})" in await command("audit", "--channel", CHANNEL)

    await bot.sql("UPDATE audit_log SET at = at - 366 * 86400 WHERE action = 'export'")
    day = f"{datetime.fromisoformat(row['time']).astimezone(UTC) - timedelta(days=366):%Y-%m-%d}"
    assert await listed("--since", day, "--until", day) == [("export", ANN, "", "done")]
    await command("cleanup")
    await command("erase", "--person", BOB, "--yes")
    assert await listed("--until", day) == []
    assert [outcome for *_, outcome in await listed("--action", "cleanup")] == ["deleted 0"]
    assert [(action, outcome) for action, _, _, outcome in await listed("--person", BOB)] == [
        ("erasure", "erased 1")
    ]
    assert ("model_switch", "erased", "Small", "") in await listed("--person", "erased")
    assert await listed("--person", " ann ") == await listed("--person", ANN) != []
