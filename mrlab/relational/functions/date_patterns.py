"""What the date patterns of both languages share, such as yyyy-MM-dd and the names of months.

Hive's patterns are those of Java's SimpleDateFormat, and Pig's are those of Joda-Time.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from mrlab.errors import QueryError

# Python's own names would follow the computer's language.
MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)
WEEKDAYS = "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"

_PART = re.compile(r"(?P<letter>[a-zA-Z])(?P=letter)*|''|'(?P<quoted>(?:[^']|'')*)'|.", re.DOTALL)


class Clock(NamedTuple):
    """A clock is what a calendar and a watch show at one moment."""

    year: int
    month: int
    day: int
    hour: int
    minute: int
    second: int
    millisecond: int
    weekday: int  # Monday is 1
    day_of_year: int


class Part(NamedTuple):
    text: str
    letter: str = ""  # of a field. Text that stands for itself has none

    @property
    def is_number(self) -> bool:
        is_name = self.letter in ("M", "L") and len(self.text) >= 3
        return self.letter not in ("", "G", "E", "a", "z", "Z", "X") and not is_name


def parts_of(pattern: str, letters: str) -> list[Part]:
    """Cut a pattern into fields and plain text.

    >>> parts_of("dd'T'", "d")
    [Part(text='dd', letter='d'), Part(text='T', letter='')]
    """
    parts = []
    for found in _PART.finditer(pattern):
        if found[0] == "'":
            raise QueryError(f"The date pattern {pattern!r} has a quote that is never closed.")
        if found["letter"] and found["letter"] not in letters:
            raise QueryError(
                f"The date pattern {pattern!r} cannot have the letter {found['letter']} here. The "
                f"supported letters are {' '.join(letters)}. Put plain text in single quotes."
            )
        text = found[0] if found["quoted"] is None else found["quoted"]
        parts.append(Part(text.replace("''", "'"), found["letter"] or ""))
    return parts


def written(part: Part, clock: Clock, own_numbers: dict[str, int]) -> str:
    """Write one part. `own_numbers` has the values of the letters that only one language has."""
    letter, width = part.letter, len(part.text)
    if not letter:
        return part.text
    if letter == "a":
        return "AM" if clock.hour < 12 else "PM"
    if letter == "G":
        return "AD"
    if not part.is_number:
        name = WEEKDAYS[clock.weekday - 1] if letter == "E" else MONTHS[clock.month - 1]
        return name if width >= 4 else name[:3]
    number = own_numbers[letter] if letter in own_numbers else _number(letter, clock)
    return str(number % 100 if part.text in ("yy", "YY", "xx") else number).zfill(width)


def _number(letter: str, clock: Clock) -> int:
    hours = {"k": clock.hour or 24, "K": clock.hour % 12, "h": clock.hour % 12 or 12}
    return hours[letter] if letter in hours else clock["yMdHmsSuD".index(letter)]


def name_at(text: str, at: int, letter: str) -> tuple[int, int]:
    """Read the name of a month, a weekday or a half of the day. Give its number, and its end.

    >>> name_at("4 MAR", 2, "M")
    (3, 5)
    """
    names: Sequence[str] = {"E": WEEKDAYS, "a": ("AM", "PM")}.get(letter, MONTHS)
    for number, name in enumerate(names, 1):
        for form in name, name[:3]:
            if text[at : at + len(form)].lower() == form.lower():
                return number, at + len(form)
    raise ValueError


def piece_at(text: str, at: int, form: str) -> re.Match[str]:
    if not (found := re.compile(form, re.ASCII).match(text, at)):
        raise ValueError
    return found
