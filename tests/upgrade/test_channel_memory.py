"""What a release stored is found by channel memory, although that release indexed none of it for this."""

from tests.support.bot import InProcess, write_config
from tests.support.endpoint import Endpoint
from tests.support.slack.chat import SlackChat
from tests.upgrade.test_database import MODELS, restore


async def test_a_new_thread_finds_what_old_ones_hold(recording, slack, tmp_path, monkeypatch):
    monkeypatch.setattr("longthread.platform_runner.DRAIN_SECONDS", 0)
    monkeypatch.setattr("bot.elsewhere.memory._INDEXING_SECONDS", 60)
    async with Endpoint() as endpoint:
        chat, url = SlackChat(slack), await recording.load(tmp_path, slack.url)
        restore(slack, recording)
        settings = {"database_url": url, "cleanup": {"idle_days": 0}, "memory": "channel", "lead_in": 0}
        async with InProcess(write_config(tmp_path, chat.config, endpoint, MODELS, **settings)):
            await chat.welcome()
            question = "Who keeps the spare key, do otters hold hands, and is the password swordfish?"
            await chat.sees(await chat.start(question), " · ctx ")
    (recalled,) = [
        r.last.partition("other conversations")[2] for r in endpoint.requests if question in r.last
    ]
    assert "under the 蓝色花盆" in recalled  # from a compacted thread
    assert "Otters hold hands" in recalled  # from a short one
    assert f"thread_ts={recording.threads['checkpoints']}" in recalled
    assert "swordfish" not in recalled  # which was cleaned up
