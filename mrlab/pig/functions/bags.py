"""Pig's functions of bags, tuples and maps."""

import heapq
import math
from collections.abc import Callable, Iterable
from typing import Any

from mrlab.errors import QueryError
from mrlab.relational import operators as op
from mrlab.relational import types as t
from mrlab.relational.aggregates import aggregate
from mrlab.relational.casts import as_text
from mrlab.relational.closures import compiled
from mrlab.relational.expressions import IF_NULL, Column, Expr, Row, call, lenient, listed, strict
from mrlab.relational.functions import Args, Function, count_arguments
from mrlab.relational.functions.text import in_java_units
from mrlab.relational.types import BIGINT, BOOLEAN, INT, STRING, Type
from mrlab.writables import sortable
from mrlab.writables.types import utf8

ALGEBRAIC = {name: name.lower() for name in ("COUNT", "SUM", "AVG", "MIN", "MAX")}
ALGEBRAIC["COUNT_STAR"] = "count"


def row_type(name: str, bag: Expr) -> Type:
    if bag.type.name != "array":
        raise QueryError(
            f"{name} takes a bag, and {bag.text} is not one. First GROUP the relation (BY a key, "
            f"or ALL), and then write {name}(relation.field)."
        )
    return bag.type.parts[0]


def refuse_unfit(name: str, row: Type, bag: Expr) -> None:
    if name.startswith("COUNT"):
        return
    if len(row.parts) > 1 or row == t.LOOSE:
        example = row.fields[0] if row.fields else "$0"
        raise QueryError(f"{name} takes one field of a bag, such as {name}({bag.text}.{example}).")
    if name in ("SUM", "AVG") and row.parts[0] == STRING:
        raise QueryError(f"{bag.text} is a chararray. Load it as int or double, or cast it first.")


def _of_bag(name: str, args: Args) -> Expr:
    """Aggregate a bag that is built anyway. `foreach` gives other aggregates a combiner."""
    count_arguments(name, args, 1, 1)
    refuse_unfit(name, row := row_type(name, args[0]), args[0])
    if name == "COUNT_STAR":
        return call(name, BIGINT, strict(len), args, places=())
    first = Column(row.parts[0] if row.parts else t.ANY, args[0].text)
    made = aggregate(ALGEBRAIC[name], first, name)
    value, aggregator = compiled(made.argument, [first]), made.aggregator
    make = strict(lambda bag: aggregator.of(value(row or (None,)) for row in bag))
    return call(name, made.column.type, make, args, places=(IF_NULL,) if name == "COUNT" else (0,))


def _size(name: str, args: Args) -> Expr:
    """Count the items of a bag, the bytes of a bytearray or the UTF-16 units of a chararray."""
    count_arguments(name, args, 1, 1)
    is_text, length = args[0].type == STRING, in_java_units(len)

    def size(value: Any) -> Any:
        if isinstance(value, str):
            return length(value) if is_text else len(utf8(value))
        return len(value) if isinstance(value, tuple | dict | bytes) else 1

    return call(name, BIGINT, strict(size), args, places=() if args[0].type.is_complex else None)


def _is_empty(name: str, args: Args) -> Expr:
    count_arguments(name, args, 1, 1)
    if args[0].type.name != "map":
        row_type(name, args[0])
    return call(name, BOOLEAN, strict(lambda items: not items), args, places=())


def _to_bag(name: str, args: Args) -> Expr:
    count_arguments(name, args, 1, math.inf)
    tuples = [a if a.type.name in ("struct", "tuple") else op.struct([""], [a]) for a in args]
    rows, make = op.unified(tuples), lenient(lambda *rows: tuple(filter(None, rows)))
    return call(name, t.array_of(rows[0].type), make, rows)


def _to_tuple(name: str, args: Args) -> Expr:
    count_arguments(name, args, 1, math.inf)
    return op.struct([arg.text if isinstance(arg, Column) else "" for arg in args], args)


def _to_map(name: str, args: Args) -> Expr:
    if len(args) == 1 and len(row_type(name, args[0]).parts) == 2:
        type = t.map_of(STRING, args[0].type.parts[0].parts[1])
        return call(name, type, strict(lambda bag: {as_text(k): v for k, v in bag}), args)
    if not args or len(args) % 2:
        raise QueryError("Write TOMAP(key, value, key, value, ...), or TOMAP(a bag of pairs).")
    keys, values = [op.cast(key, STRING) for key in args[::2]], list(args[1::2])
    types = {value.type for value in values}
    type = t.map_of(STRING, types.pop() if len(types) == 1 else t.ANY)
    make = lenient(lambda *all: dict(zip(all, all[len(keys) :], strict=False)))
    return call(name, type, make, keys + values, f"{name}({listed(args)})")


def _of_map(place: int, items: Callable[[dict[str, Any]], Iterable[Any]]) -> Function:
    """Declare a function that gives a bag of a map's keys (at place 0) or values (at place 1)."""

    def build(name: str, args: Args) -> Expr:
        count_arguments(name, args, 1, 1)
        [map] = args
        map = map if map.type.name == "map" else op.cast(map, t.map_of(STRING, t.ANY))
        type = t.array_of(t.struct_of({"": map.type.parts[place]}))
        return call(name, type, strict(lambda map: tuple((item,) for item in items(map))), [map])

    return build


def _distinct(items: Iterable[Any]) -> list[Any]:
    return list({sortable(item): item for item in items}.values())


def _without(first: Iterable[Row], second: Iterable[Row]) -> tuple[Row, ...]:
    unwanted = set(map(sortable, second))
    return tuple(row for row in _distinct(first) if sortable(row) not in unwanted)


def _of_two_bags(function: Callable[[Any, Any], tuple[Row, ...]]) -> Function:
    def build(name: str, args: Args) -> Expr:
        count_arguments(name, args, 2, 2)
        first, second = (row_type(name, op.keyed(bag)) for bag in args)
        row = first if first.parts == second.parts else t.LOOSE
        return call(name, t.array_of(row), strict(function), args)

    return build


def _bag_to_tuple(name: str, args: Args) -> Expr:
    count_arguments(name, args, 1, 1)
    row_type(name, args[0])
    return call(name, t.LOOSE, strict(lambda bag: tuple(v for row in bag for v in row)), args)


def _bag_to_string(name: str, args: Args) -> Expr:
    def joined(bag: Any, between: str = "_") -> str:
        return between.join("null" if v is None else as_text(v) for row in bag for v in row)

    count_arguments(name, args, 1, 2)
    row_type(name, args[0])
    between = [op.cast(arg, STRING) for arg in args[1:]]
    return call(name, STRING, strict(joined), [args[0], *between])


def _top(name: str, args: Args) -> Expr:
    def largest(count: int, place: int, bag: Any) -> Any:
        return tuple(heapq.nlargest(count, bag, key=lambda row: sortable(row[place : place + 1])))

    count_arguments(name, args, 3, 3)
    count, place, bag = args
    width = len(row_type(name, bag).parts)
    if width and getattr(place, "value", None) not in range(width):
        raise QueryError(
            "Write TOP(n, field, bag), where n is how many tuples to keep, and field is the "
            f"number of the field to compare, from 0 to {width - 1}."
        )
    return call(name, bag.type, strict(largest), [op.cast(count, INT), op.cast(place, INT), bag])


FUNCTIONS: dict[str, Function] = {
    **dict.fromkeys(ALGEBRAIC, _of_bag),
    "SIZE": _size,
    "IsEmpty": _is_empty,
    "TOP": _top,
    "TOBAG": _to_bag,
    "TOTUPLE": _to_tuple,
    "TOMAP": _to_map,
    "KEYSET": _of_map(0, list),
    "VALUELIST": _of_map(1, dict.values),
    "VALUESET": _of_map(1, lambda map: _distinct(map.values())),
    "SUBTRACT": _of_two_bags(_without),
    "DIFF": _of_two_bags(lambda first, second: _without(first, second) + _without(second, first)),
    "BagToString": _bag_to_string,
    "BagToTuple": _bag_to_tuple,
}
