"""The search for a form that is accepted, against providers that are functions."""

from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.recovery.plan import MOST_CALLS, Form, Suspects, next_form


def search(suspects, refused=(), *, too_large=False, calls=MOST_CALLS):
    """The forms tried, in order, and the one that is kept."""
    accepted = {}
    while form := next_form(suspects, accepted, calls):
        fits = not too_large or form.compacted or form.omitted >= set(suspects.old)
        accepted[form] = fits and form.omitted >= set(refused)
    return list(accepted), next((form for form in reversed(accepted) if accepted[form]), None)


def without(*items, compacted=False):
    return Form(frozenset(items), compacted)


LARGE = {"compactions": 1, "is_size_likely": True}
BUSY = Suspects((9,), images=(3,), new=(8,), derived=(7,), old=(1, 2), try_whole=True, **LARGE)
CASES = {  # suspects, refused items, too large, the form that is kept, calls
    "provider state, or chance": (Suspects((3,), old=(1, 2), try_whole=True), (), False, without(), 1),
    "provider state, when there is no call to spare": (BUSY, (), False, without(), 2),
    "one image": (Suspects((3,), images=(2,), old=(1,)), (2,), False, without(2), 1),
    "the newest image": (Suspects((4,), images=(1, 2, 3)), (3,), False, without(3), 3),
    "the oldest image": (Suspects((4,), images=(1, 2, 3)), (1,), False, without(1), 3),
    "all but the newest image": (Suspects((4,), images=(1, 2, 3)), (1, 2), False, without(1, 2), 4),
    "the size": (
        Suspects((4,), derived=(3,), old=(1, 2), **LARGE),
        (),
        True,
        without(compacted=True),
        1,
    ),
    "the size, and the images come back": (BUSY, (), True, without(compacted=True), 3),
    "the size, after all": (
        Suspects((4,), new=(3,), old=(1,), compactions=1),
        (),
        True,
        without(compacted=True),
        3,
    ),
    "an overheard message, and no compaction stays": (BUSY, (8,), False, without(8), 5),
    "one of eight overheard messages": (Suspects((9,), new=tuple(range(1, 9))), (6,), False, without(6), 5),
    "a stretch of many": (Suspects((99,), new=tuple(range(64))), (1,), False, without(0, 1, 2, 3), 5),
    "two messages far apart": (Suspects((9,), new=(1, 2, 3, 4)), (1, 4), False, without(1, 2, 3, 4), 4),
    "the summary": (Suspects((9,), derived=("summary", 8)), ("summary",), False, without("summary"), 2),
    "a message and the size": (
        Suspects((9,), new=(8,), old=(1,), **LARGE),
        (8,),
        True,
        without(8, compacted=True),
        3,
    ),
    "an old message": (Suspects((9,), derived=(8,), old=(1, 2, 3, 4)), (2,), False, without(2), 5),
    "a summary has found the cause": (replace(BUSY, was_mended=True), (), False, without(), 1),
    "a long stretch is summarised": (
        Suspects((99,), new=tuple(range(64)), compactions=2),
        (),
        True,
        without(compacted=2),
        1,
    ),
    "the question": (BUSY, (9,), False, without(1, 2, 3, 7, 8, 9), 5),
    "everything": (BUSY, (404,), False, None, 5),
    "nothing to give up": (Suspects(), (404,), False, None, 0),
}


@pytest.mark.parametrize(("suspects", "refused", "too_large", "kept", "calls"), CASES.values(), ids=CASES)
def test_what_is_given_up(suspects, refused, too_large, kept, calls):
    tried, best = search(suspects, refused, too_large=too_large)
    assert (best, len(tried)) == (kept, calls)


@given(
    st.data(),
    st.booleans(),
    st.booleans(),
    st.fixed_dictionaries(
        {"compactions": st.integers(0, 2), "is_size_likely": st.booleans(), "was_mended": st.booleans()}
    ),
    st.integers(1, 5),
)
def test_an_innocent_question_is_always_answered(data, try_whole, too_large, more, calls):
    groups = [tuple(range(start, start + data.draw(st.integers(0, 20)))) for start in (100, 200, 300, 400)]
    groups[3] += (499,)
    suspects = Suspects((1,), *groups, try_whole=try_whole, **more)
    refused = data.draw(st.sets(st.sampled_from(sum(groups, ())), max_size=3))

    tried, best = search(suspects, refused, too_large=too_large, calls=calls)

    assert len(tried) <= calls
    assert refused <= best.omitted
    assert 1 not in best.omitted
