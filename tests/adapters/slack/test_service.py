"""What only Slack offers, through the whole service."""

import asyncio

import pytest

from tests.support.bot import InProcess, patient, write_config
from tests.support.chat import DIRECT
from tests.support.endpoint import Reply
from tests.support.slack.delivery import SIGNING_SECRET
from tests.support.slack.records import ANN, APP_TOKEN, CHANNEL
from tests.support.waiting import until


@pytest.fixture
def service(tmp_path, slack_chat, endpoint):
    def service(table=slack_chat.config, kind=InProcess):
        return kind(write_config(tmp_path, table, endpoint))

    return service


async def test_slash_commands_reach_the_chosen_thread_and_new_threads(slack, slack_chat, service):
    async with service():
        old = await slack_chat.start("The launch")
        await slack_chat.sees(old, "Noted.", "Large")
        chooser = await slack.slash(CHANNEL, ANN, "/model small")
        assert "The launch" in chooser.readable
        await slack.click(chooser, chooser.buttons[-1], ANN)
        await slack_chat.sees("", "Small")
        await slack_chat.sees(await slack_chat.start("The budget"), "Noted.", "Small")

        chooser = await slack.slash(CHANNEL, ANN, "/context")
        await slack.click(chooser, chooser.buttons[1], ANN)
        await slack_chat.sees(old, "/ 128,000 tokens")
    assert slack.api.refusals == []


async def test_the_stop_button_ends_the_answer_and_the_status(slack, slack_chat, endpoint, service):
    endpoint.script(Reply(["One", " two"], hold=asyncio.Event()))
    async with service(slack_chat.config + "agent = true\n"):
        thread = await slack_chat.start("Count")
        await slack_chat.sees(thread, "One")
        slack.stop_button(CHANNEL, thread, ANN)
        await until(lambda: "Retry" in slack_chat.shown(thread)[0].buttons)
        await until(lambda: endpoint.requests[0].closed and slack.statuses == {(CHANNEL, thread): "active"})


async def test_what_slack_gave_up_on_is_answered_after_a_restart(slack, slack_chat, endpoint, service):
    async with service() as bot:
        thread = await slack_chat.start("one")
        await slack_chat.ask(DIRECT, "two", "Noted.")
        await bot.settled()
        await bot.stop()
        slack.post(CHANNEL, thread, ANN, "three", unheard=True)
        slack.post("D0ANN", "", ANN, "four", unheard=True)
        await bot.start()
        for where in (thread, DIRECT):
            await slack_chat.sees(where, "Noted.", after=1)
        await bot.settled()
    assert sorted(request.last.split()[-1] for request in endpoint.requests) == [
        "four",
        "one",
        "three",
        "two",
    ]


async def test_by_http_a_killed_stream_is_finished_in_its_message(slack, slack_chat, endpoint, service):
    endpoint.script(Reply(["Half", " of it"], hold=asyncio.Event()))
    table = slack_chat.config.replace(f'app_token = "{APP_TOKEN}"', f'signing_secret = "{SIGNING_SECRET}"')
    async with service(table, patient) as bot:
        slack.delivery.request_url = f"{bot.url}/slack/events"
        thread = await slack_chat.start("Count")
        half = await slack_chat.sees(thread, "Half")
        await slack.settled()
        await bot.kill()
        slack.delivery.request_url = None
        await bot.start()
        await slack_chat.sees(thread, "Noted.", "ctx")
        await bot.settled()
    assert [(shown.id, "Half" in shown.text) for shown in slack_chat.shown(thread)] == [(half.id, False)]
