import pytest

from tests.support.bot import is_summary
from tests.support.waiting import until


@pytest.fixture
def chat(slack_chat):
    """The core is the same on every platform, and Slack's stand-in is the quickest to talk through."""
    return slack_chat


@pytest.fixture
def talk(chat, endpoint):
    """Says something and waits for its answer, which is numbered. Returns the request that asked for it."""

    async def respond(request):
        return "They talked." if is_summary(request) else f"Answer {len(endpoint.requests)}."

    async def say(thread, text, **how):
        answers = sum(" · ctx " in shown.text for shown in chat.shown(thread))
        await chat.say(thread, text, **how)
        await until(
            lambda: sum(" · ctx " in shown.text for shown in chat.shown(thread)) > answers,
            lambda: chat.shown(thread)[-3:],
        )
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
