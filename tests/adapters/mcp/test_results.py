import pytest
from mcp_types import CallToolResult

from adapters.mcp.results import result_text


def texts(*blocks):
    return [{"type": "text", "text": text} for text in blocks]


@pytest.mark.parametrize(
    ("content", "structured", "text"),
    [
        ([], None, "[no output]"),
        ([], {"city": "北京"}, '{"city": "北京"}'),
        ([{"type": "text", "text": "5"}], {"result": 5}, "5"),
        (texts("Found 2."), {"ids": [1, 2]}, 'Found 2.\n{"ids": [1, 2]}'),
        (texts("15"), {"result": 5}, '15\n{"result": 5}'),
        (texts('{"a": 1}'), {"a": 1, "b": 2}, '{"a": 1}\n{"a": 1, "b": 2}'),
        (texts("Here:", '{ "b":"\\u5317", "a":1 }'), {"a": 1, "b": "北"}, 'Here:\n{ "b":"\\u5317", "a":1 }'),
        (texts("Sunny"), {"result": "Sunny"}, "Sunny"),
        (texts("a", '{"b": 1}'), {"result": ["a", {"b": 1}]}, 'a\n{"b": 1}'),
        ([], {"result": []}, '{"result": []}'),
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
