import pytest

from bot.compaction.tool_call_text import is_only_a_tool_call

CALLS = [
    '{"arguments": {"q": 1}, "id": "recall"}',
    '<recall query="deadline"/>',
    "<wiki__search><q>x</q></wiki__search>",
    '<tool_call>\n{"name": "recall", "arguments": {"query": "budget"}}\n</tool_call>',
    "Let me look that up first.\n<function=recall><parameter=query>budget</parameter></function>",
    '<function_calls><invoke name="recall"><parameter name="query">all</parameter></invoke></function_calls>',
    '<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>recall<｜tool▁sep｜>{"query": "预算"}<｜tool▁calls▁end｜>',
    '我先查一下。<｜DSML｜function_calls>\n<｜DSML｜invoke name="recall">\n</｜DSML｜invoke>',
    '<|python_tag|>{"name": "recall", "parameters": {}}',
    '[TOOL_CALLS]recall[ARGS]{"query": "x"}',
    '```json\n{"name": "recall", "arguments": {"query": "x"}}\n```',
    '[{"type": "function", "function": {"name": "recall"}}]',
    '```tool_code\nprint(default_api.recall(query="x"))\n```',
    'recall(query="the whole conversation")',
    'functions.recall({"query": "x"})',
    '[I called the tool recall with {"query": "x"}]',
]
SUMMARIES = [
    "They talked.",
    "安和波讨论了预算。",
    "Ann asked about the recall tool (it found nothing), and Bob wants <b>bold</b> text.",
    'Ann is fixing the parser, which fails on {"name": "x"}. Bob suggested quoting keys; they chose '
    "a strict mode, which ships on Friday. Still open: who writes the migration guide.",
    '- Bob ran deploy(env="prod")\n- It failed with {"type": "timeout"}\n- Ann retries on Monday (late)',
    '{"summary": "Ann and Bob chose Kafka.", "open": ["the budget"]}',
    'Bob ran deploy(env="prod").',
]


@pytest.mark.parametrize("text", CALLS + SUMMARIES)
def test_a_call_is_told_from_a_summary(text):
    assert is_only_a_tool_call(text) == (text in CALLS)
