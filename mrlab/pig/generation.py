"""GENERATE: the fields of each new tuple, and the bags that are flattened for them."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

from mrlab.errors import QueryError
from mrlab.pig.declarations import declared, schema_in
from mrlab.pig.expressions import Fields
from mrlab.pig.parsing import errors_at
from mrlab.pig.places import field_of, is_named, is_open_range, range_end
from mrlab.pig.relation import Relation, side_by_side, with_schema, without_schema
from mrlab.relational import nodes as n
from mrlab.relational import operators as op
from mrlab.relational import types as t
from mrlab.relational.expressions import (
    Column,
    Expr,
    call,
    columns_in,
    lenient,
    strict,
)
from mrlab.relational.functions.randomness import drawn_once
from mrlab.relational.needs import FLATTEN
from mrlab.relational.tally import UNEVEN, count


class _Piece(NamedTuple):
    name: str | None  # None for a tuple whose fields are not known
    expr: Expr


class Generation:
    def __init__(self, fields: Fields, items: Sequence[Any]) -> None:
        self._fields = fields
        self.flattened: list[tuple[Expr, list[Column]]] = []
        self._pieces: list[_Piece] = []
        names: Counter[str | None] = Counter()
        for item in items:
            with errors_at(item):
                tree, schema = item.children
                pieces = self._pieces_of(tree)
                if schema and item is items[-1] and self._names_only_keys(tree, schema):
                    pieces = pieces[:1]
                pieces = _renamed(pieces, schema_in(schema)) if schema else pieces
                self._pieces += pieces
                names.update(piece.name for piece in pieces)
                if schema and names[pieces[-1].name] > 1:
                    raise QueryError(f"Two fields are named {pieces[-1].name}. Rename one.")

    def used(self) -> list[Column]:
        exprs = [piece.expr for piece in self._pieces]
        return columns_in(exprs + [bag for bag, _ in self.flattened])

    def _names_only_keys(self, tree: Any, schema: Any) -> bool:
        """Pig allows FLATTEN(m) AS key for a map whose values have no type."""
        if tree.data != "flatten" or tree.children[0].data in ("star", "range"):
            return False
        is_plain_map = self._fields.expr(tree.children[0]).type == t.map_of(t.STRING, t.ANY)
        return is_plain_map and len(schema_in(schema)) == 1

    def _pieces_of(self, tree: Any) -> list[_Piece]:
        fields = self._fields
        if tree.data == "star":
            names: Sequence[Any] = fields.names or [None]
            return list(map(_Piece, names, fields.columns))
        if is_open_range(tree) and fields.names is None:
            start = range_end(tree.children[0], None, fields.owner, 0)
            rest = strict(lambda row: row[start:])
            return [_Piece(None, call("range", t.LOOSE, rest, fields.columns, f"${start}.."))]
        if tree.data == "range":
            return [self._pieces_of(each)[0] for each in fields.spelled_out([tree])]
        if tree.data == "flatten" and tree.children[0].data in ("star", "range"):
            return self._pieces_of(tree.children[0])
        if tree.data == "flatten":
            return self._flat(fields.expr(tree.children[0]), self._name(tree.children[0]))
        return [_Piece(self._name(tree), fields.expr(tree))]

    def _name(self, tree: Any) -> str:
        fields = self._fields
        if tree.data in ("cast", "complex_cast"):
            return self._name(tree.children[-1])
        if tree.data == "reference" and tree.children[0] in fields.aliases:
            return str(tree.children[0])
        if (
            tree.data == "dot"
            and len(tree.children) == 2
            and fields.expr(tree).type.name != "array"
        ):
            return str(tree.children[1].children[0]).lstrip("$0123456789")
        if tree.data == "reference" and fields.names:
            fields.expr(tree)  # for its advice, if there is no such field
            [token] = tree.children
            is_own = token.startswith("$") or is_named(token, fields.names)
            return fields.names[fields.place(token)] if is_own else str(token)
        return ""

    def _flat(self, expr: Expr, name: str) -> list[_Piece]:
        """Flatten a tuple into its fields, or a bag or map into a row for each of its items."""
        if expr.type.name == "map":
            entry = t.struct_of({"key": t.STRING, "value": expr.type.parts[1]})
            entries = strict(lambda items: tuple(items.items()))
            expr = call("entries", t.array_of(entry), entries, [expr], expr.text)
        row = expr.type.parts[0] if expr.type.name == "array" else expr.type
        names: list[Any] = [f"{name}::{own}" if name and own else own for own in row.fields]
        if expr.type.name == "struct":
            return [_Piece(own, op.field(expr, place)) for place, own in enumerate(names)]
        if expr.type.name != "array":
            return [_Piece(None if row == t.LOOSE else name, expr)]
        added = [Column(type, own or "field") for type, own in zip(row.parts, names, strict=True)]
        added = added or [Column(t.LOOSE, "fields")]
        nulls, loose = ((None,) * len(added),), row == t.LOOSE

        def rows(bag: Any) -> Any:
            if bag is None:
                return nulls
            return [(each,) for each in bag] if loose else bag

        self.flattened.append((call(FLATTEN, t.LOOSE, lenient(rows), [expr]), added))
        return list(map(_Piece, names or [None], added))

    def over(self, node: n.Node) -> Relation:
        exprs = [piece.expr for piece in self._pieces]
        node, fixed = drawn_once(node, exprs + [bag for bag, _ in self.flattened])
        for rows, added in self.flattened:
            node = n.Explode([node], fixed(rows), added)
        if self._has_no_schema:
            return without_schema(node, list(map(fixed, self._tuples())))
        return with_schema(node, [name or "" for name, _ in self._pieces], list(map(fixed, exprs)))

    def row(self) -> Expr:
        """Give the new tuple as one value, for a FOREACH over a bag."""
        if self._has_no_schema:
            return side_by_side(self._tuples())
        return op.struct([name or "" for name, _ in self._pieces], [e for _, e in self._pieces])

    @property
    def _has_no_schema(self) -> bool:
        return any(piece.name is None for piece in self._pieces)

    def _tuples(self) -> list[Expr]:
        return [e if name is None else op.struct([""], [e]) for name, e in self._pieces]


def _at_most(width: int, row: Expr) -> Expr:
    """Give the same tuple, for its first field, and count it if it has more than are named."""
    name = f"{row.text[:60]}: cut"

    def seen(fields: Any) -> Any:
        if isinstance(fields, tuple) and len(fields) > width:
            count(UNEVEN, name)
        return fields

    return call(f"at most {width}", row.type, lenient(seen), [row], row.text, (0,))


def _renamed(pieces: list[_Piece], schema: dict[str, t.Type]) -> list[_Piece]:
    exprs = [piece.expr for piece in pieces]
    if pieces[0].name is None:
        rows = [_at_most(len(schema), exprs[0]), *exprs[:1] * (len(schema) - 1)]
        exprs = [field_of(row, f"${place}", "") for place, row in enumerate(rows)]
    if len(exprs) != len(schema):
        raise QueryError(
            f"This gives {len(exprs)} fields, and AS names {len(schema)}. Give each field one "
            "name, as in AS (first, second)."
        )
    return [
        _Piece(name, declared(e, type))
        for (name, type), e in zip(schema.items(), exprs, strict=True)
    ]
