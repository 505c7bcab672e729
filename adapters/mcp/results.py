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
    # Servers normally repeat structured content as text, and the model should not pay for both.
    has_text = any(isinstance(block, TextContent) for block in result.content)
    if result.structured_content is not None and not has_text:
        parts.append(json.dumps(result.structured_content, ensure_ascii=False))
    return "\n".join(parts) or "[no output]"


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
