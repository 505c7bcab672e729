"""A card as Matrix messages, each small enough to be encrypted and edited."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from html import escape
from itertools import chain

from adapters.chat.splitting import split_markdown
from adapters.matrix.fields import Json, text_at
from adapters.matrix.markdown_parser import definitions_in
from adapters.matrix.markup import link_html, markdown_html, text_html, unpinging
from bot.domain.cards import MOST_MESSAGES, Button, Card, Row
from bot.domain.text import one_line, storable
from bot.wording import matrix as wording

# An event may have 65,536 bytes. Encryption adds a third, and an edit its short fallback.
PART_BYTES = 42_000
_SOURCE_BYTES = 18_000  # text goes out twice, plain and as HTML
_MOST_DEFINITIONS = 200  # of links, that also serve an answer's other messages


@dataclass(frozen=True)
class Part:
    """One chat message."""

    body: str
    html: str

    @property
    def size(self) -> int:
        return _size(unpinging(self.body)) + _size(self.html)

    def content(self) -> Json:
        """A notice, which other bots know not to answer."""
        return {
            "msgtype": "m.notice",
            "body": unpinging(storable(self.body)),
            "format": "org.matrix.custom.html",
            "formatted_body": storable(self.html),
            "m.mentions": {},
        }

    def replacing(self, event_id: str) -> Json:
        content = self.content()
        return {
            "msgtype": "m.notice",
            "body": f"* {one_line(content['body'], 200)}",  # only for apps that do not know edits
            "m.mentions": {},
            "m.new_content": content,
            "m.relates_to": {"rel_type": "m.replace", "event_id": event_id},
        }


class Renderer:
    """Renders one reply's cards, and caches the pieces of a growing answer that are complete."""

    def __init__(self) -> None:
        self._markdown = lru_cache(maxsize=64)(markdown_html)

    def render(self, card: Card) -> list[Part]:
        markdown = storable(card.markdown)
        definitions = definitions_in(markdown)[:_MOST_DEFINITIONS]

        def html(piece: str) -> str:
            lower = piece.lower()  # only what a piece uses, so that it stays cached while the list grows
            return self._markdown(
                piece, tuple(each for each in definitions if f"[{each[0]}]".lower() in lower)
            )

        pieces = chain(
            _pieces(card.title, lambda text: f"<p><strong>{text_html(text)}</strong></p>"),
            _pieces(card.text, lambda text: f"<p>{text_html(text)}</p>"),
            _pieces(markdown, html),
            _lines([_row(row) for row in card.rows]),
            _pieces(card.note, lambda text: f"<p><em>{text_html(text)}</em></p>"),
            _pieces(card.footer, lambda text: f"<p><sub>{text_html(text)}</sub></p>"),
            _lines(_legend(card.buttons)),
        )
        parts = [next(pieces, Part("…", "…"))]
        while len(parts) <= MOST_MESSAGES and (piece := next(pieces, None)):
            joined = Part(f"{parts[-1].body}\n\n{piece.body}", parts[-1].html + piece.html)
            parts[-1:] = [joined] if joined.size <= PART_BYTES else [parts[-1], piece]
        return parts


def without_small_print(content: Json) -> Json:
    """One of our own messages, without the usage line and the legend of buttons that end it."""
    html, *small = text_at(content, "formatted_body").rsplit("<p><sub>", 2)
    body = text_at(content, "body").rsplit("\n\n", len(small))[0]
    return content | {"body": body, "formatted_body": html}


def _size(text: str) -> int:
    return len(json.dumps(text))  # with all but ASCII escaped, as nio does before it encrypts


def _pieces(text: str, to_html: Callable[[str], str], budget: int = _SOURCE_BYTES) -> Iterator[Part]:
    """Cut by the source's size, which is cheap to try, and again where the HTML turns out too large."""
    for source in split_markdown(text, lambda attempt: _size(attempt) <= budget):
        piece = Part(source, to_html(source))
        if piece.size <= PART_BYTES:
            yield piece
        else:
            yield from _pieces(source, to_html, _size(source) // 2)


def _lines(lines: Sequence[Part]) -> Iterator[Part]:
    whole = Part("\n".join(line.body for line in lines), f"<p>{'<br>'.join(line.html for line in lines)}</p>")
    if whole.size <= PART_BYTES:
        yield from [whole] if lines else []
    elif len(lines) == 1:
        yield from _pieces(whole.body, lambda text: f"<p>{text_html(text)}</p>")
    else:
        yield from _lines(lines[: len(lines) // 2])
        yield from _lines(lines[len(lines) // 2 :])


def _row(row: Row) -> Part:
    label = link_html(storable(row.label), row.link) if row.link else text_html(row.label)
    link = f" ({row.link})" if row.link else ""
    if not row.value:
        return Part(row.label + link, label)
    return Part(f"{row.label}: {row.value}{link}", f"<strong>{label}</strong>: {text_html(row.value)}")


def _legend(buttons: Sequence[Button]) -> list[Part]:
    lines = [
        Part(
            f"{button.icon} {button.label} · {button.typed}",
            f"{text_html(f'{button.icon} {button.label}')} · <code>{escape(button.typed)}</code>",
        )
        for button in buttons
    ]
    heading = wording.BUTTON_LEGEND()
    return [Part(heading, f"<sub>{text_html(heading)}</sub>"), *lines] if lines else []
