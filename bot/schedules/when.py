"""Reading the WHEN of a schedule: "in 20 minutes", "tomorrow 9:00", "每个工作日 9点", or a cron line."""

import re
import unicodedata
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta

from bot.elsewhere.when import COUNTS, SECONDS, weekday_of
from bot.schedules.cron import next_run

_LONGEST = 100  # characters
_SEPARATOR = re.compile(r"(?<!\d)[:：]|(?<=[:：]\d\d)[:：]|[:：](?!\d\d(?!\d))")  # any colon but that of 9:00
_SECONDS = SECONDS | dict.fromkeys(("s", "sec", "secs", "second", "seconds", "秒", "秒钟"), 1)
_UNIT = "|".join(sorted(_SECONDS, key=len, reverse=True))
_LENGTH = rf"(\d{{1,6}}(?:\.\d+)?|{'|'.join(filter(None, COUNTS))}) ?({_UNIT})"
_LENGTHS = rf"((?:{_LENGTH},? ?){{1,4}})"
_DELAY = re.compile(rf"in {_LENGTHS}|{_LENGTHS}[之以]?后")
_INTERVAL = re.compile(rf"(?:every |每隔? ?)(\d{{1,2}})? ?({_UNIT})")
_CLOCK = re.compile(
    r"(?P<day>.*?)[ ,]*(?:at )?(?P<part>早上|上午|中午|下午|晚上)? ?(?<![\d:-])(?P<hour>\d{1,2})"
    r"(?=:| ?[ap]m| ?点)(?::(?P<minute>\d\d)| ?点(?:(?P<half>半)|(?P<fen>\d{1,2})分?)?)? ?(?P<m>[ap]m)?"
)
_CHINESE_NUMBER = re.compile(r"(?<![周期拜])(?:(二?)(十))?([一二两三四五六七八九]?)(?=点|分)")
_EVERY = re.compile(r"(?:every |each |每个?)(.+)|(daily|weekdays|weekends|工作日)")
_DAYS_AHEAD = {"today": 0, "tomorrow": 1, "今天": 0, "明天": 1, "后天": 2}
_CRON_DAYS = {"*": "day daily 天 日", "1-5": "weekday workday 工作日", "0,6": "weekend 周末"}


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
    text = " ".join(unicodedata.normalize("NFKC", typed).casefold().split()).strip("\"'`“” ")
    try:
        meant = _meant(_CHINESE_NUMBER.sub(_in_digits, text), now)
        if isinstance(meant, str):
            return When(first, meant) if (first := next_run(meant, now)) else None
    except (ValueError, OverflowError):
        return None
    return When(meant) if now.timestamp() < meant < now.timestamp() + 10 * 366 * 86_400 else None


def _meant(text: str, now: datetime) -> float | str:
    """A moment, or a cron line."""
    if delay := _DELAY.fullmatch(text.replace(" and ", " ")):  # which would read as "an" and "d"
        lengths = re.findall(_LENGTH, delay[0])
        return now.timestamp() + sum(float(COUNTS.get(n, n)) * _SECONDS[unit] for n, unit in lengths)
    if interval := _INTERVAL.fullmatch(text):
        return _every(int(interval[1] or 1), _SECONDS[interval[2]])
    if not (clock := _CLOCK.fullmatch(text)):
        return text
    at, day = _time(clock), clock["day"].removeprefix("on ")
    if every := _EVERY.fullmatch(day):
        names = re.split(r" ?(?:, and |,| and |、|和) ?", (every[1] or every[2]).strip())
        return f"{at.minute} {at.hour} * * {','.join(map(_cron_day, names))}"
    today = now.date()
    if day in _DAYS_AHEAD:
        days = [today + timedelta(_DAYS_AHEAD[day])]
    elif not day or weekday_of(day) is not None:
        week = (today + timedelta(ahead) for ahead in range(8))
        days = [each for each in week if not day or each.weekday() == weekday_of(day)]
    else:
        days = [date.fromisoformat(day)]
    moments = (datetime.combine(each, at, now.tzinfo).timestamp() for each in days)
    return next((moment for moment in moments if moment > now.timestamp()), 0.0)


def _every(count: int, unit: int) -> str:
    """Cron starts again with each hour and day, so only their even parts are true intervals."""
    if count and unit == 60 and 60 % count == 0:
        return f"*/{count} * * * *" if count < 60 else "0 * * * *"
    if count and unit == 3_600 and 12 % count == 0:
        return f"0 */{count} * * *"
    raise ValueError(count)


def _cron_day(name: str) -> str:
    for days, names in _CRON_DAYS.items():
        if name.removesuffix("s") in names.split():
            return days
    if (weekday := weekday_of(name.removesuffix("s"))) is None:
        raise ValueError(name)
    return str(weekday + 1)


def _time(clock: re.Match[str]) -> time:
    hour, part = int(clock["hour"]), clock["part"]
    if (clock["m"] and not 1 <= hour <= 12) or (part == "晚上" and not 5 <= hour % 12 <= 11):
        raise ValueError(hour)  # "晚上12点" may be of either day
    if clock["m"]:
        hour = hour % 12 + 12 * (clock["m"] == "pm")
    elif (part in ("下午", "晚上") and hour < 12) or (part == "中午" and hour < 3):
        hour += 12
    return time(hour, 30 if clock["half"] else int(clock["minute"] or clock["fen"] or 0))


def _in_digits(number: re.Match[str]) -> str:
    twice, ten, units = number.groups()
    return str((20 if twice else 10 if ten else 0) + (COUNTS[units] if units else 0)) if number[0] else ""
