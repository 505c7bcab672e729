"""Compares today's public names with the released ones. At a release: `python -m tests.contract.snapshot`."""

import asyncio
import sys
from pathlib import Path

import yaml

from tests.contract.declared import REQUIRED, declared_names
from tests.contract.observed import observed_names

SNAPSHOT = Path(__file__).with_name("released.yaml")
FIRST_APP = "Slack app as first released"
HEADER = f"""\
# The public names of every release so far. None may go, and no value may change.
# Names may be added: under a heading that says "in order", only at the end.
# At a release, `python -m tests.contract.snapshot` adds the new ones. It never removes one.
# "{FIRST_APP}" never grows, since apps that were installed then do not either.

"""


def released_names():
    return yaml.safe_load(SNAPSHOT.read_text(encoding="utf-8"))


def current_names():
    return declared_names() | asyncio.run(observed_names())


def breaks(section, released, current):
    """What a program written against `released` would miss in `current`."""
    if section.endswith("in order"):
        return [] if current[: len(released)] == released else [f"{current} must start with {released}"]
    found = [f"{name} is gone" for name in released if name not in current]
    if isinstance(released, dict):
        found += [
            f"{name} was {value!r}, and is now {current[name]!r}"
            for name, value in released.items()
            if name in current and value not in (current[name], REQUIRED)  # it may gain a default
        ]
    return found


def extended(released, current):
    """The snapshot with today's new names. Raises ValueError if today's break it."""
    found = [
        f"{section}: {each}"
        for section, names in released.items()
        if section != FIRST_APP
        for each in breaks(section, names, current.get(section, []))
    ]
    if found:
        raise ValueError("\n".join(found))
    return released | current


def main():
    try:
        names = extended(released_names(), current_names())
    except ValueError as error:
        sys.exit(f"The snapshot was left as it is, since today's code breaks it.\n{error}")
    sections = (yaml.safe_dump({key: names[key]}, sort_keys=False, allow_unicode=True) for key in names)
    SNAPSHOT.write_text(HEADER + "\n".join(sections), encoding="utf-8")


if __name__ == "__main__":
    main()
