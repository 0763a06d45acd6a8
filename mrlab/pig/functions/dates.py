"""Pig's functions of datetimes."""

import calendar
import re
from datetime import datetime, timedelta, timezone

from mrlab.errors import QueryError
from mrlab.pig.functions import date_patterns as patterns
from mrlab.relational import types as t
from mrlab.relational.casts import as_text
from mrlab.relational.expressions import Const, Expr
from mrlab.relational.functions import Args, Function, composed, scalar
from mrlab.relational.functions.declaring import checked_text
from mrlab.relational.functions.statements import started_at
from mrlab.relational.functions.zones import zone_named
from mrlab.relational.moments import datetime_at, milliseconds_of, parse_datetime
from mrlab.relational.types import BIGINT, DATETIME, INT, STRING

_DURATION = re.compile(
    r"P(?:(-?\d+)Y)?(?:(-?\d+)M)?(?:(-?\d+)W)?(?:(-?\d+)D)?"
    r"(?:T(?:(-?\d+)H)?(?:(-?\d+)M)?(?:(-?\d+(?:\.\d{1,3})?)S)?)?",
    re.ASCII | re.IGNORECASE,
)


def _from_text(text: str, pattern: str | None = None, zone: str = "UTC") -> datetime:
    """Read a datetime. As in Pig, a text that does not fit fails the job."""
    moment: datetime | None
    try:
        if pattern is None:
            moment = parse_datetime(text)
        else:
            moment = patterns.parse_datetime(text, pattern, zone_named(zone))
    except (ValueError, OverflowError):
        moment = None
    if moment is None:
        form = "ISO 8601, such as 2021-03-04T10:11:12Z" if pattern is None else repr(pattern)
        raise QueryError(
            f"ToDate cannot read {text!r} as {form}. Give a pattern that fits, or first FILTER "
            "out such rows. This one may be the file's header."
        )
    return moment.replace(tzinfo=timezone(moment.utcoffset() or timedelta()))


def _to_date(name: str, args: Args) -> Expr:
    if len(args) == 1 and args[0].type in t.BITS:
        return scalar(datetime_at, DATETIME, BIGINT)(name, args)
    pattern, zone = checked_text(patterns.parts_to_read), checked_text(zone_named)
    return scalar(_from_text, DATETIME, STRING, pattern, zone, optional=2)(name, args)


def _to_string(moment: datetime, pattern: str | None = None) -> str:
    return as_text(moment) if pattern is None else patterns.format_datetime(moment, pattern)


def _months_later(moment: datetime, months: int) -> datetime:
    year, month = divmod(12 * moment.year + moment.month - 1 + months, 12)
    day = min(moment.day, calendar.monthrange(year, month + 1)[1])
    return moment.replace(year=year, month=month + 1, day=day)


def _duration(text: str) -> list[float]:
    if not (found := _DURATION.fullmatch(text)):
        raise QueryError(
            f"{text!r} is not a duration. Write one such as 'P1D' for a day, or 'PT2H30M' for two "
            "and a half hours."
        )
    return [float(amount or 0) for amount in found.groups()]


def _moved(direction: int) -> Function:
    def moved(moment: datetime, duration: str) -> datetime:
        years, months, weeks, days, hours, minutes, seconds = _duration(duration)
        for step in 12 * years, months:
            moment = _months_later(moment, direction * int(step))
        rest = timedelta(days, seconds, minutes=minutes, hours=hours, weeks=weeks)
        return moment + direction * rest

    return scalar(moved, DATETIME, DATETIME, checked_text(_duration))


def _units(last: datetime, first: datetime, unit: timedelta) -> int:
    """Count the whole units from one datetime to another, rounding towards zero."""
    return (last - first) // unit if last >= first else -((first - last) // unit)


def _between(unit: timedelta) -> Function:
    return scalar(lambda last, first: _units(last, first, unit), BIGINT, DATETIME, DATETIME)


def _months(last: datetime, first: datetime) -> int:
    if last < first:
        return -_months(first, last)
    last = last.astimezone(first.tzinfo)
    months = 12 * (last.year - first.year) + last.month - first.month
    return months - 1 if _months_later(first, months) > last else months


_PATTERN = checked_text(patterns.parts_to_write)
FUNCTIONS: dict[str, Function] = {
    "ToDate": _to_date,
    "ToString": scalar(_to_string, STRING, DATETIME, _PATTERN, optional=1),
    "ToUnixTime": scalar(lambda at: int(milliseconds_of(at) / 1000), BIGINT, DATETIME),
    "ToMilliSeconds": scalar(milliseconds_of, BIGINT, DATETIME),
    "CurrentTime": composed(0, lambda: Const(DATETIME, "CurrentTime()", started_at())),
    "GetYear": scalar(lambda at: at.year, INT, DATETIME),
    "GetMonth": scalar(lambda at: at.month, INT, DATETIME),
    "GetDay": scalar(lambda at: at.day, INT, DATETIME),
    "GetHour": scalar(lambda at: at.hour, INT, DATETIME),
    "GetMinute": scalar(lambda at: at.minute, INT, DATETIME),
    "GetSecond": scalar(lambda at: at.second, INT, DATETIME),
    "GetMilliSecond": scalar(lambda at: at.microsecond // 1000, INT, DATETIME),
    "GetWeek": scalar(lambda at: at.isocalendar().week, INT, DATETIME),
    "GetWeekYear": scalar(lambda at: at.isocalendar().year, INT, DATETIME),
    "AddDuration": _moved(1),
    "SubtractDuration": _moved(-1),
    "YearsBetween": scalar(lambda a, b: int(_months(a, b) / 12), BIGINT, DATETIME, DATETIME),
    "MonthsBetween": scalar(_months, BIGINT, DATETIME, DATETIME),
    "WeeksBetween": _between(timedelta(weeks=1)),
    "DaysBetween": _between(timedelta(days=1)),
    "HoursBetween": _between(timedelta(hours=1)),
    "MinutesBetween": _between(timedelta(minutes=1)),
    "SecondsBetween": _between(timedelta(seconds=1)),
    "MilliSecondsBetween": _between(timedelta(milliseconds=1)),
}
