"""The clauses that end a query: ORDER BY, SORT BY, DISTRIBUTE BY, CLUSTER BY and LIMIT."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from sqlglot import exp

from mrlab.hive.functions import bucket_of
from mrlab.hive.parsing import errors_at, items_in, only, refuse, whole_number_in
from mrlab.hive.scopes import QueryScope
from mrlab.relational import nodes as n
from mrlab.relational import operators as op
from mrlab.relational.expressions import Expr, listed

CLAUSES = "order", "sort", "distribute", "cluster", "limit", "offset"
_CLASHES = ("order", "sort"), ("cluster", "order"), ("cluster", "sort"), ("cluster", "distribute")

Rewrite = Callable[[Expr], Expr]


@dataclass(frozen=True)
class Ending:
    tree: Any
    keys: list[n.SortKey]
    spread: list[Expr]  # what chooses a row's reducer

    @classmethod
    def of(cls, tree: Any, scope: QueryScope, outputs: Sequence[Expr]) -> "Ending":
        for first, second in _CLASHES:
            if tree.args.get(first) and tree.args.get(second):
                problem = f"A query cannot have both {first.upper()} BY and {second.upper()} BY."
                refuse(tree.args[second], problem, second)
        keys: dict[str, list[n.SortKey]] = {}
        for clause in "order", "sort", "distribute", "cluster":
            own = replace(scope, clause=f"{clause.upper()} BY")
            keys[clause] = sort_keys(items_in(tree, clause), own, outputs)
        for item in items_in(tree, "distribute"):
            if item.args.get("desc"):
                refuse(item, "DISTRIBUTE BY does not sort. Put DESC in SORT BY.")
        spread = [key.expr for key in keys["distribute"] + keys["cluster"]]
        return cls(tree, keys["order"] + keys["sort"] + keys["cluster"], spread)

    def rewritten(self, rewrite: Rewrite) -> "Ending":
        return Ending(self.tree, rewritten_keys(self.keys, rewrite), [*map(rewrite, self.spread)])

    def after(self, node: n.Node) -> n.Node:
        if self.tree.args.get("order"):  # it decides the whole order, wherever the rows were
            node = n.Sort([node], self.keys)
        elif self.keys or self.spread:
            node = n.Distribute([node], self.keys, self._hash())
        return self._limited(node)

    def _hash(self) -> Expr | None:
        if not self.spread:
            return None
        with errors_at(self.tree.args.get("distribute") or self.tree.args["cluster"]):
            return replace(bucket_of(self.spread, 2**31), text=f"hash({listed(self.spread)})")

    def _limited(self, node: n.Node) -> n.Node:
        limit, offset = self.tree.args.get("limit"), self.tree.args.get("offset")
        if not limit:
            if offset:
                refuse(offset, "OFFSET needs a LIMIT before it.", "OFFSET")
            return node
        skipped = _count_in(offset, "OFFSET") if offset else 0
        node = n.Limit([node], skipped + _count_in(limit, "LIMIT"))
        return n.Offset([node], skipped) if skipped else node


def _count_in(clause: Any, word: str) -> int:
    only(clause, "expression")
    return whole_number_in(clause.expression, word, 0, 2**31)


def numbered(item: Any, outputs: Sequence[Expr]) -> Expr | None:
    """Give the output that a number such as that in ORDER BY 2 stands for."""
    if outputs and isinstance(item, exp.Literal) and not item.is_string:
        return outputs[whole_number_in(item, "The number of a column", 1, len(outputs)) - 1]
    return None


def without_brackets(items: Sequence[Any]) -> Sequence[Any]:
    """Give the keys of a clause, which may stand in brackets, as in CLUSTER BY (a, b)."""
    if len(items) != 1 or items[0].args.get("desc"):
        return items
    first = items[0].this if isinstance(items[0], exp.Ordered) else items[0]
    return first.expressions if isinstance(first, exp.Tuple) and first.expressions else items


def sort_keys(items: Sequence[Any], scope: QueryScope, outputs: Sequence[Expr]) -> list[n.SortKey]:
    keys = []
    for item in without_brackets(items):
        descending, nulls_first, tree = False, True, item
        if isinstance(item, exp.Ordered):
            only(item, "this", "desc", "nulls_first")
            descending, tree = bool(item.args.get("desc")), item.this
            nulls_first = bool(item.args.get("nulls_first"))
        if tree.is_string and outputs:
            advice = "Write the column's name without quotes, or in `backticks`."
            refuse(item, f"In Hive this is text, and not a column. {advice}")
        with errors_at(item):
            expr = op.keyed(numbered(tree, outputs) or scope.expr(tree))
        if nulls_first == descending:  # NULL is not to be the lowest
            keys.append(n.SortKey(op.is_null(expr), descending))
        keys.append(n.SortKey(expr, descending))
    return keys


def rewritten_keys(keys: Sequence[n.SortKey], rewrite: Rewrite) -> list[n.SortKey]:
    return [key._replace(expr=rewrite(key.expr)) for key in keys]
