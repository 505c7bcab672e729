"""Reading how far back someone wants to look: "3h", "2 days", "since Monday", "周一以来"."""

import re
from datetime import date, datetime, time, timedelta

from bot.domain.text import plain

_UNITS = {
    60: "m min mins minute minutes 分 分钟",
    3_600: "h hr hrs hour hours 小时 个小时",
    86_400: "d day days 天",
    604_800: "w wk week weeks 周 星期 个星期",
}
SECONDS = {name: seconds for seconds, names in _UNITS.items() for name in names.split()}
COUNTS = {"": 1, "a": 1, "an": 1, "two": 2, "three": 3, "one": 1, "半": 0.5, "两": 2} | {
    digit: number for number, digit in enumerate("一二三四五六七八九十", 1)
}
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_DAYS_AGO = {"today": 0, "this morning": 0, "yesterday": 1, "今天": 0, "昨天": 1, "前天": 2}
_AROUND = re.compile(
    r"(?:(?:since|from|for|the|last|past) |自从|自|从|最近|过去)*(.*?)(?: ago|以来|开始|起|内|前)?"
)
_LENGTH = re.compile(rf"(\d{{1,6}}(?:\.\d+)?|{'|'.join(COUNTS)}) ?({'|'.join(SECONDS)})")
_CLOCK = re.compile(r"(.*?) ?(?:at )?(?<![\d:-])(\d{1,2})(?::(\d\d)(?::(\d\d))? ?([ap]m)?| ?([ap]m)|点)")


def start_of(when: str, now: datetime) -> float | None:
    """The moment that is meant, in the zone of `now`. None if that is unclear, or in the future."""
    text = plain(when[:100], ".。")
    if core := _AROUND.fullmatch(text):
        text = core[1].strip()
    if length := _LENGTH.fullmatch(text):
        seconds = float(COUNTS.get(length[1], length[1])) * SECONDS[length[2]]
        return max(0.0, now.timestamp() - seconds) if seconds else None
    clock = _CLOCK.fullmatch(text)
    named_day = clock[1] if clock else text
    try:
        day = now.date() if clock and not named_day else _day(named_day, now.date())
        start = datetime.combine(day, _time(clock) if clock else time(), now.tzinfo)
    except ValueError:
        return None
    if start > now and not named_day:  # "since 18:00", said in the morning
        start -= timedelta(days=1)
    elif (
        day == now.date() and weekday_of(named_day) is not None and (start > now or "last" in when.casefold())
    ):
        start -= timedelta(days=7)
    return max(0.0, start.timestamp()) if start <= now else None


def _day(name: str, today: date) -> date:
    if name in _DAYS_AGO:
        return today - timedelta(days=_DAYS_AGO[name])
    if (weekday := weekday_of(name)) is not None:
        return today - timedelta(days=(today.weekday() - weekday) % 7)
    return date.fromisoformat(name)


def weekday_of(name: str) -> int | None:
    if chinese := re.fullmatch(r"(?:周|星期|礼拜)([一二三四五六日天])", name):
        return min(6, "一二三四五六日天".index(chinese[1]))
    return next((n for n, day in enumerate(_WEEKDAYS) if len(name) >= 3 and day.startswith(name)), None)


def hour_of(hour: int, am_or_pm: str | None) -> int:
    """On the 24-hour clock. Raises ValueError for one such as 13pm."""
    if am_or_pm and not 1 <= hour <= 12:
        raise ValueError(hour)
    return hour % 12 + 12 * (am_or_pm == "pm") if am_or_pm else hour


def _time(clock: re.Match[str]) -> time:
    hour = hour_of(int(clock[2]), clock[5] or clock[6])
    return time(hour, int(clock[3] or 0), int(clock[4] or 0))
