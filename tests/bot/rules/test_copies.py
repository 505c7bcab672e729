"""What is made from a restricted channel's text, in a channel that has other models too."""

import json

import pytest

from tests.support.bot import MODELS, filler, is_summary, sqlite_only
from tests.support.endpoint import Call, Reply

SECRET = "zanzibar"


@sqlite_only
async def test_neither_a_summary_nor_a_forward_passes_a_copy_on(start, chat, endpoint, opened, talk):
    closed = await chat.another()
    await start(MODELS, default_model="Small", channels=[{"id": closed.channel, "models": ["Small"]}])
    source = await closed.say(None, f"The vault opens with {SECRET}-4711", by="bob")
    endpoint.script(f"It is {SECRET}-4711")
    thread = await opened(f"Read {closed.link(source)}")
    assert SECRET in endpoint.requests[-1].text
    await talk(thread, filler(600))
    await talk(thread, filler(600))
    await chat.ask(thread, "!compact", "→")
    [summary] = filter(is_summary, endpoint.requests)
    assert (summary.model, SECRET in summary.text) == ("small", False)

    assert SECRET in (await talk(thread, "What opens the vault?")).text
    await chat.ask(thread, "!model large", "Switched")
    assert SECRET not in (await talk(thread, "What opens the vault?")).text

    forward = {"attachments": [chat.slack.forward_of(chat.slack.messages[closed.channel, source])]}
    chat.slack.post(chat.channel, thread, chat.user_id("ann"), "And this?", extra=forward)
    await chat.sees(thread, "Large was not given text from another channel", after=len(chat.shown(thread)))
    assert "And this?" in endpoint.requests[-1].text
    assert SECRET not in endpoint.requests[-1].text


@pytest.mark.parametrize(
    ("chat", "database_url"), [("slack", "postgresql"), ("matrix", "sqlite")], indirect=True
)
async def test_what_a_listed_model_writes_about_a_copy_reaches_no_other(start, chat, endpoint, opened, talk):
    closed = await chat.another()
    models = {name: model | {"tools": True} for name, model in MODELS.items()}
    bot = await start(models, default_model="Small", channels=[{"id": closed.channel, "models": ["Small"]}])
    source = await closed.say(None, f"The vault opens with {SECRET}", by="bob")
    calls = [Call("delegate", {"task": f"Spell {SECRET}"}), Call("remember", {"text": SECRET})]
    endpoint.script(Reply(calls=calls), f"The sub-agent says {SECRET}", f"The vault opens with {SECRET}")
    thread = await opened(f"Read {closed.link(source)}")
    await chat.sees(thread, "kept from other models and out of summaries")
    await chat.ask(thread, "!recall vault", SECRET)
    await bot.settled()

    await chat.ask(thread, "!model large", "Switched")
    endpoint.script(Reply(calls=[Call("recall", {"query": "vault sub-agent"}), Call("read_channel")]))
    assert "] Ann: Read" in (await talk(thread, "What opens the vault?")).texts[-1]
    other = await opened("Hello")
    await chat.ask(other, "!model large", "Switched")
    await talk(other, f"See {chat.link(thread)}")
    await chat.ask(other, "!catchup 1h", "Large was not given")
    seen = [json.dumps(each.body) for each in endpoint.requests if each.model == "large"]
    assert [SECRET in each for each in seen] == [False] * 4

    await chat.ask(thread, "!model small", "Switched")
    assert f"The sub-agent says {SECRET}" in (await talk(thread, "Again?")).text
    await chat.ask(thread, "!new", "")
    endpoint.script("Nothing secret")
    await talk(thread, "Anything?")
    await chat.ask(thread, "!model large", "Switched")
    assert "Nothing secret" in (await talk(thread, "And?")).text
