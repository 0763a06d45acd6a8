"""Hive's functions of arrays, maps and structs."""

import math
from typing import Any

from mrlab.errors import QueryError
from mrlab.relational import operators as op
from mrlab.relational import types as t
from mrlab.relational.expressions import Const, Expr, call, lenient, listed, strict
from mrlab.relational.functions import Args, Function, composed, count_arguments
from mrlab.relational.types import BOOLEAN, INT, STRING, Type
from mrlab.writables import sortable


def _collection(expr: Expr, *kinds: str) -> Type:
    if expr.type.name not in kinds:
        op.refuse_type(expr, f"and {' or '.join(kinds)} is needed.")
    return expr.type


def _size(expr: Expr) -> Expr:
    if expr.type != t.NULL:
        _collection(expr, "array", "map")
    return call("size", INT, lenient(lambda items: -1 if items is None else len(items)), [expr])


def _contains(array: Expr, item: Expr) -> Expr:
    any_item = Const(_collection(array, "array").parts[0], f"An item of {array.text}", None)
    type = op.unified([item, any_item])[0].type
    args = [op.cast(array, t.array_of(type)), op.cast(item, type)]
    holds = lenient(lambda items, item: item is not None and item in (items or ()))
    return call("array_contains", BOOLEAN, holds, args)


def _sorted(array: Expr) -> Expr:
    make = strict(lambda items: tuple(sorted(items, key=sortable)))
    return call("sort_array", _collection(op.keyed(array), "array"), make, [array])


def _map_part(name: str, place: int) -> Function:
    def part(expr: Expr) -> Expr:
        make = strict(lambda items: tuple(items.values() if place else items))
        return call(name, t.array_of(_collection(expr, "map").parts[place]), make, [expr])

    return composed(1, part)


def _array(name: str, args: Args) -> Expr:
    items = op.unified(args)
    type = t.array_of(items[0].type if items else STRING)
    return call(name, type, lenient(lambda *items: items), items)


def _map(name: str, args: Args) -> Expr:
    if not args:
        return Const(t.map_of(STRING, STRING), "map()", {})
    if len(args) % 2 or args[0].type.is_complex:
        raise QueryError(
            "Write map(key, value, key, value, ...). A key cannot be an array, a map or a struct."
        )
    keys, values = op.unified(args[::2]), op.unified(args[1::2])

    def made(*all: Any) -> dict[Any, Any]:
        return {k: v for k, v in zip(all, all[len(keys) :], strict=False) if k is not None}

    text = f"map({listed(args)})"
    return call(name, t.map_of(keys[0].type, values[0].type), lenient(made), keys + values, text)


def _struct(name: str, args: Args) -> Expr:
    count_arguments(name, args, 1, math.inf)
    return op.struct([f"col{number + 1}" for number in range(len(args))], args)


def _named_struct(name: str, args: Args) -> Expr:
    names = [arg.value for arg in args[::2] if isinstance(arg, Const) and arg.type == STRING]
    if not args or 2 * len(set(names)) != len(args):
        raise QueryError("Write named_struct('name', value, 'other', value, ...).")
    return op.struct([name.lower() for name in names], args[1::2])


def item(collection: Expr, index: Expr) -> Expr:
    """Make `array[0]` or `map['key']`. An item that is not there is NULL."""
    type, text = _collection(collection, "array", "map"), f"{collection.text}[{index.text}]"
    if type.name == "map":
        args = [collection, op.cast(index, type.parts[0])]
        return call("item", type.parts[1], strict(dict.get), args, text)
    at = strict(lambda items, place: items[place] if 0 <= place < len(items) else None)
    return call("item", type.parts[0], at, [collection, op.cast(index, INT)], text)


FUNCTIONS: dict[str, Function] = {
    "size": composed(1, _size),
    "array": _array,
    "map": _map,
    "struct": _struct,
    "named_struct": _named_struct,
    "array_contains": composed(2, _contains),
    "sort_array": composed(1, _sorted),
    "map_keys": _map_part("map_keys", 0),
    "map_values": _map_part("map_values", 1),
}
