"""Reading a message's HTML, where its plain `body` says less than people see."""

import re
from dataclasses import dataclass, field
from html import unescape
from html.parser import HTMLParser

from adapters.chat import shapes
from adapters.matrix.fields import Json, text_at
from adapters.matrix.links import permalinks_in
from bot.wording import prompts

_FALLBACK = re.compile(r"\A\s*<mx-reply>.*</mx-reply>", re.DOTALL | re.IGNORECASE)
# Each shape in HTML, and its mark in a body that was typed as Markdown.
_SHAPES = {"table": r"\|", "[ou]l": r"^[> ]*(?:[-*+•]|\d+[.)]) ", "pre": "```|~~~", "blockquote": "^ *>"}
_EMPTY_TAGS = ("br", "hr", "img")
_CLOSED_BY = {"li": ("li",), "td": ("td", "th"), "th": ("td", "th"), "tr": ("td", "th", "tr"), "p": ("p",)}
_PARAGRAPHS = ("p", "div", "details", "summary", "caption")
_DEEPEST = 40


def with_full_body(content: Json, *, by_bot: bool) -> Json:
    """The content, with its HTML as Markdown in `body` if that has lost a shape or a link to a message.

    Or, in a bot's message, some words.
    """
    body, html = text_at(content, "body"), _FALLBACK.sub("", text_at(content, "formatted_body"))
    lost_markup = any(
        re.search(rf"<{tag}\b", html, re.IGNORECASE) and not re.search(mark, body, re.MULTILINE)
        for tag, mark in _SHAPES.items()
    )
    lost_markup |= bool(_linked(unescape(html)) - _linked(body))
    if not (lost_markup or (by_bot and html)):
        return content
    parser = _Tree()
    parser.feed(html.replace("<![", "&lt;!["))  # on which the parser may raise
    parser.close()
    text = _markdown(parser.root).strip()
    lost_words = not set(re.findall(r"\w+", text)) <= set(re.findall(r"\w+", body))
    return content | {"body": text} if text and (lost_markup or lost_words) else content


def _linked(text: str) -> set[str]:
    return {link.message_id for link in permalinks_in(text)}


@dataclass
class _Node:
    tag: str
    attributes: dict[str, str | None] = field(default_factory=dict)
    children: list["_Node | str"] = field(default_factory=list)

    def find(self, *tags: str) -> list["_Node"]:
        """The outermost descendants with one of these tags."""
        nodes = (child for child in self.children if isinstance(child, _Node))
        return [found for node in nodes for found in ([node] if node.tag in tags else node.find(*tags))]

    def text(self) -> str:
        texts = (child if isinstance(child, str) else child.text() for child in self.children)
        return "\n" if self.tag == "br" else "".join(texts)


class _Tree(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.root = _Node("")
        self._open = [self.root]

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        while self._open[-1].tag in _CLOSED_BY.get(tag, ()):
            self._open.pop()
        self._open[-1].children.append(node := _Node(tag, dict(attrs)))
        if tag not in _EMPTY_TAGS and len(self._open) < _DEEPEST:
            self._open.append(node)

    def handle_endtag(self, tag: str) -> None:
        if depths := [depth for depth, node in enumerate(self._open) if node.tag == tag]:
            del self._open[depths[-1] :]

    def handle_data(self, data: str) -> None:
        self._open[-1].children.append(data)


def _markdown(node: _Node) -> str:
    match node.tag:
        case "br":
            return "\n"
        case "hr":
            return "\n---\n"
        case "img":
            return prompts.not_shown("image", node.attributes.get("alt") or "")
        case "pre":
            return f"\n{shapes.code_block(node.text())}\n"
        case "code":
            return f"`{node.text()}`"
        case "table":
            cells = (row.find("td", "th") for row in node.find("tr"))
            table = shapes.table([_inside(cell).replace("|", r"\|") for cell in row] for row in cells)
            return f"{''.join(map(_markdown, node.find('caption')))}\n{table}\n"
        case "ul" | "ol":
            return _list(node)
    text = _inside(node)
    match node.tag:
        case "a" if (url := node.attributes.get("href")) and url != text and "matrix.to/#/@" not in url:
            return f"{text} ({url})"
        case "del" | "s" | "strike":
            return f"~~{text}~~"
        case "blockquote":
            return f"\n{shapes.quotation(text.strip())}\n"
        case "h1" | "h2" | "h3" | "h4" | "h5" | "h6":
            return f"\n{'#' * int(node.tag[1])} {text.strip()}\n"
    return f"\n{text.strip()}\n" if node.tag in _PARAGRAPHS else text


def _inside(node: _Node) -> str:
    parts: list[str] = []
    for child in node.children:
        part = re.sub(r"\s+", " ", child) if isinstance(child, str) else _markdown(child)
        if parts and parts[-1].endswith("\n"):
            part = part.lstrip(" ").removeprefix("\n")
        if part:
            parts.append(part)
    return "".join(parts)


def _list(node: _Node) -> str:
    start = node.attributes.get("start") or ""
    items = enumerate(node.find("li"), int(start) if re.fullmatch("[0-9]{1,9}", start) else 1)
    lines = (f"{f'{n}.' if node.tag == 'ol' else '-'} {_inside(item).strip()}" for n, item in items)
    return "\n" + "\n".join(line.replace("\n", "\n    ") for line in lines) + "\n"
