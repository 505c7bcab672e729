"""How a schedule repeats: by a cron line or, where cron cannot say it, at an interval."""

from datetime import UTC, datetime, timedelta

from bot.schedules.cron import next_cron_run

_INTERVAL = "@every"
DAY = 86_400


def interval(seconds: int, start: float) -> str:
    """The stored form of an interval. Runs are counted from `start`, so that a late one moves no other."""
    return f"{_INTERVAL} {seconds} {int(start)}"


def days_apart(seconds: int, first: datetime) -> str:
    """An interval of whole days, at the time of day of `first`."""
    # If the clocks skip that time on the first day, counting from there would shift every run by an hour.
    while datetime.fromtimestamp(first.timestamp(), first.tzinfo).time() != first.time():
        first -= timedelta(seconds=seconds)
    return interval(seconds, first.timestamp())


def next_run(rule: str, after: datetime) -> float | None:
    """The first run after this time, in its zone, by a cron line or an interval. None if there is none."""
    if not rule.startswith(_INTERVAL):
        return next_cron_run(rule, after)
    seconds, start = map(int, rule.split()[1:])
    zone = UTC if seconds % DAY else after.tzinfo  # whole days keep the time of day when the clocks change
    run = datetime.fromtimestamp(start, zone)
    run += timedelta(seconds=seconds * max(0, (after.timestamp() - start) // seconds - 1))
    while run.timestamp() <= after.timestamp():
        run += timedelta(seconds=seconds)
    return run.timestamp()
