"""The text of HTML: pages, mail, and Word files once they are converted."""

import re
import warnings
from collections.abc import Iterator

from bs4 import BeautifulSoup, Tag, UnusualUsageWarning
from bs4.dammit import EncodingDetector
from markdownify import MarkdownConverter

from adapters.files import markup
from adapters.files.plain import decode_text, decode_with_note, tidy
from adapters.files.source import Source

_WIDEST_SPAN = 100
_LAYOUT = 500  # characters, past which a cell that holds a table is a column of the page
_INNER_ROW = re.compile(r"^\| (.*) \|$", re.MULTILINE)
_BLOCKS = ["header", "footer", "main", "nav", "aside", "address", "figure", "form", "details", "summary"]
_BLOCKS += ["center", "fieldset", "legend", "option", "title"]


def page_text(source: Source) -> str:
    try:
        page, note = decode_text(source.data), ""  # an editor leaves the old declaration in place
    except UnicodeError:
        declared = EncodingDetector.find_declared_encoding(source.data, is_html=True)
        page, note = decode_with_note(source, declared)
    # A page with nothing to show is a program, and was sent for its source.
    return source.joined([html_text(page) or page, note])


def html_text(html: str) -> str:
    with warnings.catch_warnings(action="ignore", category=UnusualUsageWarning):
        soup = BeautifulSoup(tidy(html), "lxml")
    for tag in soup.find_all(["script", "style", "template", "xml"]):
        tag.clear()
    for tag in soup.find_all(["td", "th"]):  # markdownify would run the blocks of a cell together
        tag.name = "cell"
    has_text = bool(soup.body and soup.body.get_text(strip=True))
    for tag in soup.find_all(_BLOCKS):
        tag.name = "div"
    for numbered in soup.find_all("ol"):  # markdownify would count the items again for each one
        for number, item in enumerate(numbered.find_all("li", recursive=False), _number(numbered, "start")):
            item["value"] = item.get("value") or str(number)
    text = _Converter().convert_soup(soup)
    return re.sub(r"\n{3,}", "\n\n", "\n".join(map(str.rstrip, text.split("\n")))).strip() if has_text else ""


class _Converter(MarkdownConverter):
    """Leaves out emphasis and embedded data, and keeps the cells of a table in their columns."""

    def __init__(self) -> None:
        super().__init__(
            heading_style="atx", escape_asterisks=False, escape_underscores=False, wrap=True, wrap_width=None
        )
        self._cells: dict[int, list[tuple[Tag, str]]] = {}  # of each table that is still open

    def _plain(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return text

    convert_b = convert_strong = convert_i = convert_em = convert_video = _plain

    def convert_a(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return markup.link(text, str(el.get("href", "")))

    def convert_img(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return markup.image(str(el["alt"])) if el.get("alt") else ""

    def convert_sup(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return text if text.startswith("[") else markup.raised(text)

    def convert_sub(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return markup.lowered(text)

    def convert_strike(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return markup.struck(text)

    def convert_input(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        if el.get("type") in ("checkbox", "radio"):
            return "☒" if el.has_attr("checked") else "☐"
        return "" if el.get("type") in ("hidden", "password") else f" {el.get('value', '')} "

    def convert_li(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        bullet = f"{el['value']}." if el.has_attr("value") else "-"
        return f"{bullet} " + text.strip().replace("\n", "\n  ") + "\n"

    def convert_cell(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        if (table := el.find_parent("table")) is None:
            return f"{text} "
        self._cells.setdefault(id(table), []).append((el, text.strip()))
        return ""

    convert_tr = _plain

    def convert_table(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        lines = (_line(row) for row in _rows(self._cells.pop(id(el), [])) if any(row))
        return "\n\n" + "\n".join([text.strip(), *lines]).strip() + "\n\n"


def _line(row: list[str]) -> str:
    """Pages and mail also use tables to lay text out, and those are no tables to a reader."""
    if len(row) == 1 or any(len(cell) > _LAYOUT and _INNER_ROW.search(cell) for cell in row):
        return "\n".join(filter(None, row))
    return markup.row(
        _INNER_ROW.sub(lambda inner: f"({inner[1].replace(' | ', ', ')})", cell) for cell in row
    )


def _rows(cells: list[tuple[Tag, str]]) -> Iterator[list[str]]:
    """A cell that spans rows is repeated in each, and one that spans columns is followed by empty ones."""
    rows: dict[int, list[tuple[Tag, str]]] = {}
    for cell, text in cells:
        rows.setdefault(id(cell.parent), []).append((cell, text))
    spanning: dict[int, tuple[str, int]] = {}  # for a column, the text and the last row that it reaches
    for number, own in enumerate(rows.values()):
        spanning = {column: span for column, span in spanning.items() if span[1] >= number}
        row = {column: text for column, (text, _) in spanning.items()}
        column = 0
        for cell, text in own:
            while column in row:
                column += 1
            for part in [text] + [""] * (min(_number(cell, "colspan"), _WIDEST_SPAN) - 1):
                row[column], spanning[column] = part, (part, number + _number(cell, "rowspan") - 1)
                column += 1
        yield [row.get(column, "") for column in range(max(row) + 1)]


def _number(tag: Tag, attribute: str) -> int:
    value = str(tag.get(attribute, "")).strip()
    return int(value) if value.isdecimal() else 1
