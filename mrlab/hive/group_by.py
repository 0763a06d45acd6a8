"""GROUP BY. For ROLLUP, CUBE and GROUPING SETS, the mapper emits each row once for each set."""

from collections.abc import Hashable, Sequence
from itertools import combinations
from typing import Any

from sqlglot import exp

from mrlab.errors import QueryError
from mrlab.hive.ordering import numbered, without_brackets
from mrlab.hive.parsing import errors_at, only, refuse
from mrlab.hive.scopes import QueryScope
from mrlab.relational import nodes as n
from mrlab.relational import operators as op
from mrlab.relational import types as t
from mrlab.relational.expressions import (
    Column,
    Expr,
    Row,
    call,
    columns_in,
    lenient,
    signature,
    strict,
    substituted,
)
from mrlab.relational.functions import count_arguments

_KINDS = exp.Rollup, exp.Cube, exp.GroupingSets
_MOST_CUBED = 12  # keys, each of which doubles the pairs


class GroupBy:
    """This makes the Group step of one SELECT, and rewrites the later clauses for its columns."""

    def __init__(self, select: Any) -> None:
        self._select, self._clause = select, select.args.get("group")
        self._items, self._sets = _keys_and_sets(self._clause) if self._clause else ([], None)
        if self._clause and not self._items:
            refuse(self._clause, "GROUP BY needs a column.", "GROUP")
        self.keys: list[Expr] = []
        self._written: list[tuple[Expr, Any]] = []  # each key, with its place in the script
        self._places: list[set[int]] = []  # of the keys in each set
        self._set_number = Column(t.INT, "grouping__id")
        self._flags: dict[Column, Expr] = {}  # each call of grouping, with its argument
        self._new: dict[Hashable, Expr] = {}  # what stands for an expression after the grouping
        self._gone: frozenset[Column] = frozenset()
        self._named_at: dict[Expr, Any] = {}

    @property
    def has_sets(self) -> bool:
        return self._sets is not None

    def marker(self, scope: QueryScope, node: Any) -> Expr | None:
        """Translate GROUPING__ID and grouping(key), which tell the sets apart."""
        if not self.has_sets or scope.aggregates is None:
            return None
        if isinstance(node, exp.Column) and node.name.lower() == "grouping__id":
            return self._set_number
        if not isinstance(node, exp.Anonymous) or node.name.lower() != "grouping":
            return None
        count_arguments("grouping", node.expressions, 1, 1)
        key = scope.expr(node.expressions[0])
        flag = Column(t.INT, f"grouping({key.text})")
        self._flags[flag] = key
        return flag

    def read(self, scope: QueryScope, outputs: Sequence[Expr]) -> None:
        """Translate the keys. A key is an expression, or the alias or number of an output."""

        def key(item: Any) -> Expr:
            with errors_at(item):
                return op.keyed(numbered(item, outputs) or scope.expr(item))

        keys = list(map(key, self._items))
        self._written = list(zip(keys, self._items, strict=True))
        unique = {signature(key): key for key in keys}
        self.keys, places = list(unique.values()), {own: at for at, own in enumerate(unique)}
        for members in self._sets or []:
            found = [places.get(signature(key(item))) for item in members]
            if None in found:
                refuse(
                    members[found.index(None)],
                    "Each key of a grouping set must also be in GROUP BY.",
                )
            self._places.append({place for place in found if place is not None})

    def after(self, node: n.Node, scope: QueryScope, further: Sequence[Expr]) -> n.Group:
        """Group the rows by the keys and by `further` ones, with the scope's aggregates."""
        for key, item in self._written:
            if not node.column_set.issuperset(columns_in([key])):
                refuse(item, "GROUP BY cannot hold an aggregate. Group by the other columns.")
        written = list({signature(key): key for key in [*self.keys, *further]}.values())
        self._gone, self._named_at, keys = node.column_set, scope.places, written
        if self.has_sets:
            node = _for_each_set(node, written, self._places)
            keys, written = list(node.added), [*written, self._set_number]
        columns = {Column(key.type, key.text): key for key in keys}
        self._new = dict(zip(map(signature, written), columns, strict=True))
        self._new.update({flag: self._bit(flag, key) for flag, key in self._flags.items()})
        return n.Group([node], columns, list((scope.aggregates or {}).values()), always=not keys)

    def _bit(self, flag: Column, key: Expr) -> Expr:
        last_first = list(map(signature, reversed(self.keys)))
        if signature(key) not in last_first:
            raise QueryError(f"{flag.text} needs one of the keys of GROUP BY.")
        shift = last_first.index(signature(key))
        bit = strict(lambda number: (number >> shift) & 1)
        return call(f"bit {shift}", t.INT, bit, [self._new[self._set_number]], flag.text)

    def rewrite(self, expr: Expr) -> Expr:
        """Write the same expression in terms of the group's keys and aggregates."""
        expr = substituted(expr, self._new) if self._new else expr
        for column in columns_in([expr]):
            if column in self._gone:
                problem = (
                    f"{column.text} is not in GROUP BY, so the rows of a group may have different "
                    "values for it."
                )
                advice = f"Add it there, or use an aggregate such as max({column.text})."
                refuse(self._named_at.get(column, self._select), f"{problem} {advice}")
        return expr


def _keys_and_sets(group: Any) -> tuple[list[Any], list[Sequence[Any]] | None]:
    """List the keys of GROUP BY, and the sets of them to group by if there are several."""
    only(group, "expressions", "rollup", "cube", "grouping_sets")
    parts = list(group.iter_expressions())
    keys = list(without_brackets([part for part in parts if not isinstance(part, _KINDS)]))
    special = [part for part in parts if isinstance(part, _KINDS)]
    if not special:
        return keys, None
    kind = special[0]
    follows_keys = isinstance(kind, exp.GroupingSets) and kind.arg_key != "expressions"
    if special[1:] or (keys and kind.expressions and not follows_keys):
        refuse(group, "Write GROUP BY a, b and then one WITH ROLLUP, WITH CUBE or GROUPING SETS.")
    if isinstance(kind, exp.GroupingSets):
        sets: list[Sequence[Any]] = list(map(_members, kind.expressions))
        return keys or [key for members in sets for key in members], sets
    keys = keys or kind.expressions
    sizes = range(len(keys) + 1)
    if isinstance(kind, exp.Rollup):
        return keys, [keys[:size] for size in sizes]
    if len(keys) > _MOST_CUBED:
        refuse(
            group,
            f"A CUBE may have at most {_MOST_CUBED} keys. List the combinations that you need "
            "with GROUPING SETS.",
            "CUBE",
        )
    return keys, [members for size in sizes for members in combinations(keys, size)]


def _members(item: Any) -> list[Any]:
    return item.expressions if isinstance(item, exp.Tuple) else [item.unnest()]


def _for_each_set(node: n.Node, keys: Sequence[Expr], sets: Sequence[set[int]]) -> n.Explode:
    """Repeat each row for each set of places in the keys, with NULL for the other keys.

    The last column that is added is GROUPING__ID, with a bit for each key that is left out.
    """
    places = range(len(keys))
    chosen = {sum(1 << places[-1] - at for at in places if at not in own): own for own in sets}

    def rows(*values: Any) -> list[Row]:
        return [
            (*(values[at] if at in own else None for at in places), number)
            for number, own in chosen.items()
        ]

    text = f"repeat the row for {len(chosen)} grouping sets"
    added = [*(Column(key.type, key.text) for key in keys), Column(t.INT, "grouping__id")]
    return n.Explode([node], call("grouping sets", t.LOOSE, lenient(rows), keys, text), added)
