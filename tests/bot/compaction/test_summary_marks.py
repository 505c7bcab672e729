"""What a summary does once its piece has left the cache."""

import pytest

from adapters.llm.tokenizer import Tokenizer
from bot.compaction.summary_plan import SummaryPlan
from bot.context.context import Context
from bot.context.limits import TokenLimits
from bot.context.preamble import build_preamble
from bot.domain.conversation import Conversation, Entry, Kind
from bot.domain.events import Place
from bot.domain.settings import Compaction, Model

COUNTER, PLACE = Tokenizer("estimate"), Place("slack", "C1", "1")
MODEL = Model(id="m", base_url="http://127.0.0.1", context_window=128_000, cache="anthropic")


@pytest.fixture
def context_at(monkeypatch):
    """Questions and answers by turns, said at these times."""

    def build(now, *times):
        monkeypatch.setattr("time.time", lambda: now)
        entries = tuple(
            Entry(Kind.USER if seq % 2 else Kind.ASSISTANT, f"text {seq}", 3000, at, seq)
            for seq, at in enumerate(times, 1)
        )
        limits, preamble = TokenLimits.of(MODEL, Compaction()), build_preamble(COUNTER, "Help.", PLACE)
        return Context(Conversation(1, PLACE), MODEL, limits, preamble, entries=entries)

    return build


@pytest.mark.parametrize(("now", "is_marked"), [(1200, True), (1400, False)])
def test_a_summary_pays_for_no_marks_once_its_piece_has_expired(context_at, now, is_marked):
    context = context_at(now, 0, 0, 1000, 1000, now, now)
    request = SummaryPlan(context, context, "", COUNTER).request(None, context.entries[:2], 100)
    assert request.has_breakpoints == is_marked
