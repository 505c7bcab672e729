"""The image installs nothing that requirements.lock does not pin."""

import re
import tomllib
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[2]
LOCK = (ROOT / "requirements.lock").read_text()


def test_every_dependency_has_a_pin_that_fits():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    extras, groups = project["project"]["optional-dependencies"], project["dependency-groups"]
    lists = [project["project"]["dependencies"], *extras.values(), *groups.values()]
    pins = re.findall(r"^([\w.-]+)==(\S+)", LOCK, re.MULTILINE)
    unpinned = [
        str(wanted)
        for wanted in (Requirement(line) for lines in lists for line in lines)
        if not any(name == canonicalize_name(wanted.name) and pin in wanted.specifier for name, pin in pins)
    ]
    assert not unpinned, "run scripts/lock"


def test_it_names_no_registry():
    assert "://" not in LOCK
