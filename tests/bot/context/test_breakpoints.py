"""Breakpoints stand before whatever changes from one request to the next."""

import pytest

from bot.context.messages import messages_of
from bot.context.preamble import Piece, Preamble
from bot.domain.conversation import Entry, Kind
from bot.domain.llm import ToolCall, ToolSpec
from bot.domain.settings import Model

MODEL = Model(id="m", base_url="http://127.0.0.1", context_window=8192)


def entries(script):
    """q is a question, a an answer, c a call and t its result."""
    for word in script.split():
        kind = {"q": Kind.USER, "t": Kind.TOOL}.get(word[0], Kind.ASSISTANT)
        calls = (ToolCall(word[1], "look", "{}"),) if word[0] == "c" else ()
        yield Entry(kind, word, 1, 0, calls=calls, call_id=word[1] if word[0] == "t" else "")


@pytest.mark.parametrize(
    ("script", "cache", "marked"),
    [
        ("q1", "anthropic", "system q1"),
        ("q1 a1 q2 a2 q3 q4", "anthropic", "system q2 q4"),
        ("q1 a1 q2 c1 t1", "anthropic", "system q2 t1"),
        ("q1 c1 t1 c2 t2 c3 t3", "anthropic", "system q1 t2 t3"),
        ("q1 c1 t1 c2 t2 a1 q2", "anthropic", "system q1 t2 q2"),
        ("q1 c1 t1 c2 t2 a1 q2", "openai", "q1 t2 q2"),
        ("q1 a1 q2 a2", "openai", "system q1 q2"),  # a summary's call
        ("q1 a1 q2", "prefix", ""),
    ],
)
@pytest.mark.parametrize(("recalled", "last"), [("", ""), ("Excerpts", ""), ("Excerpts", "Instruction")])
def test_places(script, cache, marked, recalled, last):
    preamble = Preamble((Piece("system", "", "system", 1),), (ToolSpec("look", "", {}),))
    messages = messages_of(MODEL, preamble, [], list(entries(script)), recalled, last, cache, {})
    ends = [each.text[: each.breakpoint].split()[-1] for each in messages if each.breakpoint is not None]
    assert ends == marked.split()
