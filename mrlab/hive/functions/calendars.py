"""Java's calendar, by which Hive's functions count. A moment is milliseconds since 1970, in UTC.

It differs from Python's in three ways. A field may overflow, so that 30 February is in March.
Years go on after 9999. And the days before 15 October 1582 follow the Julian calendar.
"""

import re
from functools import lru_cache

from mrlab.errors import QueryError
from mrlab.relational.functions.date_patterns import Clock

DAY = 86_400_000

_FIRST_GREGORIAN_DAY = -141_427
_NUMBER = r"[ \t]*(-?[0-9]{1,9})"
_DATE = re.compile(f"{_NUMBER}-{_NUMBER}-{_NUMBER}")
_TIME = re.compile(f"(?:{_DATE.pattern} )?{_NUMBER}:{_NUMBER}:{_NUMBER}")
_TIMESTAMP = re.compile(r"\s*\d{4}-\d\d?-\d\d? (\d+):(\d+):(\d+)(?:\.(\d{1,9}))?\s*", re.ASCII)


def midnight(year: int, month: int, day: int) -> int:
    """Give the moment at which a day begins.

    >>> midnight(1970, 1, 2) == DAY, midnight(2021, 2, 30) == midnight(2021, 3, 2)
    (True, True)
    """
    years, months = divmod(12 * year + month - 3, 12)  # from March, so that a leap day comes last
    julian = 365 * years + years // 4 + (153 * months + 2) // 5 + day - 719_471
    gregorian = julian - years // 100 + years // 400 + 2
    return DAY * (gregorian if gregorian >= _FIRST_GREGORIAN_DAY else julian)


def clock_at(moment: int) -> Clock:
    seconds, millisecond = divmod(moment % DAY, 1000)
    year, month, day, day_of_year = _date_of(moment - moment % DAY)
    time = seconds // 3600, seconds // 60 % 60, seconds % 60, millisecond
    return Clock(year, month, day, *time, weekday_at(moment), day_of_year)


@lru_cache(maxsize=4096)
def _date_of(start: int) -> tuple[int, int, int, int]:
    year = 1970 + int(start / DAY / 365.25)
    while midnight(year + 1, 1, 1) <= start:
        year += 1
    while midnight(year, 1, 1) > start:
        year -= 1
    month = next(month for month in range(12, 0, -1) if midnight(year, month, 1) <= start)
    day = next(day for day in range(31, 0, -1) if midnight(year, month, day) == start)
    day_of_year = (start - midnight(year, 1, 1)) // DAY + 1
    return year if year > 0 else 1 - year, month, day, day_of_year  # the year before 1 is 1 BC


def weekday_at(moment: int) -> int:
    """Give the day of the week, where Monday is 1."""
    return (moment // DAY + 3) % 7 + 1


def time_of_day(hour: int, minute: int, second: int) -> int:
    return 1000 * (3600 * hour + 60 * minute + second)


def day_in(text: str) -> int:
    """Read the yyyy-MM-dd with which a text begins, whatever follows it."""
    if not (found := _DATE.match(text)):
        raise ValueError
    return midnight(*map(int, found.groups()))


def time_in(text: str) -> int:
    """Read the HH:mm:ss with which a text begins, or which follows its date and a space."""
    if not (found := _TIME.match(text)):
        raise ValueError
    return time_of_day(*map(int, found.groups()[3:]))


def moment_in(text: str) -> int:
    """Read a whole timestamp, or else only the date with which a text begins."""
    if not (found := _TIMESTAMP.fullmatch(text)):
        return day_in(text)
    millisecond = int((found[4] or "").ljust(3, "0")[:3])
    return day_in(text) + time_of_day(*map(int, found.groups()[:3])) + millisecond


def date_text(moment: int) -> str:
    clock = clock_at(moment)
    if clock.year > 9999:  # Hive would drop the first digit
        raise QueryError(
            f"This gives a date in the year {clock.year}, but the last possible year is 9999."
        )
    return f"{clock.year:04}-{clock.month:02}-{clock.day:02}"
