"""Slack's entry in the table of platforms."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from adapters.chat.descriptor import Dependencies, PlatformDescriptor
from adapters.slack.settings import NAME, SlackSettings
from bot.domain.findings import Finding

if TYPE_CHECKING:
    from bot.ports.platform import Platform


def _build(settings: SlackSettings, given: Dependencies) -> "Platform":
    from aiohttp import web

    from adapters.slack.platform import SlackPlatform

    platform = SlackPlatform(settings, given.receiver, given.key_values, given.share)
    given.add_routes([web.post("/slack/events", platform.handle)])
    return platform


async def _check(settings: SlackSettings, _data_dir: Path, channels: Sequence[str]) -> list[Finding]:
    from adapters.slack.checks import check

    return await check(settings, channels)


SLACK = PlatformDescriptor(NAME, _build, _check)
