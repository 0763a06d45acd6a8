"""From one type to another. A value that does not fit gives None."""

import math
import re
import struct
from collections.abc import Callable
from datetime import datetime
from functools import partial
from typing import Any

from mrlab.relational import types as t
from mrlab.relational.types import Type
from mrlab.writables import printed
from mrlab.writables.types import utf8

Convert = Callable[[Any], Any]

# Python's own int() and float() would also take 1_000, and the digits of other scripts.
_WHOLE = re.compile(r"([+-]?[0-9]{1,30})(\.[0-9]*)?")
_REAL = re.compile(r"\s*([+-]?(([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?|Infinity)|NaN)\s*")
_MOMENT = re.compile(
    r"(\d{4})-(\d\d?)-(\d\d?)(?:[ T](\d\d?):(\d\d?):(\d\d?)(\.\d{1,9})?)?", re.ASCII
)


def parser(type: Type) -> Convert:
    """Return the function that reads a field of this type from text.

    >>> list(map(parser(t.TINYINT), ["12", "1.9", "300", " 1", "x"]))
    [12, 1, None, None, None]
    """
    if type in t.BITS:
        return _whole_parser(2 ** (t.BITS[type] - 1))
    parsers: dict[Type, Convert] = {
        t.DOUBLE: _real,
        t.FLOAT: lambda text: None if (number := _real(text)) is None else single(number),
        t.BOOLEAN: lambda text: {"true": True, "false": False}.get(text.lower()),
        t.BINARY: utf8,
        t.TIMESTAMP: _timestamp,
        t.DATE: lambda text: (moment := _timestamp(text)) and moment[:10],
    }
    return parsers.get(type, str)


def _whole_parser(bound: int) -> Convert:
    def whole(text: str) -> int | None:
        if not (text.isdigit() and text.isascii() and len(text) < 30):
            if not (match := _WHOLE.fullmatch(text)):
                return None
            text = match[1]
        return number if -bound <= (number := int(text)) < bound else None

    return whole


def _real(text: str) -> float | None:
    return float(text) if _REAL.fullmatch(text) else None


def single(number: float) -> float:
    """Return the shortest decimal that a 4-byte float cannot tell from this number.

    >>> single(0.1), single(1 / 3)
    (0.1, 0.33333334)
    """
    try:
        packed = struct.pack(">f", number)
        short = (float(f"{struct.unpack('>f', packed)[0]:.{digits}g}") for digits in range(6, 10))
        return next((each for each in short if struct.pack(">f", each) == packed), number)
    except OverflowError:
        return math.copysign(math.inf, number)


def _timestamp(text: str) -> str | None:
    if not (match := _MOMENT.fullmatch(text)):
        return None
    year, month, day, hour, minute, second = (int(part or 0) for part in match.groups()[:6])
    try:
        moment = datetime(year, month, day, hour, minute, second)
    except ValueError:
        return None
    return moment.isoformat(" ") + (match[7] or "").rstrip("0").rstrip(".")


def as_text(value: Any) -> str:
    return value.decode(errors="replace") if isinstance(value, bytes) else printed(value)


def _fitted(bound: int, number: float) -> int | None:
    return int(number) if -bound - 1 < number < bound else None


def converter(source: Type, target: Type) -> Convert | None:
    """Return the cast for values that are not NULL, or None if there is no such cast."""
    if source in (target, t.NULL) or target == t.ANY:
        return lambda value: value
    if source == t.ANY and target.is_complex:
        return lambda value: value if isinstance(value, tuple | dict) else None
    if source.is_complex or target.is_complex:
        return _complex_converter(source, target)
    if target == t.STRING:
        return as_text
    if source in (t.STRING, t.ANY):
        parse = parser(target)
        return lambda value: parse(as_text(value) if target == t.BINARY else as_text(value).strip())
    if {source, target} == {t.DATE, t.TIMESTAMP}:
        return parser(target)
    if not {source, target} <= {t.BOOLEAN, *t.NUMBERS}:
        return None
    if target in t.BITS:
        return partial(_fitted, 2 ** (t.BITS[target] - 1))
    numeric: dict[Type, Convert] = {t.BOOLEAN: bool, t.DOUBLE: float, t.FLOAT: single}
    return numeric[target]


def _complex_converter(source: Type, target: Type) -> Convert | None:
    if (source.name, len(source.parts)) != (target.name, len(target.parts)):
        return None
    parts = list(filter(None, map(converter, source.parts, target.parts)))
    if len(parts) < len(source.parts):
        return None

    def part(number: int, value: Any) -> Any:
        return None if value is None else parts[number](value)

    if source.name == "map":
        return lambda items: {part(0, key): part(1, value) for key, value in items.items()}
    if source.name == "array":
        return lambda items: tuple(part(0, item) for item in items)
    return lambda fields: tuple(map(part, range(len(parts)), fields))
