"""Hive's functions that make rows, for LATERAL VIEW or as the whole SELECT list."""

import math
from collections.abc import Callable
from typing import Any

from mrlab.errors import QueryError
from mrlab.hive.functions.parts import json_in, json_text, parse_url
from mrlab.relational import operators as op
from mrlab.relational import types as t
from mrlab.relational.expressions import Const, Expr, Row, call, lenient, strict
from mrlab.relational.functions import Args, count_arguments
from mrlab.relational.types import INT, LOOSE, STRING, Type

# An expression whose value is a list of rows, and the names and types of their columns.
Generated = tuple[Expr, dict[str, Type]]
Generator = Callable[[str, Args], Generated]


def _explode(name: str, args: Args) -> Generated:
    count_arguments(name, args, 1, 1)
    [expr] = args
    kinds: dict[tuple[str, str], tuple[list[str], Callable[[Any], Any]]] = {
        ("explode", "array"): (["col"], lambda items: [(item,) for item in items]),
        ("explode", "map"): (["key", "value"], lambda items: list(items.items())),
        ("posexplode", "array"): (["pos", "val"], lambda items: list(enumerate(items))),
    }
    if (name, expr.type.name) not in kinds:
        op.refuse_type(expr, f"and {name} needs an array. Make one with split.")
    names, rows = kinds[name, expr.type.name]
    types = (INT, *expr.type.parts)[-len(names) :]
    return call(name, LOOSE, strict(rows), [expr]), dict(zip(names, types, strict=True))


def _inline(name: str, args: Args) -> Generated:
    count_arguments(name, args, 1, 1)
    [expr] = args
    if expr.type.name != "array" or expr.type.parts[0].name != "struct":
        op.refuse_type(expr, "and inline needs an array of structs.")
    struct = expr.type.parts[0]
    rows = strict(lambda items: [item or (None,) * len(struct.parts) for item in items])
    return call(name, LOOSE, rows, [expr]), dict(zip(struct.fields, struct.parts, strict=True))


def _stack(name: str, args: Args) -> Generated:
    """Deal values out into a given number of rows. NULL fills up the last of them."""
    count_arguments(name, args, 2, math.inf)
    first, *values = args
    if not (isinstance(first, Const) and first.type in t.BITS and 0 < (first.value or 0) <= 10_000):
        raise QueryError(
            "Write stack(rows, value, value, ...), where rows is a number from 1 to 10,000."
        )
    width = math.ceil(len(values) / first.value)
    values += [op.literal(None)] * (first.value * width - len(values))
    columns = [op.unified(values[place::width]) for place in range(width)]
    cells = [cell for row in zip(*columns, strict=True) for cell in row]
    rows = lenient(lambda *all: [all[at : at + width] for at in range(0, len(all), width)])
    types = {f"col{place}": column[0].type for place, column in enumerate(columns)}
    return call(f"stack of {width}", LOOSE, rows, cells, f"stack({first.text}, …)"), types


def _one_row(fields: Callable[..., Row]) -> Generator:
    """Declare a function that takes a text apart into one row, with a column for each name."""

    def build(name: str, args: Args) -> Generated:
        count_arguments(name, args, 2, math.inf)
        make = lenient(lambda text, *names: [fields(text or "", *names)])
        rows = call(name, LOOSE, make, [op.cast(arg, STRING) for arg in args])
        return rows, {f"c{place}": STRING for place in range(len(args) - 1)}

    return build


def _json_fields(text: str, *keys: str | None) -> Row:
    found = json_in(text)
    return tuple(json_text(found.get(key)) if isinstance(found, dict) else None for key in keys)


def _url_fields(text: str, *parts: str | None) -> Row:
    return tuple(parse_url(text, *part.split(":", 1)) if part else None for part in parts)


GENERATORS: dict[str, Generator] = {
    "explode": _explode,
    "posexplode": _explode,
    "inline": _inline,
    "stack": _stack,
    "json_tuple": _one_row(_json_fields),
    "parse_url_tuple": _one_row(_url_fields),
}
