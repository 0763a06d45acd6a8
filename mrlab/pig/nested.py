"""The operators in a nested FOREACH block. Each makes a bag from a bag, in the task that has it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import Any

from mrlab.errors import QueryError
from mrlab.pig.expressions import Fields
from mrlab.pig.generation import Generation
from mrlab.pig.ordering import sort_value
from mrlab.pig.parsing import errors_at
from mrlab.pig.places import is_named
from mrlab.relational import operators as op
from mrlab.relational import types as t
from mrlab.relational.closures import compiled
from mrlab.relational.expressions import Column, Evaluate, Expr, Row, call, lenient, listed
from mrlab.relational.types import Type
from mrlab.writables import sortable

Bag = Sequence[Row]


def nested_value(fields: Fields, tree: Any) -> Expr:
    """Translate what stands after `name =` in a block: an operator on a bag, or an expression."""
    if tree.data not in _OPERATORS:
        return fields.expr(tree)
    with errors_at(tree):
        return _OPERATORS[tree.data](fields, *tree.children)


@dataclass
class _InBag(Fields):
    """This translates expressions over a bag's tuples, which may also use the values around it."""

    around: Fields
    bag: Expr
    borrowed: dict[Expr, Column] = field(default_factory=dict)  # each is worked out once per bag

    def knows(self, name: str) -> bool:
        return super().knows(name) or self.around.knows(name)

    def _reference(self, token: str) -> Expr:
        alias = self.around.aliases.get(token)
        is_value = alias is not None and alias.type.name != "array"  # it hides a field, as in Pig
        is_own = token.startswith("$") or is_named(token, self.names)
        if is_value or (not is_own and self.around.knows(token)):
            return self.borrow(self.around._reference(token))
        return super()._reference(token)

    def _relation_in(self, tree: Any, field: str) -> Fields | None:
        if tree.data != "reference" or self.knows(tree.children[0]):
            return None
        if not (other := self.around._relation_in(tree, field)):
            return None
        return Fields(other.owner, other.names, list(map(self.borrow, other.columns)), {})

    def borrow(self, expr: Expr) -> Column:
        return self.borrowed.setdefault(expr, Column(expr.type, expr.text))

    def layout(self) -> list[Column]:
        own = [column for column in self.columns if isinstance(column, Column)]
        return [*own, *self.borrowed.values()]

    def operator(
        self, text: str, row: Type, work: Callable[[Bag, list[Row]], Iterable[Row]]
    ) -> Expr:
        """Make the new bag. `work` gets the tuples, and each of them as a row of `layout()`."""
        has_schema = self.names is not None

        def apply(bag: Bag | None, *borrowed: Any) -> Bag:
            bag = bag or ()
            rows = [(item if has_schema else (item,)) + borrowed for item in bag]
            return tuple(work(bag, rows))

        return call(text, t.array_of(row), lenient(apply), [self.bag, *self.borrowed], f"({text})")


def _bag(fields: Fields, tree: Any) -> Expr:
    bag = fields.expr(tree)
    if bag.type.name != "array":
        raise QueryError(
            f"{bag.text} is not a bag. In a nested FOREACH, an operator works on a bag, such as "
            "the one that GROUP makes."
        )
    return bag


def _inside(fields: Fields, tree: Any) -> _InBag:
    bag = _bag(fields, tree)
    row, owner = bag.type.parts[0], str(tree.children[0]) if tree.data == "reference" else bag.text
    if row == t.LOOSE:
        return _InBag(owner, None, [Column(row, owner)], fields.functions, fields, bag)
    texts = [name or f"${at}" for at, name in enumerate(row.fields)]
    columns = list(map(Column, row.parts, texts))
    return _InBag(owner, row.fields, columns, fields.functions, fields, bag)


def _filter(fields: Fields, tree: Any, condition: Any) -> Expr:
    inside = _inside(fields, tree)
    test = inside.condition(condition)
    holds = compiled(test, inside.layout())

    def kept(bag: Bag, rows: list[Row]) -> Iterable[Row]:
        return [item for item, row in zip(bag, rows, strict=True) if holds(row)]

    return inside.operator(
        f"FILTER {inside.bag.text} BY {test.text}", inside.bag.type.parts[0], kept
    )


def _order(fields: Fields, tree: Any, sort_keys: Any) -> Expr:
    inside = _inside(fields, tree)
    keys = inside.sort_keys(sort_keys)
    passes = [(compiled(expr, inside.layout()), down) for expr, down in reversed(keys)]

    def ordered(bag: Bag, rows: list[Row]) -> Iterable[Row]:
        # Ties are settled by the whole tuple, because a bag's own order may differ from run to run.
        places = sorted(range(len(bag)), key=lambda at: sort_value(bag[at]))
        for key, descending in passes:
            values = [sortable(key(row)) for row in rows]
            places.sort(key=values.__getitem__, reverse=descending)
        return [bag[at] for at in places]

    by = ", ".join(f"{expr.text} DESC" if down else expr.text for expr, down in keys)
    return inside.operator(f"ORDER {inside.bag.text} BY {by}", inside.bag.type.parts[0], ordered)


def _limit(fields: Fields, tree: Any, count: Any) -> Expr:
    bag, most = _bag(fields, tree), fields.expr(count)
    if most.type not in t.BITS:
        raise QueryError(f"LIMIT takes a whole number, and {most.text} is not one. Cast it to int.")
    first = lenient(lambda bag, most: (bag or ())[: max(0, most or 0)])
    return call("LIMIT", bag.type, first, [bag, most], f"(LIMIT {bag.text} {most.text})")


def _distinct(fields: Fields, tree: Any) -> Expr:
    bag = _bag(fields, tree)

    def once_each(bag: Bag | None) -> Bag:
        found = {sort_value(item): item for item in bag or ()}
        return tuple(found[key] for key in sorted(found))  # Pig's come out sorted too

    return call("DISTINCT", bag.type, lenient(once_each), [bag], f"(DISTINCT {bag.text})")


def _cross(fields: Fields, *trees: Any) -> Expr:
    insides = [_inside(fields, tree) for tree in trees]
    row = t.LOOSE
    if all(each.names is not None for each in insides):
        names = [name and f"{each.owner}::{name}" for each in insides for name in each.names or ()]
        row = op.struct(names, [column for each in insides for column in each.columns]).type

    def pairings(*bags: Bag | None) -> Bag:
        return tuple(sum(items, ()) for items in product(*(bag or () for bag in bags)))

    bags = [each.bag for each in insides]
    return call("CROSS", t.array_of(row), lenient(pairings), bags, f"(CROSS {listed(bags)})")


def _foreach(fields: Fields, tree: Any, generate: Any) -> Expr:
    inside = _inside(fields, tree)
    generation = Generation(inside, generate.children)
    layout, made = inside.layout(), generation.row()
    flattened: list[Evaluate] = []
    for rows, added in generation.flattened:
        flattened.append(compiled(rows, layout))
        layout = layout + added
    make = compiled(made, layout)

    def generated(bag: Bag, rows: list[Row]) -> Iterable[Row]:
        for rows_of in flattened:
            rows = [row + added for row in rows for added in rows_of(row)]
        return map(make, rows)

    return inside.operator(f"FOREACH {inside.bag.text} GENERATE {made.text}", made.type, generated)


_OPERATORS: dict[str, Callable[..., Expr]] = {
    "filter": _filter,
    "order": _order,
    "limit": _limit,
    "distinct": _distinct,
    "cross": _cross,
    "foreach": _foreach,
}
