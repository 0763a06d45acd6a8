"""A query as relational steps, in the order that SQL means them: FROM, WHERE, GROUP BY, and on."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from sqlglot import exp

from mrlab.errors.messages import suggestion
from mrlab.hive.catalog import Catalog
from mrlab.hive.expressions import GENERATORS, Named, Scope
from mrlab.hive.parsing import errors_at, items_in, only, refuse, whole_number_in
from mrlab.hive.tables import FromClause, exploded, named
from mrlab.relational import nodes as n
from mrlab.relational import operators as op
from mrlab.relational.expressions import Column, Const, Expr, columns_in, signature, substituted
from mrlab.relational.pushdown import filtered
from mrlab.relational.sources import InlineRows

_ENDING = "order", "limit", "with_"


@dataclass(frozen=True)
class Queries:
    catalog: Catalog
    views: Mapping[str, n.Node] = field(default_factory=dict)

    def query(self, tree: Any) -> n.Node:
        own = self.with_views(tree)
        if isinstance(tree, exp.Select):
            return _Select(own, tree).node()
        if isinstance(tree, exp.Union):
            node = own._union(tree)
        elif isinstance(tree, exp.Subquery):
            only(tree, "this", *_ENDING)
            node = own.query(tree.this)
        elif isinstance(tree, exp.Values):
            return _values(tree)
        else:
            rule = "A query is SELECT, or several with UNION. For INTERSECT or EXCEPT, use a join."
            refuse(tree, rule)
        keys = _sort_keys(tree, Scope(named(node, "").columns, "ORDER BY"), node.columns)
        return _ended(node, tree, keys)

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
            node = _united(node, self.query(link.expression), link.expression)
            if link is last_distinct:
                node = n.distinct(_comparable(node, link))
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


class _Select:
    def __init__(self, queries: Queries, tree: Any) -> None:
        clauses = "expressions from_ joins laterals where group having distinct hint"
        only(tree, *clauses.split(), *_ENDING)
        self.tree = tree
        self.rows, self.columns = FromClause(queries.catalog, queries.query, queries.views).of(tree)
        if where := tree.args.get("where"):
            condition = _condition(Scope(self.columns, "WHERE"), where.this)
            self.rows = filtered(self.rows, condition)
        self.scope = Scope(self.columns, "SELECT", aggregates={})
        if not tree.expressions:
            refuse(tree, "SELECT needs a column, or *.", "SELECT")
        self.outputs: list[Named] = []
        for item in tree.expressions:
            self.outputs += self._outputs_of(item)

    def _outputs_of(self, item: Any) -> list[Named]:
        if item.is_star and not isinstance(item, exp.Subquery):
            return self._star(item)
        aliases = [item.alias.lower()] if item.alias else []
        if isinstance(item, exp.Aliases):
            aliases = [name.name.lower() for name in item.aliases]
        bare = item.this if isinstance(item, exp.Alias | exp.Aliases) else item
        if isinstance(bare, exp.Anonymous) and bare.name.lower() in GENERATORS:
            if len(self.tree.expressions) > 1:
                refuse(bare, f"Beside other columns, {bare.name} needs a LATERAL VIEW.")
            self.rows, added = exploded(self.rows, self.columns, bare, aliases, outer=False)
            return [Named("", column.text, column) for column in added]
        if len(aliases) > 1:
            refuse(item, "This is one column, so it takes one name.")
        is_named = isinstance(bare, exp.Column | exp.Dot)
        name = bare.name.lower() if is_named else f"_c{len(self.outputs)}"
        return [Named("", (aliases or [name])[0], self.scope.expr(bare))]

    def _star(self, item: Any) -> list[Named]:
        only(item.this if isinstance(item, exp.Column) else item)
        table = item.table.lower() if isinstance(item, exp.Column) else None
        found = [each for each in self.columns if table in (None, each.table)]
        if not found:
            hint = table and suggestion(table, {each.table for each in self.columns})
            refuse(item, f"There is no table {table or 'for *'} here.{hint or ' Name it in FROM.'}")
        self.scope.places.update((each.expr, item) for each in found)
        return found

    def node(self) -> n.Node:
        tree, exprs = self.tree, [each.expr for each in self.outputs]
        keys = self._group_keys()
        # In HAVING, an alias gives way to a column that is grouped by.
        key_set = set(keys)
        grouped = {each.name for each in self.columns if each.expr in key_set}
        aliases = {name: expr for name, expr in self._aliases().items() if name not in grouped}
        tests = []
        if having := tree.args.get("having"):
            scope = replace(self.scope, clause="HAVING", aliases=aliases)
            tests.append(_condition(scope, having.this))
        scope = replace(self.scope, clause="ORDER BY", aliases=self._aliases())
        order = _sort_keys(tree, scope, exprs)
        node = self.rows
        if keys or having or self.scope.aggregates:
            node = self._grouped(node, keys)
            exprs, tests = (self._over(node, each, "GROUP BY") for each in (exprs, tests))
            order = self._order_over(node, order, "GROUP BY")
        for test in tests:
            node = n.Filter([node], [test])
        if distinct := tree.args.get("distinct"):
            only(distinct)
            node = n.Group([node], {Column(e.type, e.text): e for e in exprs})
            _comparable(node, tree)
            order = self._order_over(node, order, "SELECT DISTINCT")
            exprs = list(node.columns)
        return n.project(_ended(node, tree, order), exprs, [each.name for each in self.outputs])

    def _aliases(self) -> dict[str, Expr]:
        """Give the outputs by name, leaving out any name that stands for two different things."""
        meanings = {(each.name, signature(each.expr)): each for each in self.outputs}.values()
        names = Counter(each.name for each in meanings)
        return {each.name: each.expr for each in meanings if names[each.name] == 1}

    def _group_keys(self) -> list[Expr]:
        """Translate GROUP BY. A key is an expression, or the alias or number of an output."""
        if not (group := self.tree.args.get("group")):
            return []
        only(group, "expressions")
        if not group.expressions:
            refuse(group, "GROUP BY needs a column.", "GROUP")
        names = {each.name for each in self.columns}
        aliases = {name: expr for name, expr in self._aliases().items() if name not in names}
        scope = Scope(self.columns, "GROUP BY", aliases=aliases)
        outputs, keys = [each.expr for each in self.outputs], []
        for item in group.expressions:
            key = _numbered(item, outputs) or scope.expr(item)
            if not self.rows.column_set.issuperset(columns_in([key])):
                refuse(item, "GROUP BY cannot hold an aggregate. Group by the other columns.")
            with errors_at(item):
                keys.append(op.keyed(key))
        return keys

    def _grouped(self, node: n.Node, keys: list[Expr]) -> n.Group:
        unique = {signature(key): key for key in keys}.values()
        aggregates = list((self.scope.aggregates or {}).values())
        columns = {Column(key.type, key.text): key for key in unique}
        return n.Group([node], columns, aggregates, always=not keys)

    def _order_over(self, group: n.Group, order: list[n.SortKey], clause: str) -> list[n.SortKey]:
        exprs = self._over(group, [key.expr for key in order], clause)
        return [key._replace(expr=expr) for key, expr in zip(order, exprs, strict=True)]

    def _over(self, group: n.Group, exprs: list[Expr], clause: str) -> list[Expr]:
        """Write the same expressions in terms of the group's keys and aggregates."""
        keys = {signature(key): column for column, key in group.keys.items()}
        exprs = [substituted(expr, keys) for expr in exprs]
        for column in columns_in(exprs):
            if column not in group.column_set:
                problem = f"{column.text} is not in {clause}, so a group has no one value for it."
                other = f", or write such as max({column.text})" if clause == "GROUP BY" else ""
                refuse(self.scope.places.get(column, self.tree), f"{problem} Add it there{other}.")
        return exprs


def _condition(scope: Scope, node: Any) -> Expr:
    with errors_at(node):
        return op.condition(scope.expr(node))


def _numbered(item: Any, outputs: Sequence[Expr]) -> Expr | None:
    if isinstance(item, exp.Literal) and not item.is_string:
        return outputs[whole_number_in(item, "The number of a column", 1, len(outputs)) - 1]
    return None


def _sort_keys(tree: Any, scope: Scope, outputs: Sequence[Expr]) -> list[n.SortKey]:
    keys = []
    for item in items_in(tree, "order"):
        only(item, "this", "desc", "nulls_first")
        if item.this.is_string:
            refuse(
                item, "In Hive this is text, and no column. Write the name bare, or in `backticks`."
            )
        with errors_at(item):
            expr = op.keyed(_numbered(item.this, outputs) or scope.expr(item.this))
        descending = bool(item.args.get("desc"))
        if bool(item.args.get("nulls_first")) == descending:  # NULL is not to be the lowest
            keys.append(n.SortKey(op.is_null(expr), descending))
        keys.append(n.SortKey(expr, descending))
    return keys


def _ended(node: n.Node, tree: Any, order: list[n.SortKey]) -> n.Node:
    node = n.Sort([node], order) if order else node
    if limit := tree.args.get("limit"):
        only(limit, "expression")
        return n.Limit([node], whole_number_in(limit.expression, "LIMIT", 0, 2**31))
    return node


def _comparable(node: n.Node, tree: Any) -> n.Node:
    with errors_at(tree):
        for column in node.columns:
            op.keyed(column)
    return node


def _united(left: n.Node, right: n.Node, place: Any) -> n.Union:
    widths = len(left.columns), len(right.columns)
    if widths[0] != widths[1]:
        refuse(place, f"One side of UNION has {widths[0]} columns, and the other {widths[1]}.")
    with errors_at(place):
        columns = list(map(op.unified, zip(left.columns, right.columns, strict=True)))
    return n.union([left, right], list(zip(*columns, strict=True)))


def _values(tree: Any) -> n.Node:
    only(tree, "expressions")
    scope = Scope([], "VALUES")
    rows = [list(map(scope.expr, row.expressions)) for row in tree.expressions]
    for row, node in zip(rows, tree.expressions, strict=True):
        if len(row) != len(rows[0]) or not row:
            refuse(node, f"This row has {len(row)} values, and the first has {len(rows[0])}.")
    with errors_at(tree):
        columns = list(map(op.unified, zip(*rows, strict=True)))
    values = [[each.value for each in column if isinstance(each, Const)] for column in columns]
    named = [Column(column[0].type, f"column {at + 1}") for at, column in enumerate(columns)]
    return n.Scan(InlineRows("values", named, list(zip(*values, strict=True))))
