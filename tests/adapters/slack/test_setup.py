"""The manifest, the settings, and what doctor says."""

import json

import pytest
from pydantic import ValidationError

from adapters.slack.checks import check
from adapters.slack.manifest import OPTIONAL_SCOPES, manifest
from adapters.slack.settings import SlackSettings
from adapters.slack.slash import SLASH_COMMANDS, typed_command
from tests.support.slack.records import APP_TOKEN, BOT_TOKEN, CHANNEL
from tests.support.slack.rig import settings_for


def slash_commands(document):
    return json.loads(document)["features"]["slash_commands"]


@pytest.mark.parametrize(
    ("prefix", "first"),
    [("", "/model"), ("acme", "/acme-model"), (" /ACME- ", "/acme-model"), ("lt_", "/lt_model")],
)
def test_renamed_commands_keep_their_meaning(prefix, first):
    names = [command["command"] for command in slash_commands(manifest(prefix))]
    assert names[0] == first
    assert [typed_command(name, "")[0] for name in names] == [*list(SLASH_COMMANDS)[:-1], "help"]


def test_the_longest_prefix_gives_names_that_slack_takes():
    assert max(len(command["command"]) for command in slash_commands(manifest("x" * 20))) == 32


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"prefix": "my bot"}, "only the letters"),
        ({"prefix": "x" * 21}, "20 characters"),
        ({"request_url": "example.org"}, "https://"),
    ],
)
def test_a_manifest_that_slack_would_refuse_is_not_made(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        manifest(**arguments)


def test_http_mode_names_its_address_everywhere():
    url = "https://example.org/slack/events"
    document = manifest(request_url=url)
    settings = json.loads(document)["settings"]
    assert not settings["socket_mode_enabled"]
    assert settings["interactivity"]["request_url"] == settings["event_subscriptions"]["request_url"] == url
    assert {command["url"] for command in slash_commands(document)} == {url}


@pytest.mark.parametrize("part", ["agent_view", "assistant:write", "agent_session_stopped"])
def test_agent_mode_is_optional(part):
    assert part in manifest(agent=True)
    assert part not in manifest()


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ({"app_token": None}, "needs app_token"),
        ({"bot_token": APP_TOKEN}, "is the app_token"),
        ({"bot_token": "xoxb-a b"}, "spaces"),
        ({"admins": ["@ann"]}, "member ID"),
        ({"admins": ["ursula"]}, "member ID"),
        ({"channels": ["general"]}, "channel ID"),
    ],
)
def test_wrong_settings_name_the_cause(table, cause):
    with pytest.raises(ValidationError, match=cause):
        SlackSettings(**{"bot_token": BOT_TOKEN, "app_token": APP_TOKEN} | table)


async def faults(slack, **changes):
    findings = await check(settings_for(slack, **changes))
    return [f"{finding.subject}: {finding.text}. {finding.remedy}" for finding in findings if finding.remedy]


@pytest.mark.parametrize(
    "changes", [{}, {"app_token": None, "signing_secret": "s"}, {"bot_token": f" {BOT_TOKEN}\n"}]
)
async def test_doctor_finds_no_fault_in_a_good_setup(slack, changes):
    assert await faults(slack, **changes) == []


async def test_doctor_notes_rules_for_a_channel_that_slack_does_not_know(slack):
    findings = await check(settings_for(slack), [CHANNEL, "C0TYPO", "#team:example.org"])
    [note] = [finding for finding in findings if finding.remedy]
    assert note.text.startswith("C0TYPO has rules")
    assert not note.is_fault

    slack.scopes -= set(OPTIONAL_SCOPES)
    *_, note = await check(settings_for(slack), ["C0TYPO"])
    assert (note.text, note.is_fault) == ("C0TYPO has rules or a budget, and the ID cannot be checked", False)


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        (
            {"bot_token": "xoxb-wrong"},
            "bot_token: Slack refuses it (invalid_auth). Copy the Bot User OAuth Token",
        ),
        ({"app_token": "xapp-wrong"}, "connections:write"),
        ({"app_token": BOT_TOKEN}, "app_token: Slack refuses it (not_allowed_token_type)"),
    ],
)
async def test_doctor_explains_a_wrong_token(slack, changes, words):
    [fault] = await faults(slack, **changes)
    assert words in fault


async def test_doctor_explains_a_missing_scope(slack):
    slack.scopes -= {"files:read", "assistant:write"}
    [fault] = await faults(slack)
    assert "files:read is missing, so the bot cannot read attachments" in fault
    assert "reinstall" in fault
    assert "assistant:write" in (await faults(slack, agent=True))[1]


async def test_doctor_explains_an_address_that_is_not_slack(slack):
    [fault] = await faults(slack, api_url=f"{slack.url}/nothing")
    assert "slack.api_url" in fault
