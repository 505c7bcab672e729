from datetime import UTC, datetime, timedelta

import pytest

from bot.schedules.cron import cron_trigger

WEDNESDAY = datetime(2025, 1, 1, tzinfo=UTC)


@pytest.mark.parametrize(
    ("line", "days"),
    [
        ("0 3 * * *", [1, 2, 3]),
        ("0 3 * * 0", [5, 12, 19]),
        (" 0  3 * * 7 ", [5, 12, 19]),
        ("0 3 * * 5-7", [3, 4, 5]),
        ("0 3 * JAN Sat-Sun", [4, 5, 11]),
        ("0 3 * * */3", [1, 4, 5]),
        ("0 3 2 * mon", [2, 6, 13]),
    ],
)
def test_days_are_crons_own(line, days):
    trigger, moment = cron_trigger(line, "UTC"), WEDNESDAY
    for day in days:
        moment = trigger.get_next_fire_time(None, moment + timedelta(seconds=1))
        assert (moment.day, moment.hour) == (day, 3)


@pytest.mark.parametrize("line", ["", "0 3 * *", "60 3 * * *", "0 3 * * 8", "0 3 * * 5-1"])
def test_a_wrong_line_is_refused(line):
    with pytest.raises(ValueError, match=r"."):
        cron_trigger(line, "UTC")


def test_a_nickname():
    assert cron_trigger("@Weekly ", "UTC").get_next_fire_time(None, WEDNESDAY) == WEDNESDAY.replace(day=5)
