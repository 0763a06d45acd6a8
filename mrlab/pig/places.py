"""Finding a field by its name or its number, and the fields in a range."""

from collections.abc import Sequence
from typing import Any

from lark import Tree

from mrlab.errors import QueryError
from mrlab.errors.messages import suggestion
from mrlab.pig.parsing import errors_at, refuse
from mrlab.relational import operators as op
from mrlab.relational import types as t
from mrlab.relational.expressions import Expr, call, strict
from mrlab.relational.types import Type

_WIDEST_RANGE = 10_000  # fields, in a relation without a schema


def place_of(token: str, names: Sequence[str], owner: str) -> int:
    """Find a field by its name or `$` number. `a::id` may be written `id` if no other is."""
    if token.startswith("$"):
        if int(token[1:]) >= len(names):
            raise QueryError(f"{owner} has {len(names)} fields, from $0 to ${len(names) - 1}.")
        return int(token[1:])
    found = [at for at, name in enumerate(names) if name == token]
    found = found or [at for at, name in enumerate(names) if name.endswith(f"::{token}")]
    if len(found) > 1:
        options = [names[at] if names.count(names[at]) == 1 else f"${at}" for at in found]
        raise QueryError(f"Several fields are named {token}. Write {' or '.join(options)}.")
    if not found:
        known = [name or f"${at}" for at, name in enumerate(names)]
        hint = suggestion(token, known, 0.75) or f" It has {', '.join(known)}."
        raise QueryError(f"{owner} has no field {token}.{hint}")
    return found[0]


def field_of(row: Expr, token: str, owner: str) -> Expr:
    """Take a field of a tuple. If that has no schema, a field that is not there is NULL."""
    if row.type.name == "struct":
        return op.field(row, place_in(row.type, token, owner))
    if not token.startswith("$"):
        raise QueryError(
            f"{owner} has no schema, so its fields are $0, $1 and so on. Name them with AS."
        )
    place = int(token[1:])
    at = strict(lambda row: row[place] if isinstance(row, tuple) and place < len(row) else None)
    return call(f"field {place}", t.ANY, at, [row], token, (place,))


def place_in(row: Type, token: str, owner: str) -> int:
    if row.name != "struct":
        return int(token[1:])
    return row.places[token] if token in row.places else place_of(token, row.fields, owner)


def is_named(name: str, names: Sequence[str] | None) -> bool:
    return any(each == name or each.endswith(f"::{name}") for each in names or ())


def is_open_range(tree: Any) -> bool:
    return bool(tree.data == "range" and tree.children[-1] is None)


def spelled_out(tree: Any, names: Sequence[str] | None, owner: str) -> list[Any]:
    """Give a reference to each field of `a..b` or `*`. Any other expression stands for itself."""
    if tree.data == "range":
        with errors_at(tree):
            places = _places_in_range(tree, names, owner)
    elif tree.data == "star" and names is not None:
        places = range(len(names))
    else:
        return [tree]
    sign = tree.children[len(tree.children) // 2]
    return [Tree("reference", [sign.update("POSITION", f"${at}")], tree.meta) for at in places]


def range_end(end: Any, names: Sequence[str] | None, owner: str, otherwise: int) -> int:
    if end is None:
        return otherwise
    [token] = end.children
    if names is not None:
        return place_of(token, names, owner)
    if not token.startswith("$") or int(token[1:]) > _WIDEST_RANGE:
        refuse(
            end,
            f"{owner} has no schema, so a range of its fields must lie within "
            f"$0..${_WIDEST_RANGE}.",
        )
    return int(token[1:])


def _places_in_range(tree: Any, names: Sequence[str] | None, owner: str) -> range:
    first, _, last = tree.children
    if last is None and names is None:
        refuse(tree, f"{owner} has no schema, so this range needs a last field.")
    start = range_end(first, names, owner, 0)
    stop = range_end(last, names, owner, len(names or ()) - 1)
    if start > stop:
        refuse(tree, "The first field of a range must come before its last.")
    return range(start, stop + 1)
