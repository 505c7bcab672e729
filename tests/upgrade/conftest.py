import json
from contextlib import ExitStack
from types import SimpleNamespace

import pytest

from tests.upgrade.dumps import RELEASES, SERVER, load_postgresql, load_sqlite

# To get a conversation cleaned up, record.py backdates it, but not its message in Slack. The catch-up would
# take that message for a later one, and answer it again whenever it got there.
NOT_BACKDATED = "UPDATE conversations SET horizon = horizon + 100 * 86400 WHERE cleaned;"


@pytest.fixture(
    scope="module",
    params=[release / name for release in RELEASES for name in ("sqlite", "postgresql")],
    ids=lambda path: f"{path.parent.name}-{path.name}",
)
def recording(request, postgres):
    """What a release left in one database, and around it: `threads` by name, `messages`, `report` and so on.

    `await load(folder)` makes a copy of the database for a config in that folder, and gives its database_url.
    """
    path = request.param

    async def load(folder, slack_url=SERVER):
        dump = path.with_suffix(".sql").read_text(encoding="utf-8").replace(SERVER, slack_url) + NOT_BACKDATED
        if path.name == "sqlite":
            return load_sqlite(folder / "data/longthread.db", dump)
        url = postgres.create_database()
        databases.callback(postgres.drop_database, url)
        await load_postgresql(url, dump)
        return url

    with ExitStack() as databases:
        yield SimpleNamespace(load=load, **json.loads(path.with_suffix(".json").read_bytes()))
