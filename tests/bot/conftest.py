from datetime import UTC, datetime, timedelta, timezone

import pytest

from tests.support.bot import is_summary
from tests.support.slack.chat import SlackChat


class OrderlyChat(SlackChat):
    """Each action returns only once the bot has stored it, so none can overtake another or a wait."""

    async def say(self, *arguments, **how):
        message_id = await super().say(*arguments, **how)
        await self.slack.settled()
        return message_id

    async def edit(self, *arguments, **how):
        await super().edit(*arguments, **how)
        await self.slack.settled()

    async def delete(self, *arguments, **how):
        await super().delete(*arguments, **how)
        await self.slack.settled()


@pytest.fixture
def chat(slack, monkeypatch):
    """The core is the same on every platform, and Slack's stand-in is the quickest to talk through."""
    # Midnight resets budgets, so it is always noon.
    monkeypatch.setattr("bot.domain.usage.UTC", timezone(timedelta(hours=12 - datetime.now(UTC).hour)))
    return OrderlyChat(slack)


@pytest.fixture
def talk(chat, endpoint):
    """Says something and waits for its answer, which is numbered. Returns the request that asked for it."""

    async def respond(request):
        return "They talked." if is_summary(request) else f"Answer {len(endpoint.requests)}."

    async def say(thread, text, **how):
        await chat.ask(thread, text, " · ctx ", **how)
        return next(request for request in reversed(endpoint.requests) if not is_summary(request))

    endpoint.respond = respond
    return say


@pytest.fixture
def opened(chat, talk):
    """Opens a thread, and waits for its first answer."""

    async def open_thread(text="Hello", **how):
        thread = await chat.start(text, **how)
        await chat.sees(thread, " · ctx ")
        return thread

    return open_thread
