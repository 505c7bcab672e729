from contextlib import AsyncExitStack

import pytest

from tests.support.slack.rig import RecordingCore, platform_for, running
from tests.support.waiting import until


@pytest.fixture
def slack_core():
    return RecordingCore()


@pytest.fixture
async def start_slack(slack, slack_core, monkeypatch):
    """Starts an adapter with these settings. Its timers are shortened, and its budgets are the real ones."""
    for timer in (
        "chat.live_reply.FIRST_PREVIEW_SECONDS",
        "slack.platform.PREVIEW_SECONDS",
        "chat.retry.FIRST_PAUSE_SECONDS",
        "slack.reply.EDIT_SECONDS",
        "slack.catch_up.RETRY_SECONDS",
        "slack.socket_mode.WATCH_SECONDS",
        "slack.socket_mode.REOPEN_SECONDS",
        "slack.working_indicator.DELAY_SECONDS",
    ):
        monkeypatch.setattr(f"adapters.{timer}", 0.01)
    async with AsyncExitStack() as stack:

        async def start(*, ready=True, **changes):
            platform = await stack.enter_async_context(running(platform_for(slack, slack_core, **changes)))
            if ready:
                await until(lambda: platform.trouble() is None, platform.trouble)
            return platform

        yield start
