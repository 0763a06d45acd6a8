"""A query as relational steps: a SELECT, VALUES, or several queries with WITH or UNION."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from sqlglot import exp

from mrlab.hive import ordering, typed
from mrlab.hive.catalog import Catalog
from mrlab.hive.expressions import Scope
from mrlab.hive.parsing import errors_at, only, refuse
from mrlab.hive.scopes import QueryScope
from mrlab.hive.selects import Select, ended
from mrlab.hive.set_operations import comparable, compared, united
from mrlab.hive.subqueries import Subquery
from mrlab.hive.tables import FromClause
from mrlab.relational import nodes as n
from mrlab.relational import operators as op
from mrlab.relational.expressions import Column, Const
from mrlab.relational.functions.randomness import is_random
from mrlab.relational.sources import InlineRows

_ENDING = *ordering.CLAUSES, "with_"


@dataclass(frozen=True)
class Queries:
    catalog: Catalog
    views: Mapping[str, n.Node] = field(default_factory=dict)

    def query(self, tree: Any) -> n.Node:
        own = self.with_views(tree)
        if isinstance(tree, exp.Select):
            return own._select(tree).node()
        if isinstance(tree, exp.Union):
            node = own._union(tree)
        elif isinstance(tree, exp.Intersect | exp.Except):
            only(tree, "this", "expression", "distinct", *_ENDING)
            node = compared(own.query(tree.this), own.query(tree.expression), tree)
        elif isinstance(tree, exp.Subquery):
            only(tree, "this", *_ENDING)
            node = own.query(tree.this)
        elif isinstance(tree, exp.Values):
            return _values(tree)
        else:
            refuse(
                tree,
                "A query must be a SELECT, or several that are joined by UNION, INTERSECT or "
                "EXCEPT.",
            )
        return ended(node, tree)

    def _select(self, tree: Any, outer: QueryScope | None = None) -> Select:
        return Select(tree, FromClause(self.catalog, self.query, self.views), self._inner, outer)

    def _inner(self, tree: Any, outer: QueryScope) -> Subquery:
        """Translate a subquery that stands in an expression."""
        while isinstance(tree, exp.Subquery) and tree.is_wrapper:
            tree = tree.this
        if isinstance(tree, exp.Select):
            return self.with_views(tree)._select(tree, outer).subquery()
        node = self.query(tree)
        return Subquery(node, node.columns)

    def _union(self, tree: Any) -> n.Node:
        """Translate a chain of UNIONs, which is a tree as deep as the chain is long."""
        links, left = [tree], tree.this
        while isinstance(left, exp.Union) and not any(map(left.args.get, _ENDING)):
            links.append(left)
            left = left.this
        # The last UNION DISTINCT also removes the duplicates that any before it would.
        last_distinct = next((link for link in links if link.args.get("distinct")), None)
        node = self.query(left)
        for link in reversed(links):
            only(link, "this", "expression", "distinct", *_ENDING)
            node = united(node, self.query(link.expression), link)
            if link is last_distinct:
                node = n.distinct(comparable(node, link))
        return node

    def with_views(self, tree: Any) -> "Queries":
        if not (clause := tree.args.get("with_")):
            return self
        only(clause, "expressions")
        views = dict(self.views)
        own = replace(self, views=views)
        for view in clause.expressions:
            only(view, "this", "alias")
            only(view.args["alias"], "this")
            views[view.alias.lower()] = own.query(view.this)
        return own


def _values(tree: Any) -> n.Node:
    only(tree, "expressions")
    scope = Scope([], "VALUES")
    rows = [list(map(scope.expr, row.expressions)) for row in tree.expressions]
    for row, node in zip(rows, tree.expressions, strict=True):
        if len(row) != len(rows[0]) or not row:
            refuse(node, f"This row has {len(row)} values, and the first has {len(rows[0])}.")
        if is_random(row):
            refuse(node, "VALUES takes constants only. To use rand(), write INSERT ... SELECT.")
    with errors_at(tree):
        unified = typed.inserted_values if isinstance(tree.parent, exp.Insert) else op.unified
        columns = list(map(unified, zip(*rows, strict=True)))
    values = [[each.value for each in column if isinstance(each, Const)] for column in columns]
    named = [Column(column[0].type, f"column {at + 1}") for at, column in enumerate(columns)]
    return n.Scan(InlineRows("values", named, list(zip(*values, strict=True))))
