"""Cron lines, read as cron reads them."""

import re
from datetime import datetime
from typing import Any

_WEEKDAYS = ("sun", "mon", "tue", "wed", "thu", "fri", "sat")
_NICKNAMES = {"@hourly": "0 * * * *", "@daily": "0 0 * * *", "@weekly": "0 0 * * 0", "@monthly": "0 0 1 * *"}


def cron_trigger(line: str, timezone: str) -> Any:
    """An APScheduler trigger for the line. Raises ValueError.

    APScheduler's own `from_crontab` counts weekdays from Monday, so "0 3 * * 0" would run a day late. It
    also wants day and weekday to match together, where cron is content with either.
    """
    from apscheduler.triggers.combining import OrTrigger
    from apscheduler.triggers.cron import CronTrigger

    line = line.strip().lower()
    minute, hour, day, month, weekday = _NICKNAMES.get(line, line).split()
    shared = {"minute": minute, "hour": hour, "month": month, "timezone": timezone}
    names = ",".join(name for part in weekday.split(",") for name in _weekday_names(part))
    if day.startswith("*") or weekday.startswith("*"):
        return CronTrigger(day=day, day_of_week=names, **shared)
    return OrTrigger([CronTrigger(day=day, **shared), CronTrigger(day_of_week=names, **shared)])


def _weekday_names(part: str) -> list[str]:
    numeric = part.replace("*", "0-6").replace("-sun", "-7")
    for number, name in enumerate(_WEEKDAYS):
        numeric = numeric.replace(name, str(number))
    match = re.fullmatch(r"([0-7])(?:-([0-7])(?:/([1-7]))?)?", numeric)
    days = range(int(match[1]), int(match[2] or match[1]) + 1, int(match[3] or 1)) if match else ()
    if not days:
        raise ValueError(f"{part} names no weekday")
    return [_WEEKDAYS[day % 7] for day in days]


def next_cron_run(line: str, after: datetime) -> float | None:
    """The line's first time after this one, in its zone. None if there is none. Raises ValueError."""
    trigger, zone = cron_trigger(line, str(after.tzinfo)), after.tzinfo
    moment = after.timestamp()
    while found := trigger.get_next_fire_time(None, datetime.fromtimestamp(int(moment) + 1, zone)):
        moment = max(found.timestamp(), moment + 1)
        # When the clocks go back, a time of day comes twice. As in cron, only the first counts.
        is_repeat = datetime.fromtimestamp(moment, zone).fold and not _is_hourly(line)
        if moment == found.timestamp() and not is_repeat:
            return moment
    return None


def _is_hourly(line: str) -> bool:
    return _NICKNAMES.get(line, line).split()[1].startswith("*")
