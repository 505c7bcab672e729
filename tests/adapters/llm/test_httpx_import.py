"""We keep httpx from loading its command line, by the private name of that module."""

import subprocess
import sys

import pytest


@pytest.mark.parametrize(
    ("modules", "loaded"),
    [
        pytest.param("longthread.cli, longthread.service", [], id="the service is spared"),
        pytest.param("httpx", ["pygments", "rich"], id="httpx still needs the workaround"),
    ],
)
def test_what_the_command_line_of_httpx_loads(modules, loaded):
    script = f"import sys, {modules}; print(*sorted(sys.modules.keys() & {{'pygments', 'rich'}}))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == loaded
