"""What a release stored can be deleted, although it kept no record of where its text came from."""

import pytest

from tests.support.leftovers import holders_of
from tests.support.slack.records import CHANNEL
from tests.upgrade.test_database import upgraded  # noqa: F401 (a fixture)

pytestmark = pytest.mark.asyncio(loop_scope="module")


@pytest.mark.parametrize(
    ("name", "message", "text", "kept"),
    [
        ("checkpoints", "!compact the keys", "Second summary.", "Use metric units"),
        ("checkpoints", "!pin Use metric units", "Use metric units", "keeps the spare key"),
        ("tools", "It is 1234.", "It is 1234.", "The sum is right."),
    ],
)
async def test_a_message_takes_its_text_with_it(upgraded, name, message, text, kept):  # noqa: F811
    slack, thread = upgraded.chat.slack, await upgraded.finished(name)
    assert await holders_of(upgraded.bot, text)
    slack.delete(CHANNEL, next(p.ts for p in slack.threads[CHANNEL, thread] if message in p.readable))
    await slack.settled()
    assert await holders_of(upgraded.bot, text) == []
    assert "entries" in await holders_of(upgraded.bot, kept)


async def test_a_file_is_known_by_its_name(upgraded):  # noqa: F811
    slack, thread = upgraded.chat.slack, await upgraded.finished("attachments")
    ((posted, index),) = [
        (posted, index)
        for posted in slack.threads[CHANNEL, thread]
        for index, file in enumerate(posted.extra.get("files", ()))
        if b"and oats" in slack.contents[file["id"]]
    ]
    assert await holders_of(upgraded.bot, "and oats")
    slack.delete_file(posted, index)
    await slack.settled()
    assert await holders_of(upgraded.bot, "and oats") == []
    assert "entries" in await holders_of(upgraded.bot, "red.png")
