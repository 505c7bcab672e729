"""Reading the WHEN of a schedule: "in 20 minutes", "tomorrow 9:00", "每个工作日 9点", or a cron line."""

import re
from dataclasses import dataclass
from datetime import datetime, time, timedelta

from bot.elsewhere.when import COUNTS, SECONDS, hour_of
from bot.schedules.cron import next_cron_run
from bot.schedules.days import cron_days, dates_meant
from bot.schedules.repeats import DAY, days_apart, interval, next_run
from bot.schedules.spelling import usual_spelling

_LONGEST = 100  # characters
_HOUR = 3_600
_FARTHEST = 10 * 366 * DAY
# Any colon but those of 9:00 and 9:00:00.
_SEPARATOR = re.compile(r"(?<!\d)[:：]|(?<=[:：]\d\d)[:：](?!00 ?[:：])|[:：](?!\d\d(?!\d))")
_SECONDS = SECONDS | dict.fromkeys(("s", "sec", "secs", "second", "seconds", "秒", "秒钟"), 1)
_UNIT = "|".join(sorted(_SECONDS, key=len, reverse=True))
_LENGTH = rf"(\d{{1,6}}(?:\.\d+)?|an?|半) ?({_UNIT})"
_LENGTHS = rf"(?:{_LENGTH},? ?){{1,4}}"
_DELAY = re.compile(rf"(?:in|after) (?P<a>{_LENGTHS})|(?P<b>{_LENGTHS})(?:[之以]?后|from now|later)")
_EVERY = r"(?:every |每 ?|每隔 ?(?!.*[天周期]))"  # "每隔一天" is daily to some, and every other day to others
_INTERVAL = re.compile(rf"{_EVERY}(?P<count>\d{{1,4}}(?:\.\d+)?)? ?(?P<unit>{_UNIT})")
_DAYS_APART = re.compile(
    rf"{_EVERY}(?P<count>[1-9]\d{{0,2}}) ?(?P<unit>{_UNIT})(?![a-z]),? ?"
    r"(?:on |from |starting |的)?(?P<day>.*)"
)
_CLOCK = re.compile(
    r"(?:\bat )?(?<![\d:-])(?P<hour>\d{1,2})(?=:| ?[ap]m| ?点)"
    r"(?::(?P<minute>\d\d)| ?点(?:(?P<half>半)|(?P<fen>\d{1,2})分?)?)? ?(?P<m>[ap]m\b)?"
)
_HOURS = {  # that a part of the day can mean. "晚上12点" may be of either day.
    name: hours
    for names, hours in (
        ("凌晨", range(7)),
        ("morning", range(1, 12)),
        ("早上 早晨 上午", range(1, 13)),
        ("中午", range(11, 15)),
        ("afternoon 下午", range(12, 20)),
        ("evening night 傍晚 晚上", range(17, 24)),
    )
    for name in names.split()
}
_PART_OF_DAY = re.compile(rf"(?:in the |at )?({'|'.join(_HOURS)})")


@dataclass(frozen=True)
class When:
    first: float
    cron: str | None = None  # if it repeats: a cron line or an interval


def when_and_text(argument: str) -> tuple[str, str]:
    """The two parts of "WHEN: TEXT". The second is empty if there is no such colon."""
    when, *text = _SEPARATOR.split(argument, maxsplit=1)
    return " ".join(when.split()), "".join(text).strip()


def read_when(typed: str, now: datetime) -> When | None:
    """In the zone of `now`. None if it is unclear, past, or never comes."""
    if len(typed) > _LONGEST:
        return None
    try:
        when = _meant(usual_spelling(typed), now)
    except (ValueError, OverflowError):
        return None
    return when if now.timestamp() < when.first < now.timestamp() + _FARTHEST else None


def _meant(text: str, now: datetime) -> When:
    if delay := _DELAY.fullmatch(text.replace(" and ", " ")):  # which would read as "an" and "d"
        return When(_after(delay["a"] or delay["b"], now))
    if every := _INTERVAL.fullmatch(text):
        return _every(every["count"], _SECONDS[every["unit"]], now)
    if not (clock := _CLOCK.search(text)):
        return _by_cron(text, now)
    rest = f"{text[: clock.start()]} {text[clock.end() :]}"
    part = _PART_OF_DAY.search(rest)
    at = _time(clock, _HOURS[part[1]] if part else None)
    day = " ".join(_PART_OF_DAY.sub(" ", rest, count=1).split()).strip(", 的").removeprefix("on ")
    if every := _DAYS_APART.fullmatch(day):
        count, unit = int(every["count"]), _SECONDS[every["unit"]]
        if unit < DAY or (unit > DAY and not every["day"]):  # of weeks, the weekday is needed
            raise ValueError(day)
        first = _first_to_come(every["day"], at, now)
        return When(first.timestamp(), days_apart(count * unit, first))
    if days := cron_days(day):
        return _by_cron(f"{at.minute} {at.hour} {days}", now)
    return When(_first_to_come(day, at, now).timestamp())


def _first_to_come(day: str, at: time, now: datetime) -> datetime:
    moments = (datetime.combine(each, at, now.tzinfo) for each in dates_meant(day, now.date()))
    return min(moment for moment in moments if moment.timestamp() > now.timestamp())


def _by_cron(line: str, now: datetime) -> When:
    return When(next_cron_run(line, now) or 0, line)


def _after(lengths: str, now: datetime) -> float:
    """Days keep the time of day when the clocks change. Hours are as long as ever."""
    parts = [(float(COUNTS.get(n, n)), _SECONDS[unit]) for n, unit in re.findall(_LENGTH, lengths)]
    days = timedelta(seconds=sum(count * unit for count, unit in parts if unit >= DAY))
    start = now + days if days else now  # a sum forgets which of a repeated hour it is in
    return start.timestamp() + sum(count * unit for count, unit in parts if unit < DAY)


def _every(count: str | None, unit: int, now: datetime) -> When:
    """Even parts of an hour or a day fall on round times. Other intervals are counted from now."""
    seconds = round(float(count or 1) * unit)
    if not seconds or seconds % 60 or (unit >= DAY and not count):  # "every day" lacks its time
        raise ValueError(seconds)
    if seconds < _HOUR and _HOUR % seconds == 0:
        return _by_cron(f"*/{seconds // 60} * * * *", now)
    if seconds < DAY and DAY % seconds == seconds % _HOUR == 0:
        return _by_cron(f"0 */{seconds // _HOUR} * * *", now)
    rule = interval(seconds, now.timestamp())
    return When(next_run(rule, now) or 0, rule)


def _time(clock: re.Match[str], hours: range | None) -> time:
    hour = hour_of(int(clock["hour"]), clock["m"])
    if not clock["m"] and hours and hour not in hours and 0 < hour < 12:
        hour += 12
    if hours and hour not in hours:
        raise ValueError(hour)
    return time(hour, 30 if clock["half"] else int(clock["minute"] or clock["fen"] or 0))
