"""This module finds, replaces and lines up the numbers in values, at any depth and in text."""

import copy
import dataclasses
import re
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from decimal import Decimal
from typing import Any, NamedTuple

from mrlab.formats.store import Pair
from mrlab.writables.closeness import unwrapped
from mrlab.writables.printing import literal
from mrlab.writables.types import is_array, is_record, plain

UNIT = 2.0**-53  # the largest relative error of one operation on Python's floats
_COARSER_UNITS = {"float32": 2.0**-24, "float16": 2.0**-11}
_OTHER_OPERATIONS = 8  # that a result goes through besides the additions, such as a division
_A_NUMBER = "number"  # its place in an outline, where text is always inside a tuple

_FRACTION = r"\d+\.\d+(?:e[-+]?\d{1,3})?|\d+e[-+]\d{1,3}"
_FRACTIONS = re.compile(rf"(-?(?<!\d)(?:{_FRACTION}))")
_NUMBERS = re.compile(rf"(-?(?<!\d)(?:{_FRACTION}|\d{{1,40}}))")


class Number(NamedTuple):
    value: float
    unit: float  # the relative error of one operation, which is 0 for an integer
    spelling: str = ""  # if it was found in text


Parts = tuple[Any, list[Number]]  # a value's outline, and the numbers that were taken out of it
Change = Callable[[float, float], float]  # from a number and its unit to another number


def relative_error(terms: int, unit: float) -> float:
    """Return how far the order of adding can move a sum, as a share of the sum of all |term|."""
    return (terms + _OTHER_OPERATIONS) * unit


def gap(first: Number, second: Number) -> float:
    """The gap is the first number less the second, or NaN if they are one number spelt two ways.

    >>> gap(Number(3.1, UNIT, "3.1"), Number(3.1, UNIT, "3.10"))
    nan
    """
    a, b = first.spelling, second.spelling
    if a and b and a.lstrip("-") != b.lstrip("-") and Decimal(a) == Decimal(b):
        return float("nan")
    return first.value - second.value


def within_rounding(first: Number, second: Number, terms: int) -> bool:
    """Tell whether two numbers could be sums of the same terms, if none of those cancel."""
    if not first.unit and not second.unit:
        return gap(first, second) == 0
    size = min(abs(first.value), abs(second.value))
    return abs(gap(first, second)) <= size * relative_error(terms, max(first.unit, second.unit))


def all_within_rounding(first: Iterable[Parts], second: Iterable[Parts], terms: int) -> bool:
    ones, others = list(first), list(second)
    return [outline for outline, _ in ones] == [outline for outline, _ in others] and all(
        within_rounding(a, b, terms)
        for (_, these), (_, those) in zip(ones, others, strict=True)
        for a, b in zip(these, those, strict=True)
    )


def parts_of_pair(pair: Pair) -> Parts:
    """Take a pair apart. The integers of its key stay in the outline, since they name it."""
    return _joined([parts_of(pair[0], integers=False), parts_of(pair[1])])


def parts_of(value: Any, integers: bool = True, unit: float = UNIT) -> Parts:
    """Take a value apart. Values that differ only in their numbers get the same outline.

    >>> outline, numbers = parts_of(("mean 2.5", 4))
    >>> outline, [number.value for number in numbers]
    ((('mean ', ''), 'number'), [2.5, 4])
    """
    unit = _unit_of(value, unit)
    value = unwrapped(value)
    if isinstance(value, float) and abs(value) <= sys.float_info.max:
        return _A_NUMBER, [Number(value, unit)]
    if integers and _is_integer(value):
        return _A_NUMBER, [Number(value, 0)]
    if isinstance(value, str):
        pieces = (_NUMBERS if integers else _FRACTIONS).split(value)
        return tuple(pieces[::2]), [_read(spelling) for spelling in pieces[1::2]]
    if isinstance(value, list | tuple):
        return _joined([parts_of(item, integers, unit) for item in value])
    if isinstance(value, Mapping):
        return _joined(sorted(map(parts_of_pair, value.items()), key=in_order))
    if isinstance(value, set | frozenset):
        return _joined(sorted((parts_of(item, integers) for item in value), key=in_order))
    if value is None or isinstance(value, bool) or _is_integer(value):
        return value, []
    outline, numbers = parts_of(literal(value), integers=False)  # such as a Decimal
    return (type(value).__name__, outline), numbers


def in_order(parts: Parts) -> Any:
    """This sort key puts values in an order that their last digits seldom affect."""
    outline, numbers = parts
    exact = [number.value for number in numbers if not number.unit]
    rough = [float(f"{number.value:.7g}") for number in numbers if number.unit]
    return repr(outline), exact, rough, numbers


def _joined(items: list[Parts]) -> Parts:
    return tuple(outline for outline, _ in items), [n for _, numbers in items for n in numbers]


def _read(spelling: str) -> Number:
    if spelling.lstrip("-").isdigit():
        return Number(int(spelling), 0, spelling)
    return Number(float(spelling), UNIT, spelling)


def _is_integer(value: Any) -> bool:
    """Say whether the value is an integer small enough to be compared with a float."""
    return isinstance(value, int) and not isinstance(value, bool) and value.bit_length() < 1000


def _unit_of(value: Any, otherwise: float) -> float:
    if hasattr(value, "dtype"):
        return _COARSER_UNITS.get(str(value.dtype), UNIT)
    return otherwise


def changed(value: Any, change: Change, integers: bool, unit: float = UNIT) -> Any:
    """Copy a value, with a change made to each of its floats and, if asked, its integers.

    >>> changed({"rain": (1.5, "2.25 mm", 3)}, lambda number, unit: 2 * number, integers=False)
    {'rain': (3.0, '4.5 mm', 3)}
    """

    def inner(item: Any) -> Any:
        return changed(item, change, integers, _unit_of(value, unit))

    def respelt(match: re.Match[str]) -> str:
        number = _read(match[0])
        return repr(change(number.value, number.unit))

    if is_array(value):
        dtype = None if integers and value.dtype.kind in "iu" else value.dtype
        return sys.modules["numpy"].array(inner(value.tolist()), dtype)
    if isinstance(plain(value), float):
        return change(plain(value), _unit_of(value, unit))
    if integers and _is_integer(plain(value)):
        return change(plain(value), 0)
    if isinstance(value, str):
        return (_NUMBERS if integers else _FRACTIONS).sub(respelt, value)
    if isinstance(value, tuple) and hasattr(value, "_make"):
        return value._make(map(inner, value))
    if type(value) in (tuple, list, set, frozenset):
        return type(value)(map(inner, value))
    if isinstance(value, dict):
        copied = copy.copy(value)  # which keeps its class, and a defaultdict's default
        for key, item in value.items():
            copied[key] = inner(item)
        return copied
    if is_record(value):
        names = [field.name for field in dataclasses.fields(value)]
    elif unwrapped(value) is not value and hasattr(value, "__dict__"):
        names = list(vars(value))
    else:
        return value
    copied = copy.copy(value)
    for name in names:
        object.__setattr__(copied, name, inner(getattr(value, name)))
    return copied


class Place(NamedTuple):
    """A place is one number in an output, or, without a row, the count of pairs of an outline."""

    outline: Any
    row: int | None = None
    column: int = 0


class Numbers:
    """The numbers of an output are kept in rows by outline, so that two outputs line up."""

    def __init__(self, output: list[Pair]) -> None:
        self.output = output
        self.parts = [parts_of_pair(pair) for pair in output]
        self.rows: dict[Any, list[int]] = defaultdict(list)  # as indexes of the output
        for index, (outline, _) in enumerate(self.parts):
            self.rows[outline].append(index)
        for rows in self.rows.values():
            if len(rows) > 1:
                rows.sort(key=lambda index: in_order(self.parts[index]))

    def count(self, outline: Any) -> int:
        return len(self.rows.get(outline, ()))

    def row(self, outline: Any, row: int) -> list[Number]:
        return self.parts[self.rows[outline][row]][1]

    def at(self, place: Place) -> Number:
        if place.row is None:
            return Number(self.count(place.outline), 0)
        return self.row(place.outline, place.row)[place.column]

    def differences(self, other: "Numbers") -> Iterator[Place]:
        for outline in {**self.rows, **other.rows}:
            if self.count(outline) != other.count(outline):
                yield Place(outline)
                continue
            for row in range(self.count(outline)):
                both = zip(self.row(outline, row), other.row(outline, row), strict=True)
                for column, (a, b) in enumerate(both):
                    if gap(a, b) != 0 or a.spelling != b.spelling:
                        yield Place(outline, row, column)
