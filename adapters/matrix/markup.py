"""A model's Markdown as Matrix HTML that loads nothing and pings nobody."""

import re
from collections.abc import Iterable, Iterator, Sequence
from html import escape
from urllib.parse import unquote

import nh3
from markdown_it.renderer import RendererHTML
from markdown_it.token import Token

from adapters.chat.bounded_parser import TooComplex
from adapters.chat.outline import LANGUAGE
from adapters.matrix.markdown_parser import PARSER, Definitions, parse
from adapters.matrix.tables import Cell, table_html

_ROOM_PING = re.compile(r"@(?=room\b)", re.IGNORECASE)
_LINE_BREAK = re.compile(r"&lt;br ?/?&gt;(?![^<]*</code>)", re.IGNORECASE)  # a cell's only way to one
_PILL = re.compile(r"matrix\.to/+#/+@", re.IGNORECASE)


def unpinging(text: str) -> str:
    """An empty `m.mentions` is enough for current servers; older ones search the text."""
    return _ROOM_PING.sub("@\u2060", text)


def text_html(text: str) -> str:
    return escape(unpinging(text), quote=False).replace("\n", "<br>")


def link_html(label: str, url: str) -> str:
    return _CLEANER.clean(f'<a href="{escape(url)}">{text_html(label)}</a>')


def markdown_html(markdown: str, definitions: Definitions = ()) -> str:
    try:
        html = _html(list(_without_tables(_numbered_as_written(parse(markdown, definitions)))))
    except TooComplex:
        return f"<pre>{escape(unpinging(markdown), quote=False)}</pre>"
    return _CLEANER.clean(html).strip()


def _html(tokens: Sequence[Token]) -> str:
    return str(PARSER.renderer.render(tokens, PARSER.options, {}))


def _numbered_as_written(tokens: Iterable[Token]) -> Iterator[Token]:
    """HTML counts up from a list's first number, so a number that jumps starts a new list."""
    last: dict[int, tuple[int, int]] = {}  # the written and the shown number, at each level
    for token in tokens:
        if token.type == "ordered_list_open":
            last.pop(token.level + 1, None)
        elif token.type == "list_item_open" and token.info:
            number = int(token.info)
            written, shown = last.get(token.level, (number, number - 1))
            if number not in (written, shown + 1):
                yield Token("html_block", "", 0, content=f'</ol><ol start="{number}">')
            last[token.level] = number, shown + 1 if number == written else number
        yield token


def _without_tables(tokens: Iterable[Token]) -> Iterator[Token]:
    rows: list[list[Cell]] | None = None
    style: object = None
    for token in tokens:
        if token.type == "table_open":
            rows = []
        elif rows is None:
            yield token
        elif token.type == "tr_open":
            rows.append([])
        elif token.type in ("th_open", "td_open"):
            style = token.attrGet("style")
        elif token.type == "inline":
            text = unpinging("".join(map(_plain, token.children or ())))
            rows[-1].append(Cell(text, _LINE_BREAK.sub("<br>", _html([token])), style == "text-align:right"))
        elif token.type == "table_close":
            yield Token("html_block", "", 0, content=table_html(rows))
            rows = None


def _plain(token: Token) -> str:
    return token.markup if token.type in ("formula", "s_open", "s_close") else token.content


def _text(_: RendererHTML, tokens: Sequence[Token], index: int, *__: object) -> str:
    return text_html(tokens[index].content)


def _image_as_link(_: RendererHTML, tokens: Sequence[Token], index: int, *__: object) -> str:
    image, url = tokens[index], str(tokens[index].attrGet("src"))
    if image.level:  # it may be a badge: links do not nest, so its own follows the one around it
        marks = (tokens[at].type for at in range(index, -1, -1) if tokens[at].tag == "a")
        if next(marks, "") == "link_open":
            return text_html(image.content) + _title(image)
    return link_html(image.content or url, url) + _title(image)


def _link_end(_: RendererHTML, tokens: Sequence[Token], index: int, *__: object) -> str:
    start = next(at for at in range(index, -1, -1) if tokens[at].type == "link_open")
    unlabelled = not any(token.content.strip() for token in tokens[start:index])
    address = text_html(str(tokens[start].attrGet("href"))) if unlabelled else ""
    images = (link_html("🖼", str(each.attrGet("src"))) for each in tokens[start:index] if each.tag == "img")
    return " ".join([f"{address}</a>{_title(tokens[start])}", *images])


def _title(link: Token) -> str:
    """Matrix allows a link no title."""
    return text_html(f" ({title})") if (title := link.attrGet("title")) else ""


def _code_block(_: RendererHTML, tokens: Sequence[Token], index: int, *__: object) -> str:
    """What follows the fence is shown too, unless it is only the language."""
    info, code = tokens[index].info.strip(), tokens[index].content
    language = found[0] if (found := LANGUAGE.match(info)) else ""
    caption = f"<p>{text_html(info)}</p>" if info != language or (info and not code) else ""
    attribute = f' class="language-{language}"' if language else ""
    return f"{caption}<pre><code{attribute}>{escape(code, quote=False)}</code></pre>\n"


def _formula(_: RendererHTML, tokens: Sequence[Token], index: int, *__: object) -> str:
    """An app that cannot set LaTeX shows what is inside: the formula as it was written."""
    token = tokens[index]
    written = f"<code>{escape(unpinging(token.markup), quote=False)}</code>"
    inside = f"<pre>{written}</pre>" if token.tag == "div" else written
    return f'<{token.tag} data-mx-maths="{escape(unpinging(token.content.strip()))}">{inside}</{token.tag}>'


def _unless_pill(_tag: str, attribute: str, value: str) -> str | None:
    return None if attribute == "href" and _PILL.search(unquote(value)) else value


PARSER.add_render_rule("text", _text)
PARSER.add_render_rule("image", _image_as_link)
PARSER.add_render_rule("link_close", _link_end)
PARSER.add_render_rule("fence", _code_block)
PARSER.add_render_rule("formula", _formula)
_CLEANER = nh3.Cleaner(
    tags={
        *("p", "br", "hr", "a", "em", "strong", "s", "code", "pre", "blockquote", "ul", "ol", "li"),
        *("h1", "h2", "h3", "h4", "h5", "h6", "span", "div"),
    },
    attributes={
        "*": set(),
        "a": {"href"},
        "ol": {"start"},
        "code": {"class"},
        "span": {"data-mx-maths"},
        "div": {"data-mx-maths"},
    },
    attribute_filter=_unless_pill,
    url_schemes={"http", "https", "mailto"},
    url_relative="deny",
    link_rel=None,
)
