"""Reading the WHEN of a schedule: "in 20 minutes", "tomorrow 9:00", "每个工作日 9点", or a cron line."""

import re
from dataclasses import dataclass
from datetime import datetime, time, timedelta

from bot.elsewhere.when import COUNTS, SECONDS
from bot.schedules.cron import next_run
from bot.schedules.days import cron_days, dates_meant
from bot.schedules.spelling import usual_spelling

_LONGEST = 100  # characters
_DAY = 86_400
# Any colon but those of 9:00 and 9:00:00.
_SEPARATOR = re.compile(r"(?<!\d)[:：]|(?<=[:：]\d\d)[:：](?!00 ?[:：])|[:：](?!\d\d(?!\d))")
_SECONDS = SECONDS | dict.fromkeys(("s", "sec", "secs", "second", "seconds", "秒", "秒钟"), 1)
_UNIT = "|".join(sorted(_SECONDS, key=len, reverse=True))
_LENGTH = rf"(\d{{1,6}}(?:\.\d+)?|an?|半) ?({_UNIT})"
_LENGTHS = rf"(?:{_LENGTH},? ?){{1,4}}"
_DELAY = re.compile(rf"(?:in|after) (?P<a>{_LENGTHS})|(?P<b>{_LENGTHS})(?:[之以]?后|from now|later)")
_INTERVAL = re.compile(rf"(?:every |每隔? ?)(\d{{1,2}})? ?({_UNIT})")
_CLOCK = re.compile(
    r"(?:\bat )?(?<![\d:-])(?P<hour>\d{1,2})(?=:| ?[ap]m| ?点)"
    r"(?::(?P<minute>\d\d)| ?点(?:(?P<half>半)|(?P<fen>\d{1,2})分?)?)? ?(?P<m>[ap]m\b)?"
)
_HOURS = {  # that a part of the day can mean. "晚上12点" may be of either day.
    name: hours
    for names, hours in (
        ("凌晨", range(7)),
        ("morning 早上 早晨 上午", range(1, 13)),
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
    cron: str | None = None  # if it repeats


def when_and_text(argument: str) -> tuple[str, str]:
    """The two parts of "WHEN: TEXT". The second is empty if there is no such colon."""
    when, *text = _SEPARATOR.split(argument, maxsplit=1)
    return " ".join(when.split()), "".join(text).strip()


def read_when(typed: str, now: datetime) -> When | None:
    """In the zone of `now`. None if it is unclear, past, or never comes."""
    if len(typed) > _LONGEST:
        return None
    try:
        meant = _meant(usual_spelling(typed), now)
        if isinstance(meant, str):
            return When(first, meant) if (first := next_run(meant, now)) else None
    except (ValueError, OverflowError):
        return None
    return When(meant) if now.timestamp() < meant < now.timestamp() + 10 * 366 * _DAY else None


def _meant(text: str, now: datetime) -> float | str:
    """A moment, or a cron line."""
    if delay := _DELAY.fullmatch(text.replace(" and ", " ")):  # which would read as "an" and "d"
        return _after(delay["a"] or delay["b"], now)
    if interval := _INTERVAL.fullmatch(text):
        return _every(int(interval[1] or 1), _SECONDS[interval[2]])
    if not (clock := _CLOCK.search(text)):
        return text
    rest = f"{text[: clock.start()]} {text[clock.end() :]}"
    part = _PART_OF_DAY.search(rest)
    at = _time(clock, _HOURS[part[1]] if part else None)
    day = " ".join(_PART_OF_DAY.sub(" ", rest, count=1).split()).strip(", 的").removeprefix("on ")
    if days := cron_days(day):
        return f"{at.minute} {at.hour} {days}"
    moments = (datetime.combine(each, at, now.tzinfo).timestamp() for each in dates_meant(day, now.date()))
    return next((moment for moment in moments if moment > now.timestamp()), 0.0)


def _after(lengths: str, now: datetime) -> float:
    """Days keep the time of day when the clocks change. Hours are as long as ever."""
    parts = [(float(COUNTS.get(n, n)), _SECONDS[unit]) for n, unit in re.findall(_LENGTH, lengths)]
    days = timedelta(seconds=sum(count * unit for count, unit in parts if unit >= _DAY))
    start = now + days if days else now  # a sum forgets which of a repeated hour it is in
    return start.timestamp() + sum(count * unit for count, unit in parts if unit < _DAY)


def _every(count: int, unit: int) -> str:
    """Cron starts again with each hour and day, so only their even parts are true intervals."""
    if count and unit == 60 and 60 % count == 0:
        return f"*/{count} * * * *" if count < 60 else "0 * * * *"
    if 0 < count < 24 and unit == 3_600 and 24 % count == 0:
        return f"0 */{count} * * *"
    raise ValueError(count)


def _time(clock: re.Match[str], hours: range | None) -> time:
    hour = int(clock["hour"])
    if clock["m"]:
        if not 1 <= hour <= 12:
            raise ValueError(hour)
        hour = hour % 12 + 12 * (clock["m"] == "pm")
    elif hours and hour not in hours and 0 < hour < 12:
        hour += 12
    if hours and hour not in hours:
        raise ValueError(hour)
    return time(hour, 30 if clock["half"] else int(clock["minute"] or clock["fen"] or 0))
