"""A shape is the type of a column of values, with the types of their parts.

JSON, CSV and Parquet have fewer types than Python. With its shape, a value can be made again.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import date, datetime, time
from decimal import Decimal
from functools import reduce
from itertools import chain
from typing import Any

from mrlab.errors import OutputError
from mrlab.errors.messages import brief
from mrlab.writables.dates import is_aware
from mrlab.writables.types import SCALARS, Long, columns_of, is_array, is_record, plain

_MOST_FIELDS = 1000  # dicts with more names than this, in all, are maps
_MOST_LEVELS = 30  # a map may take two levels in a file, and the readers go to 64

_KINDS: dict[type, str] = {
    type(None): "null",
    bool: "bool",
    int: "int",
    Long: "int",
    float: "float",
    Decimal: "Decimal",
    str: "str",
    bytes: "bytes",
    date: "date",
    time: "time",
}
COLLECTIONS: dict[str, type] = {"list": list, "set": set, "frozenset": frozenset, "tuples": tuple}
_WIDER = {
    frozenset({"int", "float", "number"}): "number",
    frozenset({"int", "Decimal"}): "Decimal",  # as when a sum of Decimals has no terms
}
_JSON_SCALARS = {"null", "bool", "int", "float", "number", "str", "json"}


@dataclass(frozen=True)
class Shape:
    """Besides the names of Python's types, `kind` may be one of these.

    "instant": datetimes with a time zone.  "number": both ints and floats.
    "tuple", "record": tuples of one length, and dicts with text keys. Each field has an item.
    "tuples", "map": other tuples, with one item, and other dicts, with two: keys and values.
    "json": a mixture of the types that JSON has.  "mixed": any other mixture, which is refused.
    """

    kind: str = "null"
    items: tuple["Shape", ...] = ()
    names: tuple[str, ...] = ()  # of a record's fields, or of the kinds in a mixture
    has_none: bool = False
    optional: bool = False  # whether this is a field that some of the dicts lack
    bits: int = 0  # of the largest integer, without its sign
    digits: int = 0  # the most that a number has before its point
    scale: int = 0  # the most that a Decimal has after its point

    def with_parts(self) -> Iterable["Shape"]:
        return chain([self], *(item.with_parts() for item in self.items))


def shape_of(values: list[Any], level: int = 0) -> Shape:
    """Return the shape that all these values have.

    >>> shape = shape_of([("Oslo", 2), ("Lima", 0.5), None])
    >>> shape.kind, [item.kind for item in shape.items], shape.has_none
    ('tuple', ['str', 'number'], True)
    """
    if level > _MOST_LEVELS:
        raise OutputError(f"A value is nested more than {_MOST_LEVELS} levels deep. Flatten it.")
    by_kind = defaultdict(list)
    for value in values:
        value = value if type(value) in SCALARS else plain(value)
        by_kind[_KINDS.get(type(value)) or _kind_of(value)].append(value)
    return _all_joined(_shape_of_kind(kind, same, level + 1) for kind, same in by_kind.items())


def _kind_of(value: Any) -> str:
    if type(value) is datetime:
        return "instant" if is_aware(value) else "datetime"
    for container in tuple, dict, list, set, frozenset:
        if isinstance(value, container):
            return container.__name__
    remedy = "Emit text, numbers, dates or containers of them."
    if is_record(value):
        remedy = "Emit dataclasses.asdict(...) of it."
    elif is_array(value):
        remedy = "Emit its .tolist()."
    raise OutputError(f"JSON, CSV and Parquet cannot store {brief(value)}. {remedy}")


def _shape_of_kind(kind: str, values: list[Any], level: int) -> Shape:
    if kind == "int":
        largest = max(max(values), ~min(values))
        return Shape(kind, bits=largest.bit_length(), digits=Decimal(largest + 1).adjusted() + 1)
    if kind == "Decimal":
        finite = [number for number in values if number.is_finite()] or [Decimal(0)]
        digits = max(number.adjusted() + 1 for number in finite)
        scale = max(-number.as_tuple().exponent for number in finite)
        return Shape(kind, digits=max(0, digits), scale=max(0, scale))
    if kind == "dict":
        return _shape_of_dicts(values, level)
    if kind == "tuple":
        if len(set(map(len, values))) == 1 and values[0]:
            return Shape(kind, tuple(shape_of(field, level) for field in columns_of(values)))
        kind = "tuples"
    if kind in COLLECTIONS:
        return Shape(kind, (shape_of(list(chain.from_iterable(values)), level),))
    return Shape(kind, has_none=kind == "null")


def _shape_of_dicts(dicts: list[dict[Any, Any]], level: int) -> Shape:
    fields = defaultdict(list)
    for name, value in chain.from_iterable(each.items() for each in dicts):
        fields[name].append(value)
    if len(fields) > _MOST_FIELDS or not all(isinstance(name, str) for name in fields):
        keys, values = (list(chain.from_iterable(each)) for each in (dicts, fields.values()))
        return Shape("map", (shape_of(keys, level), shape_of(values, level)))
    items = (replace(shape_of(v, level), optional=len(v) < len(dicts)) for v in fields.values())
    return Shape("record", tuple(items), tuple(map(plain, fields)))


def joined(a: Shape, b: Shape) -> Shape:
    """Return the shape that fits the values of both."""
    return replace(
        _joined_kinds(a, b),
        has_none=a.has_none or b.has_none,
        optional=a.optional or b.optional,
        bits=max(a.bits, b.bits),
        digits=max(a.digits, b.digits),
        scale=max(a.scale, b.scale),
    )


def _all_joined(shapes: Iterable[Shape]) -> Shape:
    return reduce(joined, shapes, Shape())


def _joined_kinds(a: Shape, b: Shape) -> Shape:
    kinds = {a.kind, b.kind}
    if a.kind == "mixed" or b.kind == "null":
        return a
    if b.kind == "mixed" or a.kind == "null":
        return b
    if kinds == {"record"} and len({*a.names, *b.names}) <= _MOST_FIELDS:
        return _joined_records(a, b)
    if kinds <= {"record", "map"}:
        return Shape("map", tuple(map(joined, _as_map(a), _as_map(b))))
    if len(kinds) == 1 and len(a.items) == len(b.items):
        return replace(a, items=tuple(map(joined, a.items, b.items)))
    if kinds <= {"tuple", "tuples"}:
        return Shape("tuples", (_all_joined(a.items + b.items),))
    for narrower, wider in _WIDER.items():
        if kinds <= narrower:
            return Shape(wider)
    return Shape("json" if is_json(a) and is_json(b) else "mixed", names=(_word(a), _word(b)))


def _joined_records(a: Shape, b: Shape) -> Shape:
    first, second = (dict(zip(each.names, each.items, strict=True)) for each in (a, b))
    names, absent = tuple(first | second), Shape(optional=True)
    items = (joined(first.get(name, absent), second.get(name, absent)) for name in names)
    return Shape("record", tuple(items), names)


def _as_map(shape: Shape) -> tuple[Shape, ...]:
    if shape.kind == "map":
        return shape.items
    keys = Shape("str") if shape.names else Shape()
    return keys, replace(_all_joined(shape.items), optional=False)


def has_text_keys(shape: Shape) -> bool:
    """Say whether a map's keys can be the names in a JSON object."""
    return shape.items[0].kind == "str" and not shape.items[0].has_none


def is_json(shape: Shape) -> bool:
    """Say whether JSON has the types of these values."""
    if shape.kind in ("list", "record") or (shape.kind == "map" and has_text_keys(shape)):
        return all(map(is_json, shape.items))
    return shape.kind in _JSON_SCALARS


def _word(shape: Shape) -> str:
    """Name a shape's type for a message."""
    if shape.kind == "json":
        return shape.names[0]
    words = {"record": "dict", "map": "dict", "tuples": "tuple"}
    return (words | {"instant": "datetime with a time zone"}).get(shape.kind, shape.kind)
