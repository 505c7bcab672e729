from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from bot.schedules.repeats import next_run
from bot.schedules.when import read_when, when_and_text

BERLIN = ZoneInfo("Europe/Berlin")
FRIDAY = datetime(2026, 3, 27, 10, 0, tzinfo=BERLIN)  # the clocks go forward on Sunday


@pytest.mark.parametrize(
    ("typed", "first", "repeats"),
    [
        ("in 20 minutes", "03-27 10:20", False),
        ("In  an Hour", "03-27 11:00", False),
        ("in 1h30m", "03-27 11:30", False),
        ("in 1 hour and 5 mins", "03-27 11:05", False),
        ("in 90 seconds", "03-27 10:01", False),
        ("２０分钟后", "03-27 10:20", False),
        ("二十五分钟后", "03-27 10:25", False),
        ("半小时之后", "03-27 10:30", False),
        ("17:30", "03-27 17:30", False),
        ("at 9am", "03-28 09:00", False),
        ("tomorrow 9:00", "03-28 09:00", False),
        ("Tomorrow at 12:15 AM", "03-28 00:15", False),
        ("on Friday 9:00", "04-03 09:00", False),
        ("2026-04-01 09:00", "04-01 09:00", False),
        ("明天下午3点半", "03-28 15:30", False),
        ("周一九点", "03-30 09:00", False),
        ("周一十点", "03-30 10:00", False),
        ("every weekday 9:00", "03-30 09:00", True),
        ("every day at 8pm", "03-27 20:00", True),
        ("every Tuesday and sundays 9am", "03-29 09:00", True),
        ("每个工作日 9：00", "03-30 09:00", True),
        ("每周二早上9点", "03-31 09:00", True),
        ("每天十一点", "03-27 11:00", True),
        ("every 15 minutes", "03-27 10:15", True),
        ("every hour", "03-27 11:00", True),
        ("`0 9 * * 0`", "03-29 09:00", True),
        ("30 2 * * sun", "03-29 03:30", True),
        ("@daily", "03-28 00:00", True),
        ("in half an hour", "03-27 10:30", False),
        ("in twenty-five minutes.", "03-27 10:25", False),
        ("in 3 days", "03-30 10:00", False),
        ("in 72 hours", "03-30 11:00", False),
        ("in two days at 9 a.m.", "03-29 09:00", False),
        ("9.30am tomorrow", "03-28 09:30", False),
        ("tomorrow at noon", "03-28 12:00", False),
        ("tomorrow 9:00:00", "03-28 09:00", False),
        ("tonight 8:00", "03-27 20:00", False),
        ("this Friday 3pm", "03-27 15:00", False),
        ("Sunday 2:30", "03-29 03:30", False),
        ("April 1st, 9:00", "04-01 09:00", False),
        ("5 Jan 9:00", "01-05 09:00", False),
        ("2026/4/1 9:00", "04-01 09:00", False),
        ("四十五分钟后", "03-27 10:45", False),
        ("一个半小时后", "03-27 11:30", False),
        ("明早八点三十", "03-28 08:30", False),
        ("今晚九点一刻", "03-27 21:15", False),
        ("下周五9点", "04-03 09:00", False),
        ("4月1号 下午3点", "04-01 15:00", False),
        ("Mondays at 9am", "03-30 09:00", True),
        ("9am every day", "03-28 09:00", True),
        ("every Mon - Thu 11:00", "03-30 11:00", True),
        ("every thursday to monday 11:00", "03-27 11:00", True),
        ("every month on the 2nd at 9:00", "04-02 09:00", True),
        ("every 8 hours", "03-27 16:00", True),
        ("每两小时", "03-27 12:00", True),
        ("每晚十点", "03-27 22:00", True),
        ("每周二四六9点", "03-28 09:00", True),
        ("每周一至五 9点", "03-30 09:00", True),
        ("每月1号9点", "04-01 09:00", True),
        ("tomorrow morning at 9", "03-28 09:00", False),
        ("at 3 in the afternoon", "03-27 15:00", False),
        ("the day after tomorrow at 15", "03-29 15:00", False),
        ("in a week at 9am", "04-03 09:00", False),
        ("at midnight", "03-28 00:00", False),
        ("明天中午", "03-28 12:00", False),
        ("过两个钟头", "03-27 12:00", False),
        ("Mon-Fri 9:00", "03-30 09:00", True),
        ("each business day 9:00", "03-30 09:00", True),
        ("on the first of every month at 9am", "04-01 09:00", True),
        ("每月最后一天17点", "03-31 17:00", True),
        ("yearly on April 1 9:00", "04-01 09:00", True),
    ],
)
def test_a_time(typed, first, repeats):
    when = read_when(typed, FRIDAY)
    assert (f"{datetime.fromtimestamp(when.first, BERLIN):%m-%d %H:%M}", bool(when.cron)) == (first, repeats)


@pytest.mark.parametrize(
    ("typed", "runs"),
    [
        ("every 2 days", ["03-29 10:00", "03-31 10:00"]),
        ("every other day at 9am", ["03-28 09:00", "03-30 09:00", "04-01 09:00"]),
        ("每三天晚上八点", ["03-27 20:00", "03-30 20:00"]),
        ("every other Friday 3pm", ["03-27 15:00", "04-10 15:00"]),
        ("每两周的周一9点", ["03-30 09:00", "04-13 09:00"]),
        ("every other Sunday 2:30", ["03-29 03:30", "04-12 02:30"]),  # the first night has no 2:30
        ("every 90 minutes", ["03-27 11:30", "03-27 13:00"]),
        ("每隔30小时", ["03-28 16:00", "03-29 23:00"]),
    ],
)
def test_an_interval_keeps_its_times_however_late_a_run_is(typed, runs):
    when = read_when(typed, FRIDAY)
    at = when.first
    for expected in runs:
        assert f"{datetime.fromtimestamp(at, BERLIN):%m-%d %H:%M}" == expected
        assert next_run(when.cron, datetime.fromtimestamp(at - 1, BERLIN)) == at
        at = next_run(when.cron, datetime.fromtimestamp(at + 600, BERLIN))


@pytest.mark.parametrize(
    "typed",
    [
        *(
            "",
            "soon",
            "tomorrow",
            "tomorrow 9",
            "every day",
            "today 9:00",
            "2020-01-01 9:00",
            "25:00",
            "13pm",
            "tomorrow 12 in the morning",
        ),
        *("每隔两天", "每隔一天9点", "every 2 weeks 9:00", "every 2 hours at 9:00", "every 0 days 9:00"),
        *("tomorrow at 9", "Friday at midnight", "@every 1 0", "every 9999 weeks", "every other month 9:00"),
        *("1/4 9:00", "February 30 9:00", "tomorrow 9:00 UTC", "tonight 9am", "every week 9:00", "本周一9点"),
        *("in 0 minutes", "in 999999 weeks", "every 90 seconds", "every 0 hours", "every second", "晚上12点"),
        *(
            "next friday 9:00",
            "61 * * * *",
            "* * * *",
            "*/0 * * * *",
            "0 0 31 2 *",
            "one two three four five",
        ),
    ],
)
def test_an_unclear_time(typed):
    assert read_when(typed, FRIDAY) is None


@pytest.mark.parametrize(
    ("argument", "parts"),
    [
        ("tomorrow 9:00: Say: hi", ("tomorrow 9:00", "Say: hi")),
        ("tomorrow 9:00:00: hi", ("tomorrow 9:00:00", "hi")),
        ("明天 9：00：10件事", ("明天 9：00", "10件事")),
        ("tomorrow 9:00:10 things", ("tomorrow 9:00", "10 things")),
        ("in 5 minutes :10 facts", ("in 5 minutes", "10 facts")),
        ("0 9 * * 1:\n!catchup", ("0 9 * * 1", "!catchup")),
        ("tomorrow 9:00 hi", ("tomorrow 9:00 hi", "")),
    ],
)
def test_the_colon(argument, parts):
    assert when_and_text(argument) == parts


@pytest.mark.parametrize(
    ("line", "runs"),
    [
        ("30 2 * * *", ["25 00:30", "26 01:30"]),
        ("30 * * * *", ["24 23:30", "25 00:30", "25 01:30", "25 02:30"]),
    ],
)
def test_the_night_when_the_clocks_go_back(line, runs):
    at = datetime(2026, 10, 25, 1, 0, tzinfo=BERLIN).timestamp()
    for expected in runs:
        at = next_run(line, datetime.fromtimestamp(at, BERLIN))
        assert f"{datetime.fromtimestamp(at, UTC):%d %H:%M}" == expected
