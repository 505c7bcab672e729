"""Rules for a channel, as people meet them on each platform."""

import asyncio
import json

import pytest
from typer.testing import CliRunner

from adapters.matrix.checks import check
from bot.domain.events import Place
from longthread.cli import app
from longthread.config_file import load_config
from longthread.scheduled_cleanup import clean_once
from tests.support.bot import MODELS, filler, is_summary
from tests.support.chat import DIRECT
from tests.support.endpoint import Call, Endpoint, Reply
from tests.support.waiting import until

SECRET = "zanzibar"
ANSWERED = " · ctx "
DOWN = Reply(status=503, headers={"Retry-After": "60"})
one_database_each = pytest.mark.parametrize(
    ("chat", "database_url"), [("slack", "postgresql"), ("matrix", "sqlite")], indirect=True
)


@pytest.fixture
async def cloud():
    async with Endpoint() as other:
        yield other


def seen_by(endpoint):
    return json.dumps([each.body for each in endpoint.requests + endpoint.embedding_requests])


def two_models(cloud, **local):
    """Everything that can choose a model leads to the cloud."""
    usual = {"id": "large", "context_window": 128_000, "tools": True}
    return {
        "models": {
            "Cloud": usual | {"base_url": cloud.url},
            "Local": usual | {"id": "small", "context_window": 8_192, "fallback": "Cloud"} | local,
        },
        "summary_model": "Cloud",
        "recall": {"embedding_model": "embedder"},
    }


async def answered(chat, text, **how):
    thread = await chat.start(text, **how)
    await chat.sees(thread, ANSWERED)
    return thread


@pytest.mark.parametrize(("chat", "database_url"), [("slack", "sqlite")], indirect=True)
async def test_no_path_takes_a_restricted_channels_text_to_another_model(start, chat, endpoint, cloud):
    bot = await start(**two_models(cloud, idle_compact_seconds=0.05))
    other = await chat.another()
    old = await answered(chat, "From before the rules")
    rules = {"id": chat.channel, "models": ["Local"], "instructions": "Be brief.", "memory": "channel"}
    await bot.restart(channels=[rules])
    cloud.requests.clear()

    await chat.ask(old, f"The code is {SECRET}", "do not allow Cloud, so this conversation now uses Local")
    await chat.sees(old, ANSWERED, after=1)
    assert await bot.sql("SELECT subject, outcome FROM audit_log") == [("Local", "by the channel's rules")]
    assert "Be brief." in endpoint.requests[-1].texts[0]
    await chat.ask(old, "!model cloud", "do not allow Cloud")
    await chat.ask(old, "!retry cloud", "do not allow Cloud")
    await chat.ask(old, "!help", "Models: Local", "Be brief.", "without embeddings")
    await chat.ask(old, "!context", "Models: Local")

    source = await chat.say(None, f"The vault opens to {SECRET}", by="bob")
    endpoint.script(
        Reply(calls=[Call("delegate", {"task": f"Check {SECRET}"})]),
        Reply(calls=[Call("recall", {"query": "vault"})]),
    )
    thread = await answered(chat, f"Lead-in, sub-agent and {SECRET}")
    for number in range(4):  # summaries: in a silence, ahead, and because it is full
        await chat.ask(thread, filler(1_300, f"{SECRET} {number}"), ANSWERED)
    await bot.settled()
    assert any(map(is_summary, endpoint.requests))
    await chat.ask(thread, "!compact", "→")
    await chat.ask(thread, "What opens the vault?", ANSWERED)
    await answered(chat, "Which code?")
    assert f"The code is {SECRET}" in endpoint.requests[-1].text
    await chat.ask(thread, "!catchup 1h", ANSWERED)
    await chat.ask(thread, f"!remember The door is {SECRET}", "1")
    asked = len(chat.shown(thread))
    await chat.ask(thread, f"!schedule in 1 second: Is it {SECRET}?", "1")
    await chat.sees(thread, ANSWERED, after=asked)
    assert f"The door is {SECRET}" in seen_by(endpoint)
    await chat.ask(thread, "!fork the vault", "Forked")
    await bot.settled()
    assert (cloud.requests, cloud.embedding_requests) == ([], [])

    # From elsewhere, with the cloud as the thread's model, and then with the listed one.
    linking = await other.start(f"What is in {chat.link(source)} ?")
    await other.sees(linking, "Cloud was not given text from another channel")
    assert "its rules keep it from you" in cloud.requests[-1].text
    await other.ask(linking, "!model local", "Switched")
    [(seq,)] = await bot.sql(f"SELECT seq FROM entries WHERE name LIKE '%linked%' AND text LIKE '%{SECRET}%'")
    lookups = [Call("recall", {"query": "vault"}), Call("recall", {"entry": seq})]
    endpoint.script(
        Reply(calls=[*lookups, Call("delegate", {"task": "Look"})]), Reply(calls=lookups), f"It is {SECRET}"
    )
    await other.ask(linking, "And now?", ANSWERED)
    assert all(SECRET in text for text in endpoint.requests[-1].texts[-3:])
    await other.ask(linking, "!retry cloud", "Cloud was not given")
    await other.ask(linking, filler(600), ANSWERED)
    await other.ask(linking, "!compact", "→")
    await other.ask(linking, "What opens the vault?", ANSWERED)
    assert SECRET in endpoint.requests[-1].text

    endpoint.down["small"] = DOWN
    await chat.ask(thread, f"Anyone? {SECRET}", "Local")
    assert "Retry" in chat.shown(thread)[-1].buttons
    cloud.script(Reply(calls=lookups))
    await other.ask(linking, "Once more: what opens the vault?", ANSWERED, "Cloud")
    await bot.settled()
    assert cloud.embedding_requests
    assert any(map(is_summary, cloud.requests))
    assert SECRET not in seen_by(cloud)


@one_database_each
async def test_tools_approvers_and_who_may_use_a_model(start, chat, endpoint, tool_server):
    ann, bob = chat.user_id("ann"), chat.user_id("bob")
    models = {
        "Small": {"id": "small", "context_window": 8_192, "tools": True},
        "Large": {"id": "large", "context_window": 128_000, "allow": [bob]},
    }
    mcp = {
        **tool_server.entry,
        "tools": ["note", "add", "f*"],
        "safe": ["add"],
        "approvers": [ann, bob],
    }
    bot = await start(models, mcp=[mcp])
    await chat.say(None, "Here I am", by="bob")
    alone = await chat.another(private=True, members=("ann",))
    rules = {
        "id": chat.channel,
        "tools": ["recall", "test_*e", "test__add", "test__report"],
        "approvers": [bob],
    }
    await bot.restart(channels=[rules])
    await until(bot.service._tool_servers.tools)

    note = Call("test__note", {"text": "once"})
    endpoint.script(
        Reply(calls=[note, Call("test__fail"), Call("test__report"), Call("delegate", {"task": "x"})])
    )
    thread = await chat.start("Note it")
    card = await bot.knows(await chat.sees(thread, "Who can approve", "Bob"))
    assert sorted(endpoint.requests[0].tools) == ["recall", "test__add", "test__note"]
    await chat.ask(thread, "!yes", "Only a listed approver")
    await chat.press(card, "Approve", by="bob")
    await chat.sees(thread, "Approved by Bob.")
    await chat.sees(thread, ANSWERED)
    assert endpoint.requests[-1].text.count("there is no tool named") == 3
    logged = await bot.sql(
        "SELECT action, person_id, subject, outcome FROM audit_log ORDER BY subject, action"
    )
    assert logged == [
        *[("tool_call", ann, "", "not run")] * 3,
        ("approval", bob, "test__note", ""),
        ("tool_call", ann, "test__note", "done"),
    ]

    # Ann is the server's approver, but not the channel's. Elsewhere Bob cannot see the card.
    for where, by, top in ((chat, "bob", None), (alone, "ann", None), (chat, "ann", DIRECT)):
        endpoint.script(Reply(calls=[note]))
        asked = await where.say(top, "Note it", by=by, mention=not top)
        await where.sees(top or asked, "none can see it here")
        await where.sees(top or asked, ANSWERED)
    assert tool_server.notes.read_text().count("once") == 1
    assert await bot.sql("SELECT outcome FROM audit_log WHERE action = 'refusal'") == [("no approver",)] * 3

    await chat.ask(thread, "!model large", "Large is kept to certain people")
    await chat.ask(thread, "!model large", "Switched", by="bob")
    await chat.ask(thread, "Mine?", "Large is kept to certain people, so Small answered", mention=True)
    await chat.ask(thread, "And mine?", ANSWERED, by="bob", mention=True)
    assert [request.model for request in endpoint.requests[-2:]] == ["small", "large"]


@pytest.mark.parametrize(("chat", "database_url"), [("matrix", "postgresql")], indirect=True)
async def test_rules_by_address_wait_for_it_and_follow_an_upgrade(start, chat, endpoint, caplog):
    ann, address = chat.members["ann"], f"#team-{chat.tag}:localhost"
    bot = await start(channels=[{"id": address, "models": ["Small"], "idle_days": 1}])
    thread = await chat.start(f"The code is {SECRET}")
    refusal = await bot.knows(await chat.sees(thread, "cannot tell which rules apply", address))
    await chat.ask(thread, "!cleanup", "Cleanup has deleted nothing", address)
    await clean_once(load_config(bot.config).cleanup, bot.service._rulebook, bot.service._store)
    assert "Cleanup has deleted nothing" in caplog.text
    await chat.ask(DIRECT, "Hello", ANSWERED)
    config = load_config(bot.config)
    findings = await check(
        config.matrix, config.data_dir, [*config.named_channels, chat.room, "!typo:localhost"]
    )
    assert [each.text.split()[0] for each in findings if each.remedy] == ["no", "!typo:localhost"]

    await ann.call("PUT", "directory", "room", address, body={"room_id": chat.room})
    await bot.stores("SELECT value FROM notes WHERE key = 'channel directory'")
    await chat.press(refusal, "Retry")
    await chat.sees(thread, ANSWERED)

    await ann.call("DELETE", "directory", "room", address)
    upgraded = await ann.call("POST", "rooms", chat.room, "upgrade", body={"new_version": "12"})
    chat.room = upgraded["replacement_room"]
    await chat.joined(chat.room)
    await answered(chat, "In the new room")
    await bot.restart()
    await answered(chat, "After a restart")
    await chat.ask(DIRECT, f"See {chat.link(thread)}", "Large was not given text")
    assert [request.model for request in endpoint.requests] == ["large", "small", "small", "small", "large"]
    assert SECRET not in endpoint.requests[-1].text

    await bot.settled()
    await bot.sql("UPDATE conversations SET active_at = active_at - 2 * 86400")
    card = await bot.knows(await chat.ask(DIRECT, "!cleanup", "than their channel keeps them: 3"))
    await chat.press(card, "Delete")
    await chat.sees(DIRECT, "deleted: 3")


@pytest.mark.parametrize(("chat", "database_url"), [("slack", "sqlite")], indirect=True)
async def test_a_channels_own_default_reply_lead_in_and_idle_days(start, chat, endpoint):
    other = await chat.another()
    third = {"Third": {"id": "small", "context_window": 8_000}}
    rules = {
        "id": chat.channel,
        "models": ["Small", "Third"],
        "reply": "mention",
        "lead_in": 0,
        "idle_days": 0,
    }
    bot = await start(MODELS | third, channels=[rules | {"default_model": "Small"}])
    await chat.say(None, "Earlier words")
    thread = await answered(chat, "Hello")
    await chat.say(thread, "Not for the bot")
    await chat.ask(thread, "For the bot", ANSWERED, mention=True)
    assert len(endpoint.requests) == 2
    assert "Earlier words" not in endpoint.requests[-1].text

    await bot.sql("UPDATE conversations SET model = 'Large'")
    async with bot.service._store.writing() as db:  # as /model does at the top of the channel
        defaults = await db.conversations.open(Place("slack", chat.channel))
        await db.conversations.change(defaults.id, model="Third")
    await chat.ask(thread, "Again", "now uses Third", mention=True)
    await chat.sees(await chat.start("New"), ANSWERED, "Third")
    await bot.sql("UPDATE conversations SET model = 'Large' WHERE thread = ''")
    [only] = chat.shown(await answered(chat, "Newer"))
    assert "Small" in only.text

    await answered(other, "Elsewhere")
    await bot.settled()
    await bot.sql("UPDATE conversations SET active_at = active_at - 2 * 86400")
    result = await asyncio.to_thread(
        CliRunner().invoke, app, ["cleanup", "--idle-days", "1", "--config", str(bot.config)]
    )
    assert result.output == "Deleted 1 conversation idle for 1 days or their channel's idle_days.\n"
    assert await bot.sql("SELECT channel FROM conversations WHERE cleaned") == [(other.channel,)]
