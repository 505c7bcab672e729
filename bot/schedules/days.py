"""The days of a schedule: "tomorrow", "April 1", "下周一", or, again and again, "every Monday to Friday"."""

import re
from contextlib import suppress
from datetime import date, timedelta

from bot.elsewhere.when import weekday_of

_DAYS_AHEAD = {"today": 0, "tomorrow": 1, "今天": 0, "明天": 1, "后天": 2, "大后天": 3}
_MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
_DAY = r"(?P<day>\d{1,2})(?:st|nd|rd|th)?"
_MONTH, _YEAR = r"(?P<month>[a-z]{3,9})", r"(?P<year>\d{4})"
_DATES = [  # not "1/4", which is January in one country and April in another
    re.compile(form)
    for form in (
        rf"{_YEAR}[-/.](?P<month>\d\d?)[-/.]{_DAY}",
        rf"(?:{_YEAR} ?年 ?)?(?P<month>\d\d?) ?月 ?{_DAY} ?[日号]",
        rf"{_MONTH} {_DAY}(?:,? {_YEAR})?",
        rf"{_DAY} (?:of )?{_MONTH}(?:,? {_YEAR})?",
    )
]
_IN_DAYS = re.compile(r"in (\d{1,4}|a) (?:day|week)s?|(\d{1,4}) ?(?:天|周|个?星期)[之以]?后")
_EVERY = re.compile(r"(?:every |每个?)(.+)|(daily|weekends|工作日|.*days)")
_MONTHLY = re.compile(r"(?:month on the |月 ?)(?:(\d\d?)(?:st|nd|rd|th| ?[日号])|last day)")
_YEARLY = re.compile(r"(?:year (?:on )?|年 ?)(.+)")
_CRON_DAYS = {"0-6": "day daily 天 日", "1-5": "weekday workday 工作日", "0,6": "weekend 周末"}
_CHINESE_WEEKDAY = re.compile(r"(?:周|星期|礼拜)?([一二三四五六日天])")


def dates_meant(name: str, today: date) -> list[date]:
    """Those that the name may stand for, the earliest first. Raises ValueError."""
    if name in _DAYS_AHEAD:
        return [today + timedelta(_DAYS_AHEAD[name])]
    if ahead := _IN_DAYS.fullmatch(name):
        count = 1 if ahead[1] == "a" else int(ahead[1] or ahead[2])
        return [today + timedelta(count * (1 if "day" in name or "天" in name else 7))]
    # Unlike "next Monday", these name a week of the calendar.
    if (week := re.fullmatch(r"([本这下])个?(.+)", name)) and (weekday := weekday_of(week[2])) is not None:
        return [today + timedelta(weekday - today.weekday() + 7 * (week[1] == "下"))]
    weekday = weekday_of(name.removeprefix("this "))
    if not name or weekday is not None:
        days = (today + timedelta(ahead) for ahead in range(8))
        return [day for day in days if weekday in (None, day.weekday())]
    written, dates = _written_date(name), []
    for year in [int(written["year"])] if written["year"] else [today.year, today.year + 1]:
        with suppress(ValueError):  # February 29 may be of the other year
            dates.append(date(year, _month(written["month"]), int(written["day"])))
    return dates


def cron_days(name: str) -> str | None:
    """The last three fields of a cron line. None if the days do not repeat. Raises ValueError."""
    if _IN_DAYS.fullmatch(name) or not (every := _EVERY.fullmatch(name)):
        return None
    days = (every[1] or every[2]).strip()
    if monthly := _MONTHLY.fullmatch(days):
        return f"{monthly[1] or 'last'} * *"
    if (yearly := _YEARLY.fullmatch(days)) and not (written := _written_date(yearly[1]))["year"]:
        return f"{written['day']} {_month(written['month'])} *"
    if days.startswith(("周", "星期", "礼拜")):  # 周一三五, 周一至五
        days = _CHINESE_WEEKDAY.sub(r"周\1,", days)
    days = re.sub(r"[ ,]*(?:-|–|~|\bto\b|\bthrough\b|到|至) ?", "-", days)
    names = [each for each in re.split(r"[ ,、和&/]+", days) if each not in ("", "and")]
    return f"* * {','.join(map(_cron_weekdays, names))}"


def _written_date(name: str) -> re.Match[str]:
    if not (written := next(filter(None, (form.fullmatch(name) for form in _DATES)), None)):
        raise ValueError(name)
    return written


def _cron_weekdays(name: str) -> str:
    for days, names in _CRON_DAYS.items():
        if name.removesuffix("s") in names.split():
            return days
    ends = [weekday_of(end.removesuffix("s")) for end in name.split("-", 1)]
    first, last = ends[0], ends[-1]
    if first is None or last is None:
        raise ValueError(name)
    return ",".join(str((first + later) % 7 + 1) for later in range((last - first) % 7 + 1))


def _month(name: str) -> int:
    named = (number for number, month in enumerate(_MONTHS, 1) if month.startswith(name))
    return next(named, 0) or int(name)
