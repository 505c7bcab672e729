"""Block Kit as Slack takes it: what it refuses, what people read, and who is pinged."""

import html
import re

from markdown_it import MarkdownIt

_RICH_TEXTS = ("rich_text_section", "rich_text_quote")
_MARKDOWN = MarkdownIt().enable("table")
_TOKEN_PING = re.compile(r"<(?:@\w+|!(?:channel|here|everyone|group|subteam\^\w+))(?:\|[^>]*)?>")
_BARE_PING = re.compile(r"(?<![\w/])@(?:channel|here|everyone)\b")


class Refused(Exception):
    """Its argument is Slack's error code."""


def require(condition, error="invalid_blocks"):
    if not condition:
        raise Refused(error)


def validate(blocks):
    require(isinstance(blocks, list) and blocks)
    divisions = sum(_divisions(block["text"]) for block in blocks if block["type"] == "markdown")
    require(len(blocks) + 2 * divisions <= 50)  # Slack makes several blocks out of one of Markdown
    for block in blocks:
        require(len(block.get("block_id", "")) <= 255)
        _validate_block(block)
    require(sum(len(text) for block in blocks for text in _texts(block)) <= 11_000, "msg_blocks_too_long")


def _divisions(markdown):
    tokens = _MARKDOWN.parse(markdown) if re.search(r"#|---", markdown) else ()
    return sum(token.type in ("heading_open", "hr", "table_open") for token in tokens)


def _validate_block(block):
    elements = block.get("elements", [])
    match block["type"]:
        case "markdown":
            require(block["text"].strip() and len(block["text"]) <= 12_000)
        case "section":
            _validate_text(block["text"], 3_000)
            if "accessory" in block:
                _validate_button(block["accessory"])
        case "context":
            require(1 <= len(elements) <= 10)
            for element in elements:
                _validate_text(element, 3_000)
        case "actions":
            require(1 <= len(elements) <= 25 and len({e["action_id"] for e in elements}) == len(elements))
            for element in elements:
                _validate_button(element)
        case "rich_text":
            require(elements and all(e["type"] in _RICH_TEXTS and e["elements"] for e in elements))
            for run in (run for section in elements for run in section["elements"]):
                require(run["type"] in ("text", "link") and run["text"])
                require((run["type"] == "link") == bool(run.get("url")))
        case kind:
            require(kind == "divider")


def _validate_text(text, limit):
    require(text["type"] in ("plain_text", "mrkdwn") and 1 <= len(text["text"]) <= limit)


def _validate_button(button):
    require(button["type"] == "button" and button["text"]["type"] == "plain_text")
    _validate_text(button["text"], 75)
    require(len(button["action_id"]) <= 255 and 1 <= len(button["value"]) <= 2_000)
    require(button.get("style", "primary") in ("primary", "danger"))


def _nodes(node):
    yield node
    for child in (node.get("text"), node.get("accessory"), *node.get("elements", ())):
        if isinstance(child, dict):
            yield from _nodes(child)


def _texts(block):
    return [node["text"] for node in _nodes(block) if isinstance(node.get("text"), str)]


def buttons(blocks):
    return [node for block in blocks for node in _nodes(block) if node["type"] == "button"]


def readable(text, blocks):
    lines = [
        ("" if block["type"] == "rich_text" else " ").join(_texts({**block, "accessory": None}))
        for block in blocks
        if block["type"] != "actions"
    ]
    return ("\n".join(lines) if blocks else html.unescape(text)).replace("\u200b", "")


def images(blocks):
    """The addresses that Slack could fetch for these blocks."""
    sources = [block["text"] for block in blocks if block["type"] == "markdown"]
    return re.findall(r'<img src="(.*?)"', "".join(map(_MARKDOWN.render, sources)))


def pings(text, blocks):
    parsed = [n["text"] for block in blocks for n in _nodes(block) if n["type"] in ("markdown", "mrkdwn")]
    return [
        ping
        for source in (text, *parsed)
        for kind in (_TOKEN_PING, _BARE_PING)
        for ping in kind.findall(source)
    ]
