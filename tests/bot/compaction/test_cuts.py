from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from adapters.llm.chat import body
from bot.compaction.cuts import (
    automatic_cut,
    cut_before_last_turn,
    cuts_of,
    draft_cut,
    groups_of,
    output_to_set_aside,
)
from bot.context.counting import Suffix
from bot.domain.conversation import Checkpoint, Kind
from tests.support.contexts import assistant, context, result, user
from tests.support.endpoint_rules import check_messages

TURN = [user(250), assistant(250)]
STEP = [assistant(20, "a", "b"), result(400, "a"), result(400, "b")]


@pytest.mark.parametrize(
    ("entries", "upto"),
    [
        pytest.param([*TURN * 8, user(10)], 12, id="keeps a quarter of compact_at"),
        pytest.param([*TURN * 4, user(2500)], 8, id="keeps a large question"),
        pytest.param(
            [*TURN * 6, user(900, kind=Kind.ATTACHMENT), user(400)], 12, id="keeps a file with its caption"
        ),
        pytest.param(
            [*TURN, replace(user(2000), source="earlier"), user(300, kind=Kind.IMAGE), user(2000)],
            3,
            id="a file with its own text needs no other caption",
        ),
        pytest.param(
            [*TURN * 6, user(400), replace(user(900, kind=Kind.ATTACHMENT), source="bare")],
            12,
            id="keeps a bare file with the message before it",
        ),
        pytest.param([user(), *STEP * 6], 16, id="inside a long turn, after all results of a step"),
        pytest.param(
            [user(), assistant(3000, "a"), result(1000, "a")], 3, id="all, if the last step is too large"
        ),
        pytest.param([user(5000)], None, id="never the question that is to be answered"),
    ],
)
def test_where_the_automatic_cut_falls(entries, upto):
    assert automatic_cut(context(*entries)) == upto


def test_a_manual_cut_keeps_one_turn():
    assert cut_before_last_turn(context(*TURN * 3, user(), *STEP, assistant())) == 6
    assert cut_before_last_turn(context(*TURN)) is None


def test_a_draft_leaves_room_for_the_turns_up_to_the_threshold():
    assert draft_cut(context(*TURN * 7)) == 12


def test_tool_output_is_set_aside_only_if_that_spares_a_summary():
    assert output_to_set_aside(context(user(), *STEP * 5)) == 13
    assert output_to_set_aside(context(*TURN * 6, user(), *STEP * 2)) is None


@st.composite
def histories(draw):
    """Also with turns that were stopped, or failed, at any point."""
    entries, sizes = [], st.integers(1, 3000)
    for _ in range(draw(st.integers(1, 6))):
        entries.append(
            user(draw(sizes), kind=draw(st.sampled_from([Kind.USER, Kind.ATTACHMENT, Kind.SKILL])))
        )
        for _ in range(draw(st.integers(0, 3))):
            call_ids = "abc"[: draw(st.integers(1, 3))]
            entries.append(assistant(draw(sizes), *call_ids))
            if draw(st.integers(0, 4)):
                entries += [result(draw(sizes), call_id) for call_id in call_ids]
        entries += [assistant(draw(sizes))] * draw(st.integers(0, 1))
    return entries


@given(histories(), st.booleans())
def test_both_sides_of_any_cut_are_valid_requests(entries, tools):
    whole = replace(context(*entries, tools=tools), instruction=Suffix("Go on."), recalled=Suffix("Excerpts"))
    for upto in [*(cut.upto for cut in cuts_of(whole)), len(entries)]:
        folded = tuple(entry for group in groups_of(whole, upto) for entry in group)
        kept = whole.after(Checkpoint(upto, "Summary", 5, 0))
        assert folded + kept.entries == whole.entries
        for side in (replace(whole, entries=folded), kept):
            check_messages(body(side.request(), frozenset())["messages"])
