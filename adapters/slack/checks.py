"""What `longthread doctor` finds out about Slack."""

from collections.abc import Sequence
from contextlib import aclosing

from adapters.chat.retry import RetryLater
from adapters.slack.api import SlackApi, SlackError
from adapters.slack.manifest import OPTIONAL_SCOPES, scopes
from adapters.slack.settings import SlackSettings
from bot.domain.findings import Finding


async def check(settings: SlackSettings, channels: Sequence[str] = ()) -> list[Finding]:
    async with aclosing(SlackApi(settings)) as api:
        try:
            return [
                *await _bot_token(api, settings),
                await _events(api, settings),
                *await _unknown(api, channels),
            ]
        except RetryLater:
            text = f"{settings.api_url} does not answer as Slack does"
            return [Finding("Slack", text, "Check the network, any proxy, and slack.api_url.")]


async def _bot_token(api: SlackApi, settings: SlackSettings) -> list[Finding]:
    subject = "Slack bot_token"
    remedy = "Copy the Bot User OAuth Token (xoxb-…) from the app's OAuth & Permissions page."
    response = await api.send("auth.test", {})
    try:
        me = response.result()
    except SlackError as error:
        return [Finding(subject, f"Slack refuses it ({error.code})", remedy)]
    if not me.get("bot_id"):
        return [Finding(subject, "it is a person's token, not a bot's", remedy)]
    granted = {scope.strip() for scope in response.headers.get("x-oauth-scopes", "").split(",")}
    missing = [
        Finding(
            "Slack scopes",
            f"{scope} is missing, so the bot cannot {purpose}",
            f"Add {scope} on the app's OAuth & Permissions page, then reinstall the app.",
            optional=scope in OPTIONAL_SCOPES,
        )
        for scope, purpose in scopes(agent=settings.agent).items()
        if scope not in granted
    ]
    logged_in = Finding(subject, f"logs in as @{me['user']} in {me['team']}")
    return [logged_in, *(missing or [Finding("Slack scopes", "all are granted")])]


async def _events(api: SlackApi, settings: SlackSettings) -> Finding:
    if settings.app_token is None:
        return Finding("Slack events", "expected at /slack/events; only Slack can test signing_secret")
    subject = "Slack app_token"
    try:
        (await api.send("apps.connections.open", {}, settings.app_token)).result()
    except SlackError as error:
        remedy = (
            "On the app's Basic Information page, make an app-level token (xapp-…) with connections:write."
        )
        return Finding(subject, f"Slack refuses it ({error.code})", remedy)
    return Finding(subject, "can open a socket")


async def _unknown(api: SlackApi, channels: Sequence[str]) -> list[Finding]:
    """Only a note, since Slack does not tell a wrong ID from a private channel that the bot is not in."""
    findings = []
    for channel in filter(str.isalnum, channels):
        try:
            await api.call("conversations.info", {"channel": channel})
        except SlackError as error:
            if error.code == "channel_not_found":
                text = f"{channel} has rules or a budget, but the bot sees no such channel"
                remedy = "If the ID is wrong, the channel that you mean goes without them. Else add the bot."
                findings.append(Finding("Slack", text, remedy, optional=True))
            elif error.code == "missing_scope":
                text = f"{channel} has rules or a budget, and the ID cannot be checked"
                remedy = "Add channels:read and groups:read, or type !help there to see that its rules apply."
                findings.append(Finding("Slack", text, remedy, optional=True))
    return findings
