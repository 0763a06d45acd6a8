"""FOREACH ... GENERATE, and the rewrite that gives a GROUP its combiner."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

from mrlab.errors import QueryError
from mrlab.pig import functions
from mrlab.pig.expressions import Fields, field_of, schema_in
from mrlab.pig.parsing import errors_at
from mrlab.pig.relation import Relation, with_schema, without_schema
from mrlab.relational import nodes as n
from mrlab.relational import operators as op
from mrlab.relational import types as t
from mrlab.relational.aggregates import Aggregate, aggregate
from mrlab.relational.expressions import (
    IF_NULL,
    Call,
    Column,
    Const,
    Expr,
    call,
    columns_in,
    lenient,
    looking_at,
)
from mrlab.relational.functions import Function
from mrlab.relational.needs import FLATTEN
from mrlab.relational.tally import UNEVEN, count


class _Piece(NamedTuple):
    name: str | None  # None for a tuple whose fields are not known
    expr: Expr


def foreach(relation: Relation, items: Sequence[Any], known: Mapping[str, Function]) -> Relation:
    """Translate FOREACH. If a group's bag is only counted or summed, it is never built."""
    node = relation.node
    plain = _Generation(relation.fields(known), items)  # this also finds any mistake
    if isinstance(node, n.CoGroup) and len(node.bags) == 1:
        alias, grouped, bag = relation.alias, relation.inputs[0], node.bags[0]
        fields = _Aggregating(alias, relation.names, node.columns, known, grouped)
        lean = _Generation(fields, items)
        if bag.column not in lean.used():
            reducers = 1 if isinstance(bag.key, Const) else node.reducers
            group = n.Group(node.inputs, {node.key: bag.key}, fields.aggregates, reducers=reducers)
            return lean.over(group)
    return plain.over(node)


@dataclass
class _Aggregating(Fields):
    """This reads COUNT(bag) and SUM(bag.field) as aggregates over the rows that were grouped."""

    grouped: Relation
    aggregates: list[Aggregate] = field(default_factory=list)

    def _call(self, name: str, *trees: Any) -> Expr:
        whole = super()._call(name, *trees)
        is_built_in = self.functions[name] is functions.FUNCTIONS.get(name)
        if (
            name not in functions.ALGEBRAIC
            or not is_built_in
            or not (value := self._value(trees[0]))
        ):
            return whole
        if name == "COUNT_STAR":
            value = op.literal(1)
        elif name == "COUNT" and trees[0].data == "reference":
            value = _only_if_null(value)
        self.aggregates.append(aggregate(functions.ALGEBRAIC[name], value, whole.text))
        return self.aggregates[-1].column

    def _value(self, tree: Any) -> Expr | None:
        """Return each tuple's first field, if the argument is the bag or some of its fields."""
        bag, token = tree, "$0"
        if tree.data == "dot":
            bag, token = tree.children[0], tree.children[1].children[0]
        if bag.data != "reference" or self.expr(bag) is not self.columns[1]:
            return None
        return self._grouped_fields._reference(token)

    @cached_property
    def _grouped_fields(self) -> Fields:
        return self.grouped.fields({})


class _Generation:
    def __init__(self, fields: Fields, items: Sequence[Any]) -> None:
        self._fields = fields
        self._flattened: list[tuple[Expr, list[Column]]] = []
        self._pieces: list[_Piece] = []
        names: Counter[str | None] = Counter()
        for item in items:
            with errors_at(item):
                tree, schema = item.children
                pieces = self._pieces_of(tree)
                pieces = _renamed(pieces, schema_in(schema)) if schema else pieces
                self._pieces += pieces
                names.update(piece.name for piece in pieces)
                if schema and names[pieces[-1].name] > 1:
                    raise QueryError(f"Two fields are named {pieces[-1].name}. Rename one.")

    def used(self) -> list[Column]:
        exprs = [piece.expr for piece in self._pieces]
        return columns_in(exprs + [bag for bag, _ in self._flattened])

    def _pieces_of(self, tree: Any) -> list[_Piece]:
        fields = self._fields
        if tree.data == "star":
            names: Sequence[Any] = fields.names or [None]
            return list(map(_Piece, names, fields.columns))
        if tree.data == "flatten":
            return self._flat(fields.expr(tree.children[0]), self._name(tree.children[0]))
        return [_Piece(self._name(tree), fields.expr(tree))]

    def _name(self, tree: Any) -> str:
        fields = self._fields
        if tree.data == "cast":
            return self._name(tree.children[1])
        if (
            tree.data == "dot"
            and len(tree.children) == 2
            and fields.expr(tree).type.name != "array"
        ):
            return str(tree.children[1].children[0]).lstrip("$0123456789")
        if tree.data == "reference" and fields.names:
            fields.expr(tree)  # for its advice, if there is no such field
            return fields.names[fields.place(tree.children[0])]
        return ""

    def _flat(self, expr: Expr, name: str) -> list[_Piece]:
        """Flatten a tuple into its fields, or a bag into a row for each tuple."""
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

        self._flattened.append((call(FLATTEN, t.LOOSE, lenient(rows), [expr]), added))
        return list(map(_Piece, names or [None], added))

    def over(self, node: n.Node) -> Relation:
        for rows, added in self._flattened:
            node = n.Explode([node], rows, added)
        if any(piece.name is None for piece in self._pieces):
            tuples = [e if name is None else op.struct([""], [e]) for name, e in self._pieces]
            return without_schema(node, tuples)
        return with_schema(node, *zip(*self._pieces, strict=True))


def _only_if_null(first: Expr) -> Expr:
    """Note that COUNT(bag) asks of each tuple's first field only if it is NULL."""
    if isinstance(first, Call):  # it takes the field from a tuple without a schema
        return replace(first, places=(IF_NULL,))
    return looking_at([IF_NULL], first)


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
            f"This gives {len(exprs)} fields, and AS names {len(schema)}. Write AS (first, second)."
        )
    return [
        _Piece(name, e if type == t.ANY else op.cast(e, type))
        for (name, type), e in zip(schema.items(), exprs, strict=True)
    ]
