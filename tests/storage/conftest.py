"""A migrated database, and the store on it."""

import pytest

from storage.maintenance.migrate import opened
from storage.store import SqlStore


@pytest.fixture
async def database(database_url):
    async with opened(database_url) as database:
        yield database


@pytest.fixture
def store(database):
    return SqlStore(database)
