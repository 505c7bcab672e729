"""Contexts made by hand, for the rules that need no database."""

from dataclasses import replace

from adapters.llm.tokenizer import Tokenizer
from bot.context.context import Context
from bot.context.limits import TokenLimits
from bot.context.preamble import build_preamble
from bot.domain.conversation import Conversation, Entry, Kind
from bot.domain.events import Place
from bot.domain.llm import ToolCall
from bot.domain.settings import Compaction, Model
from bot.tools.builtin import recall

COUNTER = Tokenizer("estimate")
PLACE = Place("slack", "C1", "1.1")


def model(window=8192, **keys):
    return Model(id="model", base_url="http://127.0.0.1/v1", context_window=window, **keys)


def user(tokens=10, text="Hi", kind=Kind.USER, by="ann"):
    return Entry(kind, text, tokens, 0, speaker=by.title(), speaker_id=by)


def assistant(tokens=10, *call_ids):
    return Entry(
        Kind.ASSISTANT, "Yes", tokens, 0, calls=tuple(ToolCall(id, "recall", "{}") for id in call_ids)
    )


def result(tokens, call_id):
    return Entry(Kind.TOOL, "Output", tokens, 0, speaker="recall", call_id=call_id)


def context(*entries, window=8192, tools=True):
    """Its entries are numbered from 1. The line of the usual window is 4,096."""
    return Context(
        Conversation(1, PLACE),
        model(window),
        TokenLimits.of(model(window), Compaction()),
        build_preamble(COUNTER, "Be brief.", PLACE, tools=[recall.TOOL.spec] * tools),
        entries=tuple(replace(entry, seq=seq) for seq, entry in enumerate(entries, 1)),
    )
