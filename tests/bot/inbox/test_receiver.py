"""Which events the receiver stores."""

import pytest

from bot.domain.events import Message, Place, Unreadable
from bot.domain.settings import Settings
from bot.inbox.receiver import EventReceiver
from storage.maintenance.migrate import opened
from storage.store import SqlStore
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
