"""The day or month that a question asks about."""

import re
from calendar import monthrange
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta, tzinfo

from bot.recall.vocabulary import MONTHS

_MONTH = rf"(?P<month>{'|'.join(MONTHS)})\b\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?\b"
_YEAR = r"(?:,? (?P<year>\d{4})\b)"
_FORMS = [
    re.compile(form)
    for form in (
        r"\b(?P<year>\d{4})[-/](?P<month>\d\d?)[-/](?P<day>\d\d?)\b",
        r"(?:(?P<year>\d{4}) ?年 ?)?(?P<month>\d\d?) ?月(?: ?(?P<day>\d\d?) ?[日号])?",
        rf"\b{_DAY} (?:of )?{_MONTH}{_YEAR}?",
        rf"\b{_MONTH} {_DAY}{_YEAR}?",
        rf"\b{_MONTH}{_YEAR}",
        rf"\b(?:in|of|during|last|early|mid|late)[ -]{_MONTH}",  # alone, "may" and "march" are verbs
    )
]
_YESTERDAY = re.compile(r"\byesterday\b|昨天")
_LEAP_YEAR = 2000
# People announce things the day before, and tell of them in the week after.
_BEFORE, _AFTER = timedelta(days=1), timedelta(days=7)


@dataclass(frozen=True)
class Period:
    month: int
    day: int | None = None
    year: int | None = None

    def days_around(self, zone: tzinfo = UTC) -> list[date]:
        """The days to search. They are UTC's, since the index must outlast a change of `timezone`."""
        first, last = self._ends(self.year or _LEAP_YEAR)
        first = datetime.combine(first - _BEFORE, time.min, zone).astimezone(UTC).date()
        last = datetime.combine(last + _AFTER, time.max, zone).astimezone(UTC).date()
        return [first + timedelta(days=count) for count in range((last - first).days + 1)]

    def closeness(self, said: date) -> float:
        """How near a day is to this period: from 1, on the very day, to 0."""
        years = [self.year] if self.year else [said.year - 1, said.year, said.year + 1]
        near = any(first - _BEFORE <= said <= last + _AFTER for first, last in map(self._ends, years))
        same_month = said.month == self.month and said.year in years
        return 0.3 * near + 0.45 * same_month + 0.25 * (same_month and said.day == self.day)

    def _ends(self, year: int) -> tuple[date, date]:
        days = monthrange(year, self.month)[1]
        first, last = (min(self.day, days),) * 2 if self.day else (1, days)
        return date(year, self.month, first), date(year, self.month, last)


def period_in(folded: str, today: date) -> tuple[Period | None, str]:
    """The period, and the words that name it."""
    for form in _FORMS:
        if match := form.search(folded):
            fields = {
                name: MONTHS.get(value) or int(value) for name, value in match.groupdict().items() if value
            }
            if (
                1 <= fields["month"] <= 12
                and 1 <= fields.get("day", 1) <= 31
                and 1970 <= fields.get("year", 2000) < 3000
            ):
                return Period(**fields), match[0]
    if match := _YESTERDAY.search(folded):
        day = today - timedelta(days=1)
        return Period(day.month, day.day, day.year), match[0]
    return None, ""
