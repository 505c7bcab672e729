import pytest


@pytest.fixture(params=["slack", "matrix"])
def chat(request):
    return request.getfixturevalue(f"{request.param}_chat")


@pytest.fixture
def slack(slack):
    """Past Slack's three seconds, a click would fail, and an event would come again at any later moment."""
    slack.delivery.ack_seconds = 60
    return slack
