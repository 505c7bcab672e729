"""Which server `scripts/demo` installs. The installers are stubs that note how they were called."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

SCRIPTS = Path(__file__).parents[3] / "scripts"
UV_VERSION = re.search(r"uv_version=(\S+)", (SCRIPTS / "setup.sh").read_text())[1]
MICROMAMBA = 'echo conda-forge >>"$HOME/calls"; mkdir -p "$5/bin"; cp "$HOME/stub" "$5/bin/llama-server"'


def stub(path, body=""):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)


@pytest.mark.parametrize(
    ("programs", "expected"),
    [
        ({"llama-server": "", "micromamba": MICROMAMBA, "c++": ""}, {"server", "demo"}),
        ({"micromamba": MICROMAMBA, "c++": ""}, {"conda-forge", "server", "demo"}),
        ({"micromamba": 'mkdir -p "$5"; exit 1', "c++": ""}, {"compile", "demo"}),
        ({"c++": ""}, {"compile", "demo"}),
        ({}, set()),
    ],
)
def test_compiling_is_the_last_resort(tmp_path, programs, expected):
    shutil.copytree(SCRIPTS, tmp_path / "scripts")
    calls = tmp_path / "calls"
    calls.touch()
    for name, body in programs.items():
        stub(tmp_path / "bin" / name, body)
    for name in ("bash", "dirname", "mkdir", "cksum", "cut", "cp", "rm", "touch"):
        stub(tmp_path / "bin" / name, f'exec {shutil.which(name)} "$@"')
    stub(tmp_path / "stub")
    stub(tmp_path / ".venv-demo/bin/python")
    stub(
        tmp_path / ".venv-demo/bin/longthread",
        f"command -v llama-server && echo server >>{calls}; echo demo >>{calls}",
    )
    stub(
        tmp_path / f".cache/longthread/uv-{UV_VERSION}/bin/uv",
        f'case "$*" in *".[demo]"*) echo compile >>{calls};; esac',
    )
    env = {"PATH": tmp_path / "bin", "HOME": tmp_path, "PYTHON": sys.executable}
    done = subprocess.run([tmp_path / "scripts/demo"], env=env, capture_output=True, text=True)

    assert set(calls.read_text().split()) == expected, done.stderr
    assert done.returncode == (0 if expected else 1)
