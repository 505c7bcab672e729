"""Keeps the usual run short: a test of behaviour runs on one of its platforms and databases.

Different tests take different ones. CONTRIBUTING.md tells how to run all.
"""

import re
from collections import defaultdict
from zlib import crc32

import pytest

ON_ONE_DATABASE = ("tests/bot/", "tests/e2e/", "tests/adapters/")
ON_ONE_PLATFORM = ("tests/e2e/",)
LONG_FILES = ("tests/contract/", "tests/deploy/", "tests/e2e/", "tests/longthread/demo/", "tests/upgrade/")
_DATABASE = re.compile(r"(?<=[\[-])(sqlite|postgresql)(?=[\]-])")
_PLATFORM = re.compile(r"(?<=[\[-])(slack|matrix|encrypted)(?=[\]-])")


def pytest_addoption(parser):
    parser.addoption(
        "--every-combination", action="store_true", help="use all platforms and databases, and run slow tests"
    )


@pytest.hookimpl(trylast=True)  # after pytest has grouped the tests that share a fixture
def pytest_collection_modifyitems(config, items):
    chosen = {item for item in items if _suits_its_platform(item)}
    if not _wants_all(config):
        variants = defaultdict(list)
        for item in chosen:
            if not item.get_closest_marker("slow"):
                variants[_common_name(item)].append(item)
        chosen = {_one_of(name, group) for name, group in variants.items()}
    config.hook.pytest_deselected(items=[item for item in items if item not in chosen])
    items[:] = [item for item in items if item in chosen]
    items.sort(key=lambda item: not item.nodeid.startswith(LONG_FILES))  # so that the workers end together


def _wants_all(config):
    by_node_id = any("::" in argument for argument in config.args)
    return by_node_id or any(map(config.getoption, ("--every-combination", "-k", "-m")))


def _suits_its_platform(item):
    marker = item.get_closest_marker("only_on")
    return not marker or _PLATFORM.search(item.name)[0] in marker.args


def _common_name(item):
    """What the variants of a test share, of which one is run."""
    name = item.nodeid
    if name.startswith(ON_ONE_DATABASE):
        name = _DATABASE.sub("", name)
    if name.startswith(ON_ONE_PLATFORM) and not item.get_closest_marker("every_platform"):
        name = _PLATFORM.sub("", name)
    return name


def _one_of(name, group):
    """Each platform keeps to one database, so that a file's tests still share their processes."""
    paired = [item for item in group if re.search(r"slack-postgresql|(matrix|encrypted)-sqlite", item.name)]
    candidates = sorted(paired or group, key=lambda item: item.name)
    return candidates[crc32(name.encode()) % len(candidates)]
