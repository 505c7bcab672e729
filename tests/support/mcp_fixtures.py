"""One MCP server over HTTP, for all the tests that need no process of their own."""

import pytest

from tests.support.mcp_server import Shared


@pytest.fixture(scope="session")
def mcp_server(tmp_path_factory):
    with Shared(tmp_path_factory.mktemp("mcp") / "notes") as server:
        yield server


@pytest.fixture
def tool_server(mcp_server):
    """The same, with no notes yet."""
    mcp_server.notes.write_text("")
    return mcp_server
