"""Telling a summary from a tool call that a model has written as text, because it was allowed no real one."""

import re

# How chat templates, and our own prompts, start a call.
_CALL = re.compile(
    r"""<[|｜\w:▁]{0,20}?(?:tool|function|invoke|python_tag|channel|DSML)[^>\n]{0,80}>
      | \[(?:TOOL_CALLS?|TOOL_REQUEST|I\ called\ the\ tool)
      | <(?:recall|delegate|load_skill|[\w-]{1,64}__[\w-]{1,64})[\s/>]
      | ```tool_
      | \{\s*"(?:name|tool\w*|function\w*|action|type|query|task|arguments|args|parameters)"\s*:
      | ^\W{0,3}(?:to=|call:|print\()?[\w.]{1,64}(?:\(\s*(?:\w+\s*[=:]|[{"'])|\s*\{\s*")""",
    re.VERBOSE | re.MULTILINE,
)
_CALL_END = re.compile(r"[>}\])`]")
_LIST_ITEM = re.compile(r"^(?:[-*•#]+|\d+\.) ", re.MULTILINE)
_MOST_PROSE_BYTES = 120  # such as "Let me look that up first."


def is_only_a_tool_call(text: str) -> bool:
    """Whether the text is a call, with at most a sentence around it."""
    if not (call := _CALL.search(text)) or len(_LIST_ITEM.findall(text)) > 1:
        return False
    end = max((match.end() for match in _CALL_END.finditer(text, call.start())), default=len(text))
    return len((text[: call.start()] + text[end:]).strip().encode()) <= _MOST_PROSE_BYTES
