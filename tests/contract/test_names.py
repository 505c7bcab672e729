"""Every name in released.yaml is still there."""

import asyncio

import pytest

from tests.contract.declared import REQUIRED, declared_names
from tests.contract.observed import observed_names
from tests.contract.snapshot import FIRST_APP, breaks, extended, released_names

RELEASED = released_names()


@pytest.fixture(scope="module")
def declared():
    return declared_names()


def assert_kept(current, sections):
    assert sections
    found = [
        f"{key}: {each}" for key in sections for each in breaks(key, RELEASED[key], current.get(key, []))
    ]
    assert not found, "\n".join(found)


def test_no_declared_name_is_gone_or_changed(declared):
    assert_kept(declared, [section for section in RELEASED if section in declared])


def test_no_name_of_the_running_program_is_gone_or_changed(declared):
    sections = [section for section in RELEASED if section not in (*declared, FIRST_APP)]
    assert_kept(asyncio.run(observed_names()), sections)


BEFORE = {"names": ["a", "b"], "defaults": {"a": 1}, "keys": {"a": REQUIRED}, "columns, in order": ["a", "b"]}


@pytest.mark.parametrize(
    "change",
    [
        {"names": ["new", "b", "a"]},
        {"defaults": {"new": 2, "a": 1}},
        {"columns, in order": ["a", "b", "new"]},
        {"keys": {"a": 1}},
        {"new section": ["a"]},
    ],
    ids=str,
)
def test_the_snapshot_takes_an_addition(change):
    first_app = {FIRST_APP: {"scopes": ["chat:write"]}}
    assert extended(first_app | BEFORE, BEFORE | change) == first_app | BEFORE | change


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"names": ["a"]}, "b is gone"),
        ({"defaults": {}}, "a is gone"),
        ({"defaults": {"a": 2}}, "a was 1, and is now 2"),
        ({"columns, in order": ["a"]}, "must start with"),
        ({"columns, in order": ["a", "new", "b"]}, "must start with"),
        ({"columns, in order": ["b", "a"]}, "must start with"),
    ],
    ids=str,
)
def test_the_snapshot_refuses_a_break(change, message):
    with pytest.raises(ValueError, match=message):
        extended(BEFORE, BEFORE | change)
