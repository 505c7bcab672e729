"""A Slack app made from the first manifest keeps working, and so do the buttons that it posted."""

import asyncio
import json

import pytest

from tests.contract.snapshot import FIRST_APP, released_names
from tests.support.bot import InProcess, filler, longthread, write_config
from tests.support.chat import DIRECT
from tests.support.endpoint import Reply
from tests.support.slack.records import ANN, BOB, CHANNEL
from tests.support.waiting import until

APP = released_names()[FIRST_APP]


@pytest.fixture
def install(tmp_path, slack, slack_chat, endpoint, monkeypatch):
    """Grants only the first manifest's scopes and events, and returns a config for that app."""

    def install(*, agent=False):
        slack.scopes = {*APP["scopes"], *(APP["more scopes in agent mode"] if agent else ())}
        events = {*APP["events"], *(APP["more events in agent mode"] if agent else ())}
        kinds, emit = {event.partition(".")[0] for event in events}, slack.emit
        monkeypatch.setattr(slack, "emit", lambda event, **how: event["type"] in kinds and emit(event, **how))
        return write_config(tmp_path, f"{slack_chat.config}agent = {json.dumps(agent)}\n", endpoint)

    return install


async def test_the_main_flows_need_no_later_scope(install, slack, slack_chat, endpoint):
    chat = slack_chat
    async with InProcess(install()) as bot:
        thread = slack.post(CHANNEL, "", BOB, "We ship on Tuesday", unheard=True).ts
        endpoint.script(Reply(["One", " two"], hold=(hold := asyncio.Event())))
        question = await chat.say(thread, "When?", mention=True)
        await chat.sees(thread, "One")
        await until(lambda: slack.messages[CHANNEL, question].reactions)
        hold.set()
        await chat.sees(thread, "One two", "Large")
        assert "Bob: We ship on Tuesday" in endpoint.requests[-1].text

        file = ("plan.txt", "text/plain", b"Freeze on Monday")
        await chat.ask(thread, filler(600), "Noted.", "Large", mention=True, file=file)
        assert "Freeze on Monday" in endpoint.requests[-1].text
        await chat.ask(thread, "Thanks", "Noted.", "Large", mention=True)
        await chat.ask(thread, "!compact", "Conversation checkpoint")
        await chat.ask(thread, "!recall Tuesday", "We ship on Tuesday")
        await chat.say(thread, "!export")
        await slack.settled()
        await bot.settled()
        [export] = (await chat.uploads(thread)).values()
        assert b"We ship on Tuesday" in export

        await chat.ask(DIRECT, "Hello", "Noted.", "Large")
        await slack.slash(CHANNEL, ANN, "/longthread report")
        await chat.sees(DIRECT, "Usage since")


async def test_agent_mode_needs_no_later_scope(install, slack, slack_chat, endpoint):
    endpoint.script(Reply(["One", " two"], hold=asyncio.Event()))
    async with InProcess(install(agent=True)):
        thread = await slack_chat.start("Count")
        await slack_chat.sees(thread, "One")
        await until(lambda: slack.statuses == {(CHANNEL, thread): "processing"})
        slack.stop_button(CHANNEL, thread, ANN)
        await slack_chat.sees(thread, "Stopped.")
        await until(lambda: slack.statuses == {(CHANNEL, thread): "active"})


async def test_doctor_finds_no_fault_with_it(install):
    status, output, errors = await longthread("doctor", "--config", install())
    assert status == 0, output + errors
    assert "note  Slack scopes: channels:read is missing" in output


async def test_buttons_act_in_the_form_in_which_they_were_posted(install, slack, slack_chat):
    async with InProcess(install()) as bot:
        thread = await slack_chat.start("Hello")
        await slack_chat.sees(thread, "Noted.", "Large")

        async def click(message, action_id, value):
            button = {"type": "button", "action_id": action_id, "value": json.dumps(value)}
            await slack.click(message, button, ANN)

        card = await bot.knows(await slack_chat.ask(thread, "!model", "Small"))
        [(key,)] = await bot.sql("SELECT key FROM offers WHERE message_id = :id", id=card.id)
        await click(slack.messages[CHANNEL, card.id], "press:0", [key, "1\ufe0f\u20e3"])
        await slack_chat.sees(thread, "Switched to Small")

        menu = slack.whisper(CHANNEL, thread, ANN, "A menu", [])
        await click(menu, "control:/usage", {"command": "/usage", "thread": thread})
        await slack_chat.sees(thread, "Usage in this conversation")
        await click(menu, "choice", {"command": "/context", "thread": thread, "id": "command:1.1.trigger"})
        await slack_chat.sees(thread, "/ 8,192 tokens")
