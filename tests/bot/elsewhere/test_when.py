from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from bot.elsewhere.when import start_of

ZONE = ZoneInfo("Europe/Berlin")
NOW = datetime(2026, 4, 1, 10, 30, tzinfo=ZONE)  # a Wednesday; summer time began on Sunday

MEANT = {
    "2026-04-01 07:30": (
        "3h",
        " 3 H ",
        "3 hours",
        "the last 3 hours",
        "3 hours ago",
        "180m",
        "3小时",
        "３ｈ",
    ),
    "2026-04-01 09:00": ("1.5h", "since 9:00", "9am", "today at 9:00", "2026-04-01 9:00", "今天9点"),
    "2026-03-30 10:30": ("2 days", "2d", "two days", "最近两天", '"2 days"'),
    "2026-03-30 00:00": ("since Monday", "MONDAY", "mon", "last Monday", "周一以来", "前天", "2026-03-30"),
    "2026-03-31 18:00": ("since 18:00", "yesterday 6pm"),
    "2026-04-01 00:00": ("today", "since Wednesday"),
    "2026-03-25 00:00": ("last Wednesday",),
    "2026-03-25 09:30": ("a week", "1w", "一周"),
    "2026-03-28 00:00": ("since Saturday.",),
}


@pytest.mark.parametrize(("when", "meant"), [(when, meant) for meant in MEANT for when in MEANT[meant]])
def test_a_time_is_read_as_people_type_it(when, meant):
    assert f"{datetime.fromtimestamp(start_of(when, NOW), ZONE):%Y-%m-%d %H:%M}" == meant


@pytest.mark.parametrize(
    "when", ["", "3", "0h", "-3h", "soon", "tomorrow", "2027-01-01", "2026-02-30", "25:00", "13pm", "3/4"]
)
def test_an_unclear_or_future_time_is_refused(when):
    assert start_of(when, NOW) is None


@pytest.mark.parametrize("when", ["999999 weeks", "1900-01-01"])
def test_no_time_is_before_the_first(when):
    assert start_of(when, NOW) == 0
