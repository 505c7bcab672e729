"""What keeps a request in the cache as time passes, and what a summary does once it is gone."""

from dataclasses import replace

import pytest

from adapters.llm.tokenizer import Tokenizer
from bot.compaction.summary_plan import SummaryPlan
from bot.context.context import Context
from bot.context.limits import TokenLimits
from bot.context.preamble import build_preamble
from bot.domain.conversation import Checkpoint, Conversation, Entry, Kind
from bot.domain.events import Place
from bot.domain.settings import Compaction, Model

COUNTER, PLACE, DAY = Tokenizer("estimate"), Place("slack", "C1", "1"), 86_400
MODEL = Model(id="m", base_url="http://127.0.0.1", context_window=128_000, cache="anthropic")


@pytest.fixture
def context_at(monkeypatch):
    """Questions and answers by turns, said at these times."""

    def build(now, *times, tokens=3000):
        monkeypatch.setattr("time.time", lambda: now)
        entries = tuple(
            Entry(Kind.USER if seq % 2 else Kind.ASSISTANT, f"text {seq}", tokens, at, seq)
            for seq, at in enumerate(times, 1)
        )
        limits, preamble = TokenLimits.of(MODEL, Compaction()), build_preamble(COUNTER, "Help.", PLACE)
        return Context(Conversation(1, PLACE), MODEL, limits, preamble, entries=entries)

    return build


def texts(context):
    return [message.text for message in context.request().messages]


def test_a_long_request_repeats_the_one_before_midnight(context_at):
    times = (0, 0, 5, 5, DAY, DAY, DAY, DAY, 3 * DAY)
    before = []
    for count in range(3, len(times) + 1, 2):
        now = texts(context_at(times[count - 1], *times[:count]))
        assert now[: len(before)] == before
        before = now
    assert "Today is 1970-01-01" in before[0]
    assert [text for text in before if "date has changed" in text] == [
        "[The date has changed. Today is 1970-01-02 (UTC).]\n\ntext 5",
        "[The date has changed. Today is 1970-01-04 (UTC).]\n\ntext 9",
    ]
    assert context_at(DAY, 0, 0, DAY).size > context_at(0, 0, 0, 0).size


def test_an_old_question_is_answered_with_todays_date(context_at):
    assert texts(context_at(DAY, 0, 0, 0))[-1].endswith("Today is 1970-01-02 (UTC).]")


def test_a_short_or_newly_compacted_context_has_today_in_its_system_message(context_at):
    compacted = replace(context_at(DAY, 0, 0, DAY), checkpoint=Checkpoint(0, "Summary", 10, DAY))
    for context in (context_at(DAY, 0, 0, DAY, tokens=10), compacted):
        system, *rest = texts(context)
        assert "Today is 1970-01-02" in system
        assert "Today" not in "".join(rest)


@pytest.mark.parametrize(("now", "is_marked"), [(1200, True), (1400, False)])
def test_a_summary_pays_for_no_marks_once_its_piece_has_expired(context_at, now, is_marked):
    context = context_at(now, 0, 0, 1000, 1000, now, now)
    request = SummaryPlan(context, context, "", COUNTER).request(None, context.entries[:2], 100)
    assert request.has_breakpoints == is_marked
