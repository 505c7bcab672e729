"""Keeps the usual run short: a test of behaviour runs on one of its platforms and databases.

Different tests take different ones. `--every-combination` runs each on all.
"""

import re
from collections import defaultdict
from zlib import crc32

SHARED_OUT = ("tests/bot/", "tests/e2e/", "tests/adapters/")
_DATABASE = re.compile(r"(?<=[\[-])(sqlite|postgresql)(?=[\]-])")
_PLATFORM = re.compile(r"(?<=[\[-])(slack|matrix|encrypted)(?=[\]-])")


def pytest_addoption(parser):
    parser.addoption("--every-combination", action="store_true", help="use all platforms and databases")


def pytest_collection_modifyitems(config, items):
    if config.getoption("--every-combination") or config.getoption("-k"):
        return
    variants = defaultdict(list)
    for item in items:
        variants[_common_name(item)].append(item)
    chosen = {_one_of(name, group) for name, group in variants.items()}
    config.hook.pytest_deselected(items=[item for item in items if item not in chosen])
    items[:] = [item for item in items if item in chosen]


def _common_name(item):
    """What the variants of a test share, of which one is run."""
    if not item.nodeid.startswith(SHARED_OUT):
        return item.nodeid
    name = _DATABASE.sub("", item.nodeid)
    may_skip = {"only_on", "skip"} & set(item.function.__code__.co_names)  # on the platform that is chosen
    is_needed_on_all = may_skip or not name.startswith("tests/e2e/") or "test_main_flow" in name
    return name if is_needed_on_all else _PLATFORM.sub("", name)


def _one_of(name, group):
    """Each platform keeps to one database, so that a file's tests still share their processes."""
    paired = [item for item in group if re.search(r"slack-postgresql|(matrix|encrypted)-sqlite", item.name)]
    candidates = sorted(paired or group, key=lambda item: item.name)
    return candidates[crc32(name.encode()) % len(candidates)]
