"""Writing and reading moments with the patterns of Java's SimpleDateFormat, as Hive does."""

from datetime import date
from functools import lru_cache

from mrlab.errors import QueryError
from mrlab.hive.functions.calendars import DAY, clock_at, midnight, time_of_day, weekday_at
from mrlab.relational.functions.date_patterns import Part, name_at, parts_of, piece_at, written
from mrlab.relational.functions.zones import NAMED_OFFSETS

STANDARD = "yyyy-MM-dd HH:mm:ss"

_UTC = {"z": "UTC", "Z": "+0000", "X": "Z"}
_SAME = {"k": "H", "h": "K", "u": "E", "Z": "z", "X": "z"}  # letters that set the same field
_NAMED_ZONE = r"GMT([+-])(\d\d?):(\d\d)|([+-])(\d\d)(\d\d)|[A-Za-z]{3,4}"
_ISO_ZONES = {1: r"Z|([+-])(\d\d)()", 2: r"Z|([+-])(\d\d)(\d\d)", 3: r"Z|([+-])(\d\d):(\d\d)"}


@lru_cache(maxsize=256)
def parts_to_write(pattern: str) -> list[Part]:
    return parts_of(pattern, "GyYMLwWDdFEuaHkKhmsSzZX")


@lru_cache(maxsize=256)
def parts_to_read(pattern: str) -> list[Part]:
    return parts_of(pattern, "yYMwDdEuaHkKhmsSzZX")


def format_moment(moment: int, pattern: str = STANDARD) -> str:
    """Write a moment.

    >>> format_moment(0, "EEE, d MMMM ''yy")
    "Thu, 1 January '70"
    """
    clock = clock_at(moment)
    # A week begins on Sunday, and belongs to the year in which it ends.
    saturday = clock_at(moment + (6 - clock.weekday % 7) * DAY)
    own = {
        "L": clock.month,
        "Y": saturday.year,
        "w": (saturday.day_of_year + 6) // 7,
        "W": (clock.day + 12 - clock.weekday % 7) // 7,
        "F": (clock.day + 6) // 7,
    }
    return "".join(_UTC.get(p.letter) or written(p, clock, own) for p in parts_to_write(pattern))


def parse_moment(text: str, pattern: str = STANDARD) -> int:
    """Read a moment from the start of a text. Java is lenient: a field may be too large.

    >>> parse_moment("1970-01-01 24:00:00 and more") == DAY
    True
    """
    fields = _fields(text, parts_to_read(pattern))
    hour = fields.get("H", fields.get("K", 0) + (12 if fields.get("a") == 2 else 0))
    time = time_of_day(hour, fields.get("m", 0), fields.get("s", 0)) + fields.get("S", 0)
    return _day(fields) + time - 60_000 * fields.get("z", 0)


def _fields(text: str, parts: list[Part]) -> dict[str, int]:
    fields: dict[str, int] = {}
    at = 0
    for part, following in zip(parts, [*parts[1:], Part("")], strict=False):
        if not part.letter:
            if not text.startswith(part.text, at):
                raise ValueError
            at += len(part.text)
            continue
        # Only where two numbers touch does the count of letters say where the first one ends.
        end = at + len(part.text) if part.is_number and following.is_number else len(text)
        if end > len(text):
            raise ValueError
        value, at = _field(text[:end], piece_at(text, at, r"[ \t]*").end(), part)
        fields[_SAME.get(part.letter, part.letter)] = value
    return fields


def _field(text: str, at: int, part: Part) -> tuple[int, int]:
    if part.letter in _UTC:
        return _offset(text, at, part)
    if not part.is_number:
        return name_at(text, at, part.letter)
    found = piece_at(text, at, r"-?\d{1,18}")
    number = int(found[0])
    if part.text in ("y", "yy", "Y", "YY") and len(found[0]) == 2 and number >= 0:
        earliest = date.today().year - 80
        number = earliest + (number - earliest) % 100
    if (part.letter, number) in (("h", 12), ("k", 24)):
        number = 0
    return number, found.end()


def _offset(text: str, at: int, part: Part) -> tuple[int, int]:
    """Read a time zone. Give its offset in minutes, and its end."""
    form = _ISO_ZONES[min(len(part.text), 3)] if part.letter == "X" else _NAMED_ZONE
    found = piece_at(text, at, form)
    if found.lastindex:
        sign, hours, minutes = found.groups()[found.lastindex - 3 : found.lastindex]
        return int(f"{sign}1") * (60 * int(hours) + int(minutes or 0)), found.end()
    if found[0] == "Z":
        return 0, found.end()
    if found[0].upper() not in NAMED_OFFSETS:
        known = ", ".join(NAMED_OFFSETS)
        raise QueryError(
            f"mrlab cannot read the time zone {found[0]} in {text!r}. The zones that it knows are "
            f"{known}."
        )
    return 60 * NAMED_OFFSETS[found[0].upper()], found.end()


def _day(fields: dict[str, int]) -> int:
    """Choose among the ways in which fields can name a day, as Java does."""
    year = fields.get("Y", fields.get("y", 1970))
    days = [letter for letter in fields if letter in "dD"]
    if "Y" in fields or ("w" in fields and not days):
        new_year = midnight(year, 1, 1)
        sunday = new_year - weekday_at(new_year) % 7 * DAY
        return sunday + (7 * (fields.get("w", 1) - 1) + fields.get("E", 7) % 7) * DAY
    if days[-1:] == ["D"]:
        return midnight(year, 1, fields["D"])
    day = midnight(year, fields.get("M", 1), fields.get("d", 1))
    if "E" in fields and not days:
        return day + (fields["E"] - weekday_at(day)) % 7 * DAY
    return day
