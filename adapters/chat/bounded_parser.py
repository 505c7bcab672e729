"""Parsing Markdown at a bounded cost, whatever a model wrote."""

import time
from collections.abc import Mapping
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

_MOST_TOKENS = 40_000  # short rows under a wide heading are filled up with cells
_MOST_LINK_CHARACTERS = 200_000  # each use of a reference repeats its address
_STEPS_PER_CHARACTER = 3  # each level of a quotation reads all its lines again
_CPU_SECONDS = 0.5  # for the forms on which single steps are slow


class TooComplex(Exception):
    """The Markdown would take too long to parse, or make too much HTML."""


class BoundedParser(MarkdownIt):
    def __init__(self, *arguments: Any, **named: Any) -> None:
        super().__init__(*arguments, **named)
        interrupts = ["paragraph", "reference", "blockquote", "list"]
        self.block.ruler.before("table", "watch", _watch, {"alt": interrupts})
        self.inline.ruler.before("text", "watch", _watch)

    def parse_bounded(
        self, markdown: str, deepest: int, references: Mapping[str, object] | None = None
    ) -> list[Token]:
        """Raises TooComplex."""
        environment = {
            "steps": 1000 + _STEPS_PER_CHARACTER * len(markdown),
            "deadline": time.monotonic() + _CPU_SECONDS,
            "cpu_deadline": time.thread_time() + _CPU_SECONDS,
            "deepest": deepest,
            "references": dict(references or {}),
        }
        tokens = self.parse(markdown, environment)
        inline = (child for token in tokens for child in token.children or ())
        if sum(len(str(value)) for token in inline for value in token.attrs.values()) > _MOST_LINK_CHARACTERS:
            raise TooComplex
        return tokens


def _watch(state: StateBlock | StateInline, *_: object) -> bool:
    """A rule that matches nothing. The parser tries it first, at every step."""
    state.env["steps"] -= 1
    if (
        state.env["steps"] < 0
        or state.level > state.env["deepest"]
        or len(state.tokens) > _MOST_TOKENS
        # Reading the CPU's clock is a system call, and that clock never runs ahead of the other.
        or (time.monotonic() > state.env["deadline"] and time.thread_time() > state.env["cpu_deadline"])
    ):
        raise TooComplex
    return False
