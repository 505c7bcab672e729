"""A person can be erased from what a release stored, which named no copy's author and no answer's message."""

from types import SimpleNamespace

import pytest

from bot.domain.erasure import Subject
from bot.wording.prompts import DELETED
from longthread.erase import erase
from storage.maintenance.migrate import migrate
from tests.support.bot import InProcess, write_config
from tests.support.leftovers import holders_of
from tests.support.slack.records import ANN


@pytest.fixture
async def stored(recording, tmp_path):
    """The database, with no bot running."""
    endpoint = SimpleNamespace(url="http://127.0.0.1:1")
    installation = InProcess(
        write_config(tmp_path, "", endpoint, database_url=await recording.load(tmp_path))
    )
    await migrate(installation.database)
    yield installation
    await installation.database.close()


async def test_nothing_of_a_person_is_left(stored):
    texts = (
        ANN,
        "Ann",
        "Use metric units",
        "Second summary.",
        "and oats",
        "The sum is right.",
        "PIN is 8642",
    )
    sums = "SELECT sum(calls), sum(input) FROM totals"
    before = await stored.sql(sums)
    assert all([await holders_of(stored, text) for text in texts])

    await erase(stored.database, Subject("person", ANN))
    assert {text: await holders_of(stored, text) for text in texts} == {text: [] for text in texts}
    assert (
        await stored.sql("SELECT seq FROM entries WHERE text != :gone OR data IS NOT NULL", gone=DELETED)
        == []
    )
    assert await stored.sql(sums) == before
    assert await stored.sql("SELECT action FROM audit_log") == [("erasure",)]
