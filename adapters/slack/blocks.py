"""Cards as Block Kit, over as many messages as Slack's limits ask for."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from adapters.chat.outline import without_code
from adapters.chat.splitting import split_markdown
from adapters.slack.answer_markdown import checked, prepared
from adapters.slack.api import Json
from adapters.slack.markup import defused, escaped
from bot.domain.cards import Card, Row
from bot.domain.text import one_line, storable

PRESS = "press"  # starts the action id of a card's button

_MARKDOWN_BYTES = 9_000
_MESSAGE_BYTES = 10_500  # Slack has been seen to refuse 11,341
_PLAIN_CHARACTERS = 2_000  # of at most 4 bytes, so that any run fits in a message
_MOST_BLOCKS = 10  # of Slack's 50; it makes the rest out of the Markdown
_MOST_DIVISIONS = 18
# A heading, a rule or a table, also in a quotation or a list.
_DIVISION = re.compile(r"^[> \t]*+(?:#{1,6} |[-*_]{3,}$|[-=]+$|\|? *+:?-++:? *+\|)", re.MULTILINE)
_BUTTONS_PER_BLOCK = 25


@dataclass(frozen=True)
class Part:
    """One chat message."""

    above: tuple[Json, ...]
    markdown: str
    below: tuple[Json, ...]
    notification: str

    def content(self, *, formatted: bool = True) -> Json:
        middle = {"type": "markdown", "text": self.markdown} if formatted else rich_text([run(self.markdown)])
        blocks = [*self.above, *([middle] if self.markdown else []), *self.below]
        return {"blocks": blocks, "text": self.notification, "parse": "none"}


def render(card: Card, key: str, most: int | None = None) -> list[Part]:
    """A press on one of the card's buttons hands `key` back. Markdown past `most` messages is left out."""
    messages: list[list[Json]] = []
    room = 0
    for block in _blocks(card, key, most):
        size = _size(block)
        second_markdown = _is_markdown(block) and messages and any(map(_is_markdown, messages[-1]))
        if not messages or size > room or second_markdown or len(messages[-1]) == _MOST_BLOCKS:
            messages.append([])
            room = _MESSAGE_BYTES
        messages[-1].append(block)
        room -= size
    return [_part(blocks) for blocks in messages]


def run(text: str, *, bold: bool = False, link: str = "") -> Json:
    """Rich text is the one kind in which Slack parses nothing."""
    kind = {"type": "link", "url": link} if link else {"type": "text"}
    return {**kind, "text": storable(text), **({"style": {"bold": True}} if bold else {})}


def rich_text(runs: Sequence[Json], kind: str = "section") -> Json:
    return {"type": "rich_text", "elements": [{"type": f"rich_text_{kind}", "elements": list(runs)}]}


def plain_text(text: str, limit: int) -> Json:
    return {"type": "plain_text", "text": one_line(storable(text), limit) or "…", "emoji": False}


def button(label: str, action_id: str, value: object, style: str = "plain") -> Json:
    return {
        "type": "button",
        "text": plain_text(label, 75),
        "action_id": action_id,
        "value": json.dumps(value, ensure_ascii=False),
        **({} if style == "plain" else {"style": style}),
    }


def _blocks(card: Card, key: str, most: int | None) -> Iterator[Json]:
    yield from _paragraphs([_runs(card.title, bold=True), _runs(card.text)])
    for text in split_markdown(defused(prepared(storable(card.markdown))), _fits, most):
        yield {"type": "markdown", "text": defused(checked(text))}  # a cut can make a word into a mention
    yield from _paragraphs([_row(row) for row in card.rows], "quote")  # its bar sets them apart
    yield from _paragraphs([_runs(card.note)])
    if small_print := [plain_text(line, 250) for line in card.footer.split("\n", 9) if line.strip()]:
        yield {"type": "context", "elements": small_print}
    buttons = [button(b.label, f"{PRESS}:{n}", [key, b.icon], b.style) for n, b in enumerate(card.buttons)]
    for start in range(0, len(buttons), _BUTTONS_PER_BLOCK):
        yield {"type": "actions", "elements": buttons[start : start + _BUTTONS_PER_BLOCK]}


def _fits(markdown: str) -> bool:
    if len(markdown.encode()) > _MARKDOWN_BYTES:
        return False
    if len(_DIVISION.findall(markdown)) <= _MOST_DIVISIONS:  # which is far quicker to find out
        return True
    return len(_DIVISION.findall(without_code(markdown))) <= _MOST_DIVISIONS


def _runs(text: str, *, bold: bool = False, link: str = "") -> list[Json]:
    starts = range(0, len(text) if text.strip() else 0, _PLAIN_CHARACTERS)
    return [run(text[start : start + _PLAIN_CHARACTERS], bold=bold, link=link) for start in starts]


def _row(row: Row) -> list[Json]:
    label = _runs(row.label, bold=bool(row.value), link=row.link)
    return label + _runs(f"\N{EM SPACE}{row.value}" if label else row.value)


def _paragraphs(lines: Sequence[list[Json]], kind: str = "section") -> Iterator[Json]:
    """These lines, in as few blocks as hold them."""
    runs: list[Json] = []
    room = _MARKDOWN_BYTES
    for line in filter(None, lines):
        for index, piece in enumerate(line):
            if _size(piece) > room and runs:
                yield rich_text(runs, kind)
                runs, room = [], _MARKDOWN_BYTES
            if index == 0 and runs:
                runs.append(run("\n"))
            runs.append(piece)
            room -= _size(piece) + 1
    if runs:
        yield rich_text(runs, kind)


def _is_markdown(block: Json) -> bool:
    return bool(block["type"] == "markdown")


def _texts(node: Json, field: str = "text") -> Iterator[str]:
    if text := node.get(field):
        yield from [text] if isinstance(text, str) else _texts(text, field)
    for element in node.get("elements", ()):
        yield from _texts(element, field)


def _size(node: Json) -> int:
    return sum(len(text.encode()) for field in ("text", "url") for text in _texts(node, field))


def _part(blocks: list[Json]) -> Part:
    notification = escaped(one_line("".join(_texts(blocks[0])), 300)) or "…"
    for index, block in enumerate(blocks):
        if _is_markdown(block):
            return Part(tuple(blocks[:index]), block["text"], tuple(blocks[index + 1 :]), notification)
    return Part(tuple(blocks), "", (), notification)
