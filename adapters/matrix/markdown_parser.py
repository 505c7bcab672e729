"""Markdown as models write it, parsed so that no text is taken for markup that shows nothing."""

import re

from markdown_it.common.utils import normalizeReference
from markdown_it.token import Token

from adapters.chat.bounded_parser import BoundedParser, TooComplex
from adapters.chat.outline import cells
from adapters.chat.repairs import with_repairs
from adapters.matrix import markdown_rules as rules

Definitions = tuple[tuple[str, str], ...]  # the label and the address of each

DEEPEST_NESTING = 40  # a list takes two levels; at 100 the parser would silently drop text
_ADDRESS = re.compile(r"https?://|mailto:|matrix:u/", re.IGNORECASE)
_DEFINITION = re.compile(r"^ {0,3}\[([^\[\]\n]+)\]: *<?(https?://[^\s<>]+)", re.MULTILINE)


class _Parser(BoundedParser):
    def validateLink(self, url: str) -> bool:
        """Anything else, such as `handlers[0](event)`, stays text."""
        return bool(_ADDRESS.match(url))


def definitions_in(markdown: str) -> Definitions:
    return tuple(_DEFINITION.findall(markdown))


def parse(markdown: str, definitions: Definitions = ()) -> list[Token]:
    """Raises TooComplex. Links count with these definitions and the text's own, which stay in it."""
    markdown = with_repairs(markdown)
    references = {
        normalizeReference(label): {"href": PARSER.normalizeLink(url), "title": ""}
        for label, url in reversed(definitions + definitions_in(markdown))
    }
    tokens = PARSER.parse_bounded(markdown, DEEPEST_NESTING, references)
    _check_cells(tokens, markdown.split("\n"))
    return tokens


def _check_cells(tokens: list[Token], lines: list[str]) -> None:
    """The repairs can miss a table in an odd place, whose spare cells the parser would drop."""
    width = 0
    for token in tokens:
        width = 0 if token.type == "table_open" else width + (token.type == "th_open")
        if (
            token.type == "tr_open"
            and token.map
            and 0 < width < len(cells(lines[token.map[0]].lstrip("> \t")))
        ):
            raise TooComplex


PARSER = _Parser("js-default", {"breaks": True})  # with tables; raw HTML is text
PARSER.disable("reference")  # it would swallow a line such as "[ERROR]: timeout"
PARSER.block.ruler.before("fence", "formula", rules.formula_block, {"alt": ["paragraph"]})
PARSER.inline.ruler.before("escape", "formula", rules.formula)
PARSER.inline.ruler.before("escape", "literal", rules.literal)
PARSER.inline.ruler.before("link", "citation", rules.citation)
PARSER.inline.ruler.before("strikethrough", "emphasis_marks", rules.emphasis_marks)
parse("*a*")  # the rules are compiled at first use, which is not thread-safe
