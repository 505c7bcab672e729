"""A model's Markdown as Matrix HTML that loads nothing and pings nobody."""

import re
from collections.abc import Sequence
from html import escape
from urllib.parse import unquote

import nh3
from markdown_it.renderer import RendererHTML
from markdown_it.token import Token

from adapters.chat.render_threads import give_way
from adapters.matrix.markdown_parser import PARSER, TooComplex, parse

_ROOM_PING = re.compile(r"@(?=room\b)", re.IGNORECASE)
_PILL = re.compile(r"matrix\.to/+#/+@", re.IGNORECASE)


def unpinging(text: str) -> str:
    """An empty `m.mentions` is enough for current servers; older ones search the text."""
    return _ROOM_PING.sub("@\u2060", text)


def text_html(text: str) -> str:
    give_way()
    return escape(unpinging(text), quote=False).replace("\n", "<br>")


def link_html(label: str, url: str) -> str:
    return _CLEANER.clean(f'<a href="{escape(url)}">{text_html(label)}</a>')


def markdown_html(markdown: str) -> str:
    try:
        tokens = parse(markdown)
    except TooComplex:
        return f"<pre>{escape(unpinging(markdown), quote=False)}</pre>"
    return _CLEANER.clean(PARSER.renderer.render(tokens, PARSER.options, {})).strip()


def _text(_: RendererHTML, tokens: Sequence[Token], index: int, *__: object) -> str:
    return text_html(tokens[index].content)


def _image_as_link(_: RendererHTML, tokens: Sequence[Token], index: int, *__: object) -> str:
    url = str(tokens[index].attrGet("src"))
    return link_html(tokens[index].content or url, url)


def _unless_pill(_tag: str, attribute: str, value: str) -> str | None:
    return None if attribute == "href" and _PILL.search(unquote(value)) else value


PARSER.add_render_rule("text", _text)
PARSER.add_render_rule("image", _image_as_link)
_CLEANER = nh3.Cleaner(
    tags={
        *("p", "br", "hr", "a", "em", "strong", "s", "code", "pre", "blockquote", "ul", "ol", "li"),
        *("h1", "h2", "h3", "h4", "h5", "h6", "table", "thead", "tbody", "tr", "th", "td"),
    },
    attributes={"a": {"href"}, "ol": {"start"}, "code": {"class"}},
    attribute_filter=_unless_pill,
    url_schemes={"http", "https", "mailto"},
    url_relative="deny",
    link_rel=None,
)
