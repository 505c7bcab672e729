import sys
import tomllib
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from adapters.library.folders import FileLibrary
from adapters.mcp.servers import McpServers
from adapters.mcp.settings import McpServer

ROOT = Path(__file__).parents[3]
EXAMPLES = ROOT / "docs/examples"
CONFIG = tomllib.loads((EXAMPLES / "tools.toml").read_text())


async def test_the_example_server_tells_the_time(monkeypatch):
    monkeypatch.chdir(ROOT)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent))
    async with McpServers([McpServer(**entry) for entry in CONFIG["mcp"]], wait_seconds=60) as servers:
        assert [(tool.spec.name, tool.safe) for tool in servers.tools()] == [("clock__time_in", True)]
        told = datetime.fromisoformat(await servers.call("clock__time_in", {"zone": "Asia/Shanghai"}))
    assert told.utcoffset() == timedelta(hours=8)
    assert abs(told - datetime.now(UTC)) < timedelta(minutes=5)


def test_the_example_skill_and_workspace_file_load():
    library = FileLibrary(ROOT / CONFIG["workspace_dir"], ROOT / CONFIG["skills_dir"])
    assert not library.findings
    assert [file.name for file in library.workspace] == ["team.md"]
    assert "template.md" in library.read_skill("release-notes")
    assert library.read_skill("release-notes", "template.md").startswith("# Release")


@pytest.mark.parametrize(
    "name", ["tools.toml", "clock.py", "skills/release-notes/SKILL.md", "workspace/team.md"]
)
def test_the_manual_quotes_the_examples_as_they_are(name):
    assert (EXAMPLES / name).read_text() in (ROOT / "docs/tools.md").read_text()
