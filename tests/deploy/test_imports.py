"""The source imports only packages that pyproject.toml names, and only their public modules."""

import ast
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[2]
PYPROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())
OURS = PYPROJECT["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]


def imported_names(file):
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def declared_for(file):
    """An extra serves only the folder or module of its name, since the rest must run without it."""
    project = PYPROJECT["project"]
    names = file.with_suffix("").parts
    extras = [line for part in names for line in project["optional-dependencies"].get(part, [])]
    return {canonicalize_name(Requirement(line).name) for line in project["dependencies"] + extras}


@pytest.fixture(scope="module")
def imports():
    """Each file of the source with each third-party name that it imports, split at the dots."""
    found = [
        (file.relative_to(ROOT), name.split("."))
        for package in OURS
        for file in (ROOT / package).rglob("*.py")
        for name in imported_names(file)
        if name.partition(".")[0] not in {*OURS, *sys.stdlib_module_names}
    ]
    assert found
    return found


def test_every_imported_package_is_declared(imports):
    providers = packages_distributions()
    undeclared = {
        f"{file}: {top}"
        for file, (top, *_) in imports
        if declared_for(file).isdisjoint(map(canonicalize_name, providers.get(top, [])))
    }
    assert not undeclared, "add it to pyproject.toml, and run scripts/lock"


def test_nothing_private_is_imported(imports):
    assert not [(file, name) for file, name in imports if any(part.startswith("_") for part in name)]
