"""The values that a cell may have as a number or a date. `columns.py` chooses among them."""

import re
from contextlib import suppress
from datetime import date, datetime, time
from decimal import Decimal
from functools import lru_cache
from typing import Any

Readings = dict[str, Any]  # a cell's value under each decimal mark, or order of day and month

_MISSING = frozenset(["", "na", "n/a", "#n/a", "nan", "-nan", "null", "none", "\\n", "-", "?"])
_LIKE_NUMBER = re.compile(r"[-+−]?[$€£]?[\d.,]([-+\d.,:/'\sTeE]*\d)?\.?\s?[%€Z]?")
_NUMBER = (  # with the decimal mark for {0}, and the other one for {1}
    r"[-+]?((?=\{0}?\d)\d*(\{0}\d*)?(e[-+]?0*\d{{1,3}})?|(?a:inf|infinity)"
    r"|[1-9]\d{{0,2}}(?P<gap>[{1}'’ ])\d{{3}}((?P=gap)\d{{3}})*(\{0}\d*)?)"
)
_BY_DECIMAL_MARK = {a: re.compile(_NUMBER.format(a, b), re.I) for a, b in (".,", ",.")}
_TIME = re.compile(
    r"(?:T|,? )(\d\d?)(:\d\d(?::\d\d(?:[.,]\d+)?)?) ?([AP]M)? ?(Z|UTC|GMT|[-+]\d\d(?::?\d\d)?)?$",
    re.IGNORECASE,
)
_NAMED_MONTHS = ("%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y")


def is_missing(cell: str) -> bool:
    return cell.lower() in _MISSING


def is_like_number(cell: str) -> bool:
    """Tell whether a cell looks more like data than like a name: an amount, a date or a time."""
    return _LIKE_NUMBER.fullmatch(cell.strip()) is not None and cell.strip(".,") != ""


def readings(kind: type, cell: str, given: str | None = None) -> Readings:
    """Give what a cell means under each convention that allows it.

    >>> readings(float, "1,234"), readings(float, "12,5")
    ({'.': Decimal('1234'), ',': Decimal('1.234')}, {',': Decimal('12.5')})
    """
    cell = " ".join(cell.replace("−", "-").split())
    if kind is date and not (given and as_spelt(cell, given)):
        cell = re.sub(r"(?<=:\d\d) [A-Z]{2,3}T$", "", cell)  # a zone such as CET goes with the time
    if issubclass(kind, date):
        return _moments(cell, given)
    return {
        mark: Decimal(re.sub(rf"[^-+\w{mark}]", "", cell).replace(",", "."))
        for mark in given or ".,"
        if _BY_DECIMAL_MARK[mark].fullmatch(cell)
    }


def _moments(cell: str, spelling: str | None) -> Readings:
    if spelling and (moment := as_spelt(cell, spelling)):
        first = re.match(r"\W*%([dm])\W*%[dm]", spelling)
        return {order: moment for order in ("day", "month") if not first or order[0] == first[1]}
    text, clock = _day_and_time(cell)
    return {order: datetime.combine(day, clock) for order, day in _days(text).items()}


def as_spelt(cell: str, spelling: str) -> datetime | None:
    """Read a date by a spelling of `strptime`. Either of the two may lack the time of day."""
    text, clock = _day_and_time(cell)
    day = _parsed(text, re.sub("(T|,? +)%[HI].*", "", spelling))
    return _parsed(cell, spelling) or (day and datetime.combine(day, clock))


def _day_and_time(cell: str) -> tuple[str, time]:
    """Cut off a time of day. One that is not valid stays, and so the cell is no date."""
    with suppress(ValueError):
        if found := _TIME.search(cell):
            hour, rest, half, zone = found.groups("")
            if half:
                hour = str(datetime.strptime(hour, "%I").hour + (12 if half[0] in "pP" else 0))
            clock = hour.zfill(2) + rest + ("Z" if zone.isalpha() else zone)
            return cell[: found.start()], time.fromisoformat(clock)
    return cell, time()


@lru_cache(maxsize=2**15)
def _days(text: str) -> dict[str, date]:
    words = " ".join(re.split(r"[-/.,\s]+", text))
    gap = "" if text.isdecimal() else " "
    spellings = [f"%Y{gap}%m{gap}%d"]
    if re.search("[A-Za-z]", text):
        spellings += _NAMED_MONTHS
    for plain in spellings:
        if day := _parsed(words, plain):
            return {"day": day, "month": day}
    days = {"day": _parsed(words, f"%d{gap}%m{gap}%Y")}
    if "." not in text:  # nobody writes the month first with dots
        days["month"] = _parsed(words, f"%m{gap}%d{gap}%Y")
    return {order: day for order, day in days.items() if day}


@lru_cache(maxsize=2**15)
def _parsed(cell: str, spelling: str) -> datetime | None:
    if cell.isdigit() and "%Y" in spelling and "%d" in spelling:
        cell = cell.zfill(8)  # a spreadsheet drops the zero of 01022024
    with suppress(ValueError):
        moment = datetime.strptime(cell, spelling)
        if not cell.isdigit() or 1700 < moment.year < 2200:  # 20121012 is not in the year 1012
            return moment
    return None
