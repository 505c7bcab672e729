"""Keeps the usual run short: most tests of behaviour run on one database each, and so share the two out.

`--every-combination` runs each on both. Tests of storage, upgrades and the inbox always run on both.
"""

import re
from zlib import crc32

SHARED_OUT = ("tests/bot/", "tests/e2e/", "tests/adapters/")
ALWAYS_BOTH = "tests/bot/inbox/"
_DATABASE = re.compile(r"(?<=[\[-])(sqlite|postgresql)(?=[\]-])")
_OTHER = {"sqlite": "postgresql", "postgresql": "sqlite"}


def pytest_addoption(parser):
    parser.addoption("--every-combination", action="store_true", help="run each test on both databases")


def pytest_collection_modifyitems(config, items):
    if config.getoption("--every-combination") or config.getoption("-k"):
        return
    names = {item.nodeid for item in items}
    config.hook.pytest_deselected(items=[item for item in items if _left_to_twin(item.nodeid, names)])
    items[:] = [item for item in items if not _left_to_twin(item.nodeid, names)]


def _left_to_twin(name, names):
    """Whether the same test on the other database runs in its place."""
    found = _DATABASE.search(name)
    if not found or not name.startswith(SHARED_OUT) or name.startswith(ALWAYS_BOTH):
        return False
    return _DATABASE.sub(_OTHER[found[0]], name) in names and found[0] != _database_for(name)


def _database_for(name):
    """Each platform keeps to one, so that a file's tests still share their process."""
    if platform := re.search(r"[\[-](slack|matrix|encrypted)[\]-]", name):
        return "postgresql" if platform[1] == "slack" else "sqlite"
    return ("sqlite", "postgresql")[crc32(_DATABASE.sub("", name).encode()) % 2]
