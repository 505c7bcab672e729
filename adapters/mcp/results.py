"""A tool's result as text for the model."""

import json

from mcp_types import (
    CallToolResult,
    ContentBlock,
    EmbeddedResource,
    ResourceLink,
    TextContent,
    TextResourceContents,
)


def result_text(result: CallToolResult) -> str:
    parts = [_block_text(block) for block in result.content]
    structured = result.structured_content
    # Many servers repeat structured content as text, and the model should not pay for both.
    if structured is not None and not _is_repeated(structured, parts):
        parts.append(json.dumps(structured, ensure_ascii=False))
    return "\n".join(parts) or "[no output]"


def _is_repeated(structured: object, texts: list[str]) -> bool:
    if any(_says(text, structured) for text in texts):
        return True
    # Python's SDK wraps what is not an object, and gives each item of a list a block of its own.
    if not (texts and isinstance(structured, dict) and structured.keys() == {"result"}):
        return False
    value = structured["result"]
    if isinstance(value, list) and len(value) == len(texts) and all(map(_says, texts, value)):
        return True
    return any(_says(text, value) for text in texts)


def _says(text: str, value: object) -> bool:
    try:
        return text == value or bool(json.loads(text) == value)
    except (ValueError, RecursionError):
        return False


def _block_text(block: ContentBlock) -> str:
    match block:
        case TextContent(text=text) | EmbeddedResource(resource=TextResourceContents(text=text)):
            return text
        case EmbeddedResource(resource=resource):
            return f"[binary resource {resource.uri}, not shown]"
        case ResourceLink():
            return f"[link to {block.name}: {block.uri}]"
        case _:
            return f"[{block.mime_type} content, not shown]"
