import pytest
from pydantic import ValidationError

from adapters.mcp.settings import McpServer

URL = "http://127.0.0.1:1/mcp"


@pytest.mark.parametrize(
    ("entry", "fault"),
    [
        ({}, "either command or url"),
        ({"command": "x", "url": URL}, "either command or url"),
        ({"url": "localhost/mcp"}, "starts with http"),
        ({"url": URL, "env": {"A": "b"}}, "go with command"),
        ({"command": "x", "headers": {"A": "b"}}, "go with url"),
    ],
)
def test_a_wrong_entry_is_explained(entry, fault):
    with pytest.raises(ValidationError, match=fault):
        McpServer(name="a", **entry)
