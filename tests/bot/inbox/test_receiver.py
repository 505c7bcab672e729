"""Which events the receiver stores."""

import pytest

from bot.domain.events import Message, Place, Unreadable
from bot.domain.settings import Settings
from bot.inbox.receiver import EventReceiver
from storage.db import journal
from storage.maintenance.migrate import opened
from storage.queries.key_values import SqlKeyValueStore
from storage.store import SqlStore
from tests.support.bot import sqlite_only
from tests.support.contexts import model
from tests.support.queue import ANN


@pytest.fixture
async def store(database_url):
    async with opened(database_url) as database:
        yield SqlStore(database)


async def test_a_notice_about_an_unreadable_message_is_no_reason_to_listen(store):
    receiver, place = EventReceiver(Settings(models=[model()]), store), Place("matrix", "!room", "$root")
    await receiver.receive(Unreadable("$1", place, ANN, "I could not decrypt that."))
    heard = [
        await receiver.receive(Message(f"${n}", place, ANN, "Hi", 1, mentioned=n == 3)) for n in (2, 3, 4)
    ]
    assert heard == [False, True, True]


@sqlite_only
@pytest.mark.parametrize("durable", [True, False])
async def test_an_event_is_on_the_disk_at_once_or_with_the_next_checkpoint(
    database_url, monkeypatch, durable
):
    async with opened(database_url) as database:
        receiver, syncs = EventReceiver(Settings(models=[model()]), SqlStore(database), durable=durable), []
        monkeypatch.setattr(journal, "_sync_data", syncs.append)
        assert await receiver.receive(
            Message("$1", Place("matrix", "!room", ""), ANN, "Hi", 1, mentioned=True)
        )
        assert len(syncs) == durable
        await SqlKeyValueStore(database).put("since", "s1")
        assert len(syncs) == durable + 1
