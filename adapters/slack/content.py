"""All that a message shows, as one text in Slack's markup: its text, blocks and legacy attachments."""

import re
from collections.abc import Iterable
from html import escape

from adapters.chat import shapes
from adapters.slack.api import Json
from bot.wording import prompts

_PREVIEW_KEYS = ("from_url", "original_url", "is_msg_unfurl", "is_app_unfurl", "is_share")
_NO_PREVIEW = "[no preview available]"  # the fallback of a pasted table
_TOKEN_OR_PIPE = re.compile(r"<[^<>]*>|\|")
_STYLES = {"code": "`", "strike": "~", "italic": "_", "bold": "*"}


def shown(message: Json) -> str:
    """Without link previews, which nobody here wrote, and forwards, which have an author of their own."""
    attached = (each for each in message.get("attachments") or () if not any(map(each.get, _PREVIEW_KEYS)))
    by_app = message.get("bot_id") or message.get("subtype") == "bot_message"
    extras = (_attachment(each) if by_app else _blocks(each.get("blocks")) for each in attached)
    return _lines([_body(message.get("text") or "", message.get("blocks") or []), *extras])


def forwards(message: Json) -> list[Json]:
    return [each for each in message.get("attachments") or () if each.get("is_share")]


def as_original(forward: Json) -> Json:
    """The message that an attachment forwards, in the shape that it had itself."""
    parts = forward.get("message_blocks") or ()
    inner = [part["message"] for part in parts if "message" in part]
    blocks = [block for message in inner for block in message.get("blocks") or ()]
    blocks = blocks or [part for part in parts if "type" in part] or forward.get("blocks") or []
    link = re.search(r"/archives/(\w+)/p(\d+)(\d{6})", forward.get("from_url") or "")
    service = re.search(r"/services/(B\w+)", forward.get("author_link") or "")
    author = forward.get("author_id") or ""
    user = "" if author.startswith("B") else author  # without one, it is a webhook's
    return {
        "channel": forward.get("channel_id") or (link[1] if link else ""),
        "ts": f"{link[2]}.{link[3]}" if link else str(forward.get("ts") or ""),
        "user": user,
        "bot_id": forward.get("bot_id") or ("" if user else author or (service[1] if service else "B")),
        "app_id": forward.get("app_id"),
        "username": forward.get("author_name") or forward.get("author_subname"),
        "text": forward.get("text") or "",
        "blocks": blocks,
        "attachments": [each for message in inner for each in message.get("attachments") or ()],
        "files": forward.get("files"),
    }


def _body(text: str, blocks: list[Json]) -> str:
    """`text` repeats what a person typed, and is only a notification's line where an app sent blocks."""
    typed = [block for block in blocks if block.get("type") == "rich_text"]
    kinds = {element.get("type") for block in typed for element in block.get("elements", ())}
    if text and len(typed) == len(blocks) and kinds <= {"rich_text_section"}:
        return text
    rendered = _blocks(blocks)
    return rendered if rendered and (typed or text in rendered) else _lines([text, rendered])


def _attachment(attached: Json) -> str:
    fields = (
        ": ".join(str(part) for part in (each.get("title"), each.get("value")) if part not in (None, ""))
        for each in attached.get("fields") or ()
    )
    substance = _lines(
        [
            _link(attached.get("title_link"), attached.get("title") or ""),
            _body(attached.get("text") or "", attached.get("blocks") or []),
            *fields,
        ]
    )
    fallback = attached.get("fallback") or ""
    return _lines(
        [
            attached.get("pretext"),
            attached.get("author_name"),
            substance or fallback.replace(_NO_PREVIEW, ""),
            prompts.not_shown("image", "") if attached.get("image_url") else "",
            *map(_element, attached.get("actions") or ()),
            attached.get("footer"),
        ]
    )


def _blocks(blocks: Iterable[Json] | None) -> str:
    return _lines(map(_element, blocks or ()))


def _element(node: Json | None) -> str:
    """A block, or any part of one."""
    if not node:
        return ""
    parts = node.get("elements") or ()
    match kind := node.get("type", ""):
        case "mrkdwn" | "plain_text":
            return str(node.get("text", ""))
        case "markdown" | "raw_text" | "raw_number":
            return escape(str(node.get("text", node.get("value", ""))), quote=False)
        case "header":
            return f"# {_element(node.get('text'))}"
        case "section":
            return _blocks([node.get("text", {}), *node.get("fields", ()), node.get("accessory", {})])
        case "context" | "actions":
            return " · ".join(filter(None, map(_element, parts)))
        case "divider":
            return "---"
        case "table" | "data_table":
            return shapes.table([_cell(cell) for cell in row] for row in node.get("rows") or ())
        case "button":
            label = node.get("text")
            return f"[{_link(node.get('url'), label if isinstance(label, str) else _element(label))}]"
        case "rich_text":
            return _blocks(parts)
        case "rich_text_section":
            return "".join(map(_span, parts)).strip("\n")
        case "rich_text_quote":
            return shapes.quotation("".join(map(_span, parts)).strip("\n"), "&gt;")
        case "rich_text_preformatted":
            code = "".join(_span(part | {"style": None}) for part in parts)
            return shapes.code_block(code, node.get("language") or "")
        case "rich_text_list":
            return _list(node)
    title = node.get("title")
    name = node.get("alt_text") or (title if isinstance(title, str) else _element(title))
    return prompts.not_shown(kind.replace("_", " "), name)


def _list(node: Json) -> str:
    """Slack sends each run of one depth as a list of its own, and `offset` goes on counting."""
    indent, is_ordered = "    " * node.get("indent", 0), node.get("style") == "ordered"
    items = enumerate(node.get("elements", ()), node.get("offset", 0) + 1)
    return "\n".join(f"{indent}{f'{n}.' if is_ordered else '-'} {_element(item)}" for n, item in items)


def _span(span: Json) -> str:
    text = escape(str(span.get("text") or ""), quote=False)
    match span.get("type"):
        case "user":
            return f"<@{span.get('user_id')}>"
        case "channel":
            return f"<#{span.get('channel_id')}>"
        case "usergroup":
            return f"@{span.get('usergroup_id')}"
        case "broadcast":
            return f"<!{span.get('range')}>"
        case "emoji":
            return f":{span.get('name')}:"
        case "text":
            style = span.get("style") or {}
            marks = "".join(mark for name, mark in _STYLES.items() if style.get(name))
            return f"{marks[::-1]}{text}{marks}" if text.strip() else text
    other = span.get("fallback") or span.get("value") or ""  # of a date, or a colour
    return _link(span.get("url"), text or escape(str(other), quote=False))


def _cell(cell: Json | None) -> str:
    return _TOKEN_OR_PIPE.sub(lambda match: r"\|" if match[0] == "|" else match[0], _element(cell))


def _link(url: str | None, label: str) -> str:
    if not url:
        return label
    return f"{label} (<{url}>)" if label and label != url else f"<{url}>"


def _lines(parts: Iterable[str | None]) -> str:
    return "\n".join(filter(None, parts))
