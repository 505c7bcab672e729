"""The two ways in, Socket Mode and HTTP, and what happens when they fail."""

import json
import time

import pytest
from aiohttp import web
from aiohttp.test_utils import TestClient, TestServer

from tests.support.slack.delivery import SIGNING_SECRET, Unacknowledged, signed
from tests.support.slack.records import ANN, APP_TOKEN, BOT, BOT_TOKEN, CHANNEL
from tests.support.waiting import until

HTTP = {"app_token": None, "signing_secret": SIGNING_SECRET}
CHALLENGE = json.dumps({"type": "url_verification", "challenge": "echo"})


@pytest.mark.parametrize(("token", "key"), [(BOT_TOKEN, "bot_token"), (APP_TOKEN, "app_token")])
async def test_a_refused_token_is_named_and_tried_again(slack, start_slack, token, key):
    slack.tokens.remove(token)
    platform = await start_slack(ready=False)
    await until(lambda: platform.trouble() == f"Slack refuses {key} (invalid_auth)", platform.trouble)
    slack.tokens.add(token)
    await until(lambda: platform.trouble() is None)


async def test_it_waits_for_slack_to_come_back(slack, start_slack):
    slack.api.fail("auth.test", 503, times=2)
    slack.api.fail("apps.connections.open", "hang up", times=2)
    await start_slack()
    await until(lambda: slack.delivery.sockets)


@pytest.mark.parametrize("mishap", ["drop_sockets", "refresh_sockets"])
async def test_a_socket_that_ends_is_replaced_by_one_other(slack, slack_core, start_slack, mishap):
    platform = await start_slack()
    [old] = await until(lambda: slack.delivery.sockets)
    await getattr(slack.delivery, mishap)()
    slack.post(CHANNEL, "", ANN, "hello")
    await until(lambda: old not in slack.delivery.sockets and len(slack.delivery.sockets) == 1)
    await until(lambda: slack_core.texts == ["hello"] and platform.trouble() is None)


async def test_bolts_own_environment_variables_change_nothing(slack, slack_core, start_slack, monkeypatch):
    for name in ("BOT_TOKEN", "APP_TOKEN", "SIGNING_SECRET", "CLIENT_ID", "CLIENT_SECRET"):
        monkeypatch.setenv(f"SLACK_{name}", "of-another-app")
    await start_slack()
    slack.post(CHANNEL, "", ANN, "hello")
    await slack.settled()
    assert slack_core.texts == ["hello"]


@pytest.fixture
async def serve(slack, start_slack):
    clients = []

    async def serve(**settings):
        app = web.Application()
        app.router.add_post("/slack/events", (await start_slack(**settings)).handle)
        clients.append(client := TestClient(TestServer(app)))
        await client.start_server()
        slack.delivery.request_url = str(client.make_url("/slack/events"))

        async def post(body, headers):
            response = await client.post(
                "/slack/events", data=body, headers={"content-type": "application/json", **headers}
            )
            return response.status, await response.text()

        return post

    yield serve
    for client in clients:
        await client.close()


async def test_events_commands_and_clicks_come_by_http(slack, slack_core, serve):
    post = await serve(**HTTP)
    assert await post(CHALLENGE, signed(CHALLENGE)) == (200, '{"challenge": "echo"}')
    slack.post(CHANNEL, "", ANN, f"<@{BOT}> 你好")
    await slack.settled()
    chooser = await slack.slash(CHANNEL, ANN, "/model deep")
    await slack.click(chooser, *chooser.buttons, ANN)
    assert slack_core.texts == ["你好", "/model deep"]
    assert not slack.api.called("apps.connections.open")


async def test_by_http_what_was_not_stored_is_not_acknowledged(slack, slack_core, serve):
    await serve(**HTTP)
    slack_core.failures = 2
    with pytest.raises(Unacknowledged):
        await slack.slash("D0ANN", ANN, "/new")
    slack.post(CHANNEL, "", ANN, "hello")
    await slack.settled()
    assert (slack_core.texts, slack.delivery.retries) == (["hello"], 1)


async def test_only_a_fresh_signature_with_the_right_secret_is_taken(slack_core, serve):
    post = await serve(**HTTP)
    event = {"type": "message", "channel": "D0ANN", "user": ANN, "text": "hello", "ts": "1.5"}
    body = json.dumps({"type": "event_callback", "team_id": "T0HOME", "event": event})
    wrong = [
        {},
        signed(body, "another secret"),
        signed(body, at=time.time() - 600),
        signed(body + " "),
        signed(body) | {"x-slack-request-timestamp": "soon"},
    ]
    assert [(await post(body, headers))[0] for headers in wrong] == [401] * len(wrong)
    assert slack_core.stored == []
    await post(body, signed(body))
    assert slack_core.texts == ["hello"]


@pytest.mark.parametrize("body", [b"{", b"[]", b"\xff"])
async def test_a_body_that_is_no_event_is_refused(serve, body):
    post = await serve(**HTTP)
    assert (await post(body, {}))[0] in (400, 401)


async def test_without_a_signing_secret_nothing_comes_by_http(serve):
    post = await serve()
    assert (await post(CHALLENGE, signed(CHALLENGE, "")))[0] == 404
