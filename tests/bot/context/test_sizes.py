import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.context.breakdown import apportion
from bot.context.calibration import Calibration, is_cut_silently
from bot.context.counting import with_excerpt_if_long
from bot.context.limits import TokenLimits
from bot.domain.conversation import ReportedCount
from bot.domain.errors import Overflow
from bot.domain.settings import Compaction
from bot.wording.formatting import money, short
from tests.support.contexts import COUNTER, context, model, user


@pytest.mark.parametrize(
    ("window", "keys", "compact_at", "max_input"),
    [
        (128_000, {}, 108_000, 124_000),
        (128_000, {"compact_percent": 80}, 102_400, 124_000),
        (128_000, {"compact_percent": 95}, 108_000, 124_000),
        (128_000, {"max_output_tokens": 32_000}, 96_000, 96_000),
        (128_000, {"max_output_tokens": 8_000}, 108_000, 120_000),
        (64_000, {}, 44_000, 60_000),
        (40_000, {}, 20_000, 36_000),
        (8_192, {}, 4_096, 7_373),
    ],
)
def test_the_threshold_and_what_fits(window, keys, compact_at, max_input):
    token_limits = TokenLimits.of(model(window, **keys), Compaction())
    assert (token_limits.compact_at, token_limits.max_input) == (compact_at, max_input)


def test_a_size_is_the_providers_last_count_and_what_is_newer_at_its_ratio():
    token_limits = Calibration(Compaction()).token_limits(model(), ReportedCount("model", 2000, 2000, 3000))
    assert token_limits.size(2000, 2000) == 3000
    assert token_limits.size(2100, 2100) == 3153
    assert token_limits.size(1000, 1000) == 1530  # after a compaction, only the ratio still holds


async def test_after_a_restart_the_window_is_not_guessed_below_an_earlier_accepted_request():
    class Ledger:
        async def comparisons(self, _model, limit):
            return [(5000, 5000), *[(1000, 1000)] * 300][-limit:]

    calibration = Calibration(Compaction())
    await calibration.load(Ledger(), (model(),))
    calibration.learn_too_large(context(user(6000)))
    assert 5000 <= calibration.token_limits(model()).window < 6000


def test_a_second_overflow_without_figures_lowers_the_window():
    calibration = Calibration(Compaction())
    for _ in range(2):
        calibration.learn(model(), 5000, 5000)
        calibration.learn_from_overflow(model(), 5000, Overflow(""))
    assert 5000 < calibration.token_limits(model()).window < 6000


@pytest.mark.parametrize(
    ("text", "reported", "is_cut"), [("word ", 1000, True), ("слово ", 920, False), ("слово ", 400, True)]
)
def test_a_script_with_many_bytes_is_not_taken_for_silent_cutting(text, reported, is_cut):
    sent = context(user(2000, text * 1000))
    assert is_cut_silently(ReportedCount("model", 2000, 2000, reported), sent) == is_cut


def test_another_models_count_and_a_count_with_images_give_no_ratio():
    calibration = Calibration(Compaction())
    assert (
        calibration.token_limits(model(), ReportedCount("other", 2000, 2000, 3000)).size(2100, 2100) == 2100
    )
    assert (
        calibration.token_limits(model(), ReportedCount("model", 4000, 4000, 1500, True)).size(5000, 5000)
        == 2500
    )


@pytest.mark.parametrize(
    ("error", "size", "window"),
    [
        (Overflow(""), 1275, 8192),
        (Overflow("", tokens=9000), 1836, 8192),
        (Overflow("", window=4096), 1000, 4096),
    ],
)
def test_an_overflow_corrects_the_estimate(error, size, window):
    calibration = Calibration(Compaction())
    calibration.learn_from_overflow(model(), 5000, error)
    token_limits = calibration.token_limits(model())
    assert (token_limits.size(1000, 1000), token_limits.window) == (pytest.approx(size, abs=1), window)


@given(st.lists(st.integers(1, 10**6), min_size=1, max_size=13), st.integers(0, 10**6))
def test_shares_add_up_and_are_each_within_one_of_exact(weights, total):
    parts = apportion(weights, total)
    assert sum(parts) == total
    assert all(
        abs(part - weight * total / sum(weights)) < 1 for part, weight in zip(parts, weights, strict=True)
    )


async def test_a_large_entry_stays_whole_and_shows_its_two_ends():
    text = f"Start {'中' * 9000} end"
    entry = await with_excerpt_if_long(COUNTER, user(text=text), 1000, 400)
    assert (entry.text, entry.shown[:5], entry.shown[-3:]) == (text, "Start", "end")
    assert 350 < entry.tokens < 440


@pytest.mark.parametrize(
    ("tokens", "text"), [(999, "999"), (52_700, "52.7k"), (999_960, "1.0M"), (12_340_000, "12.3M")]
)
def test_short_figures(tokens, text):
    assert short(tokens) == text


@pytest.mark.parametrize(
    ("amount", "currency", "text"), [(1234.5, "$", "$1,234.50"), (0.0026, "EUR", "EUR 0.0026")]
)
def test_money(amount, currency, text):
    assert money(amount, currency) == text
