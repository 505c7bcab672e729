import pytest
from mcp_types import CallToolResult

from adapters.mcp.results import result_text


@pytest.mark.parametrize(
    ("content", "structured", "text"),
    [
        ([], None, "[no output]"),
        ([], {"city": "北京"}, '{"city": "北京"}'),
        ([{"type": "text", "text": "5"}], {"result": 5}, "5"),
        (
            [{"type": "audio", "data": "AA==", "mimeType": "audio/wav"}],
            None,
            "[audio/wav content, not shown]",
        ),
        ([{"type": "resource", "resource": {"uri": "doc:a", "text": "Body"}}], None, "Body"),
        (
            [{"type": "resource", "resource": {"uri": "doc:a", "blob": "AA=="}}],
            None,
            "[binary resource doc:a, not shown]",
        ),
        ([{"type": "resource_link", "uri": "doc:a", "name": "Plan"}], None, "[link to Plan: doc:a]"),
    ],
)
def test_every_kind_of_content_becomes_text(content, structured, text):
    assert result_text(CallToolResult(content=content, structured_content=structured)) == text
