"""A Synapse with its default rate limit, and one that goes away."""

import asyncio

import pytest

from bot.domain.cards import Button, Card
from longthread.demo.homeserver import Homeserver
from tests.support.matrix_adapter import welcomed
from tests.support.waiting import until


@pytest.fixture(scope="module")
def strict_homeserver(tmp_path_factory):
    with Homeserver(tmp_path_factory.mktemp("synapse"), default_message_rate=True) as server:
        yield server


async def test_a_throttled_answer_is_sent_later_and_before_reactions(strict_homeserver, tmp_path):
    async with welcomed(strict_homeserver, tmp_path) as adapter:
        chat, place = adapter.chat, await adapter.thread()
        buttons = tuple(Button(str(n), "Choose", "help") for n in range(40))
        await adapter.reply(place).finish(Card(text="a picker", buttons=buttons))
        picker = await chat.sees(place.thread, "a picker")
        await until(lambda: len(chat.related(picker.id, "m.annotation")) >= 9)  # the burst of 10 is spent

        await asyncio.gather(*(adapter.reply(place).finish(Card(text=text)) for text in ("one", "two")))
        await until(lambda: len(chat.shown(place.thread)) == 3)
        assert sorted(shown.text for shown in chat.shown(place.thread)[1:]) == ["one", "two"]
        assert len(chat.related(picker.id, "m.annotation")) < 20


async def test_an_answer_waits_out_an_outage(strict_homeserver, tmp_path):
    async with welcomed(strict_homeserver, tmp_path) as adapter:
        place = await adapter.thread()
        await asyncio.to_thread(strict_homeserver.stop)
        answering = asyncio.create_task(adapter.reply(place).finish(Card(text="worth the wait")))
        await until(lambda: "no answer" in (adapter.platform.trouble() or ""))
        await asyncio.to_thread(strict_homeserver.start)

        await answering
        await adapter.chat.sees(place.thread, "worth the wait")
        assert await adapter.texts() == ["hello"]
        await until(lambda: adapter.platform.trouble() is None)
