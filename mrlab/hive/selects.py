"""One SELECT as relational steps, in the order that SQL means them: FROM, WHERE, and so on."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from sqlglot import exp

from mrlab.errors import QueryError
from mrlab.errors.messages import suggestion
from mrlab.hive import ordering, windows
from mrlab.hive.expressions import Named
from mrlab.hive.functions.generators import GENERATORS
from mrlab.hive.group_by import GroupBy
from mrlab.hive.ordering import Ending, Rewrite
from mrlab.hive.parsing import only, refuse
from mrlab.hive.scopes import Merged, QueryScope
from mrlab.hive.set_operations import comparable
from mrlab.hive.subqueries import Subqueries, Subquery, Translate, is_subquery
from mrlab.hive.tables import FromClause, exploded, named
from mrlab.hive.transforms import transformed
from mrlab.relational import nodes as n
from mrlab.relational import operators as op
from mrlab.relational.expressions import (
    Call,
    Column,
    Const,
    Expr,
    columns_in,
    signature,
    substituted,
)
from mrlab.relational.functions.randomness import drawn_once, is_random
from mrlab.relational.pushdown import filtered

_CLAUSES = "expressions from_ joins laterals where group having distinct hint windows with_"


class Select:
    """If this is a subquery, its WHERE may name the columns of the `outer` scope."""

    def __init__(
        self, tree: Any, tables: FromClause, translate: Translate, outer: QueryScope | None = None
    ) -> None:
        only(tree, *_CLAUSES.split(), *ordering.CLAUSES)
        if not tree.expressions:
            refuse(tree, "SELECT needs a column, or *.", "SELECT")
        self.tree, self._files = tree, tables.catalog.files
        self.rows, self.columns = tables.of(tree)
        self._windows, self._group_by = windows.Windows(tree), GroupBy(tree)
        self._of_rows, self._of_groups = Subqueries(translate), Subqueries(translate)
        self.scope = QueryScope(self.columns, "SELECT", aggregates={}, special=self._special)
        self._links: list[Expr] = []  # the conditions of WHERE that name outer columns
        if where := tree.args.get("where"):
            self._filter(where.this, replace(self._row_scope("WHERE"), outer=outer))
        first = tree.expressions[0]
        self._script = first if isinstance(first, exp.QueryTransform) else None
        self.outputs: list[Named] = []
        for item in (self._script or tree).expressions:
            self.outputs += self._outputs_of(item)

    def _row_scope(self, clause: str) -> QueryScope:
        return replace(self.scope, clause=clause, aggregates=None)

    def _special(self, scope: QueryScope, node: Any) -> Expr | None:
        if isinstance(node, exp.Window):
            return self._windows.column(scope, node)
        if is_subquery(node):
            subqueries = self._of_rows if scope.aggregates is None else self._of_groups
            return subqueries.value(scope, node)
        if isinstance(node, exp.Anonymous) and node.name.lower() in windows.FUNCTIONS:
            example = f"{node.name}(...) OVER (PARTITION BY a ORDER BY b)"
            raise QueryError(f"{node.name} needs a window, as in {example}.")
        return self._group_by.marker(scope, node)

    def _filter(self, condition: Any, scope: QueryScope) -> None:
        tests = self._of_rows.keep_rows(scope, condition)
        self.rows = self._of_rows.after(self.rows)
        own: list[Expr] = []
        for test in tests:
            is_own = self.rows.column_set.issuperset(columns_in([test]))
            (own if is_own else self._links).append(test)
        if own:
            self.rows = filtered(self.rows, op.all_of(own))

    def _outputs_of(self, item: Any) -> list[Named]:
        if item.is_star and not isinstance(item, exp.Subquery):
            return self._star(item)
        aliases = [item.alias.lower()] if item.alias else []
        if isinstance(item, exp.Aliases):
            aliases = [name.name.lower() for name in item.aliases]
        bare = item.this if isinstance(item, exp.Alias | exp.Aliases) else item
        if isinstance(bare, exp.Anonymous) and bare.name.lower() in GENERATORS:
            if len(self.tree.expressions) > 1:
                refuse(
                    bare,
                    f"{bare.name} needs a LATERAL VIEW when other columns are selected with it.",
                )
            self.rows, added = exploded(self.rows, self.columns, bare, aliases, outer=False)
            return [Named("", column.text, column) for column in added]
        if len(aliases) > 1:
            refuse(item, "This is one column, so AS can give it only one name.")
        is_named = isinstance(bare, exp.Column | exp.Dot)
        name = bare.name.lower() if is_named else f"_c{len(self.outputs)}"
        return [Named("", (aliases or [name])[0], self.scope.expr(bare))]

    def _star(self, item: Any) -> list[Named]:
        only(item.this if isinstance(item, exp.Column) else item)
        table = item.table.lower() if isinstance(item, exp.Column) else None
        found = [each for each in self.columns if table in (None, each.table)]
        found = [each for each in found if table or not isinstance(each, Merged)]
        if not found:
            hint = table and suggestion(table, {each.table for each in self.columns})
            refuse(item, f"There is no table {table or 'for *'} here.{hint or ' Name it in FROM.'}")
        self.scope.places.update((each.expr, item) for each in found)
        return found

    def _aliases(self) -> dict[str, Expr]:
        """Give the outputs by name, leaving out any name that stands for two different things."""
        meanings = {(each.name, signature(each.expr)): each for each in self.outputs}.values()
        names = Counter(each.name for each in meanings)
        return {each.name: each.expr for each in meanings if names[each.name] == 1}

    def node(self, linked: Sequence[Expr] = ()) -> n.Node:
        """Give the steps. The `linked` expressions become further keys and further columns."""
        tree, exprs = self.tree, [each.expr for each in self.outputs]
        self._group_by.read(self._key_scope(), exprs)
        tests = self._having()
        scope = replace(self.scope, aliases=self._aliases())
        ending = None if self._script else Ending.of(tree, scope, exprs)
        node = self._of_rows.after(self.rows)
        if self._is_grouped:
            node = self._group_by.after(node, self.scope, linked)
        node, rewrite = self._with_draws(node, tests, ending)
        node = self._of_groups.after(node, rewrite)
        if tests:
            node = n.Filter([node], list(map(rewrite, tests)))
        node = self._windows.after(node, rewrite)
        exprs = list(map(rewrite, [*exprs, *linked]))
        if not ending:
            return self._through_script(node, exprs)
        ending = ending.rewritten(rewrite)
        if distinct := tree.args.get("distinct"):
            only(distinct)
            group = n.Group([node], {Column(e.type, e.text): e for e in exprs})
            node, exprs = comparable(group, tree), list(group.columns)
            ending = ending.rewritten(lambda expr: self._among_distinct(group, expr))
        names = [*(each.name for each in self.outputs), *(expr.text for expr in linked)]
        return n.project(ending.after(node), exprs, names)

    def _with_draws(
        self, node: n.Node, tests: Sequence[Expr], ending: Ending | None
    ) -> tuple[n.Node, Rewrite]:
        """Draw each rand() once for all clauses, and give the rewrite for those after GROUP BY."""
        grouped = self._group_by.rewrite
        outputs = [grouped(each.expr) for each in self.outputs]
        if is_random(self._group_by.keys) and is_random(outputs):
            advice = "Select it with AS and a name, and GROUP BY that name."
            refuse(
                self.tree,
                "Each rand() draws its own numbers, so the one in SELECT would differ from the "
                f"one in GROUP BY. {advice}",
                "SELECT",
            )
        # A window uses each of its sort keys twice: in the shuffle key, and to find ties.
        uses = [*tests, *self._windows.sort_exprs * 2]
        if ending:
            uses += [*ending.spread, *(key.expr for key in ending.keys)]
        node, fixed = drawn_once(node, [*outputs, *map(grouped, uses)])
        return node, lambda expr: fixed(grouped(expr))

    @property
    def _is_grouped(self) -> bool:
        args = self.tree.args
        return bool(args.get("group") or args.get("having") or self.scope.aggregates)

    def _key_scope(self) -> QueryScope:
        """In GROUP BY, an alias gives way to any column."""
        names = {each.name for each in self.columns}
        aliases = {name: expr for name, expr in self._aliases().items() if name not in names}
        return replace(self._row_scope("GROUP BY"), aliases=aliases)

    def _having(self) -> list[Expr]:
        """Translate HAVING, in which an alias gives way to a column that is grouped by."""
        if not (having := self.tree.args.get("having")):
            return []
        keys = set(self._group_by.keys)
        grouped = {each.name for each in self.columns if each.expr in keys}
        aliases = {name: expr for name, expr in self._aliases().items() if name not in grouped}
        scope = replace(self.scope, clause="HAVING", aliases=aliases)
        tests = self._of_groups.keep_rows(scope, having.this)
        if self._windows.columns.intersection(columns_in(tests)):
            refuse(
                having,
                "HAVING is applied before window functions are computed. Put this condition in "
                "the WHERE of an outer query.",
            )
        return tests

    def _among_distinct(self, group: n.Group, expr: Expr) -> Expr:
        expr = substituted(expr, {signature(key): column for column, key in group.keys.items()})
        for column in columns_in([expr]):
            if column not in group.column_set:
                problem = (
                    f"{column.text} is not in SELECT DISTINCT, so one result row could have "
                    "several values"
                )
                refuse(self.scope.places.get(column, self.tree), f"{problem} for it. Add it there.")
        return expr

    def _through_script(self, node: n.Node, inputs: Sequence[Expr]) -> n.Node:
        if self.tree.args.get("distinct"):
            refuse(
                self.tree,
                "DISTINCT cannot be used with TRANSFORM. Put one of them in a subquery.",
                "DISTINCT",
            )
        node = transformed(node, inputs, self._script, self._files)
        return ended(node, self.tree)

    def subquery(self) -> Subquery:
        """Give the rows for all outer rows at once, with the conditions that say whose they are."""
        if not self._links:
            node = self.node()
            return Subquery(node, node.columns)
        if self._script or self._windows or self.tree.args.get("limit") or self._group_by.has_sets:
            problem = "A subquery that names outer columns cannot have LIMIT, a window, a script"
            refuse(self.tree, f"{problem} or grouping sets. Use row_number() in a join.", "SELECT")
        linked = [side for link in self._links for side in self._own_sides(link)]
        node, width = self.node(linked), len(self.outputs)
        columns = dict(zip(map(signature, linked), node.columns[width:], strict=True))
        links = [substituted(link, columns) for link in self._links]
        return Subquery(node, node.columns[:width], links, self._if_empty())

    def _own_sides(self, link: Expr) -> Sequence[Expr]:
        """Find what the subquery must give for a condition to be tested in the join."""
        own = self.rows.column_set
        if isinstance(link, Call) and link.name == "=":
            for inner, outer in link.args, link.args[::-1]:
                if own.issuperset(columns_in([inner])) and own.isdisjoint(columns_in([outer])):
                    return [inner]
        columns = [column for column in columns_in([link]) if column in own]
        if columns and (self._is_grouped or self.tree.args.get("distinct")):
            problem = (
                "A subquery with an aggregate or DISTINCT can compare with outer columns only by"
            )
            refuse(self.tree.args["where"], f"{problem} =, and not by {link.text}.", "WHERE")
        return columns

    def _if_empty(self) -> list[Expr] | None:
        if not self._is_grouped or self.tree.args.get("group"):
            return None
        nothing = {
            each.column: Const(each.column.type, each.column.text, each.aggregator.of([]))
            for each in (self.scope.aggregates or {}).values()
        }
        values = [substituted(each.expr, nothing) for each in self.outputs]
        if self.tree.args.get("having") or columns_in(values):
            problem = (
                "A subquery that names outer columns and has no GROUP BY cannot have HAVING, or "
                "use those columns in its result."
            )
            refuse(self.tree, f"{problem} Join with a grouped query instead.", "SELECT")
        return values


def ended(node: n.Node, tree: Any) -> n.Node:
    """Add ORDER BY and the like to steps whose own columns are all that they can name."""
    scope = QueryScope(named(node, "").columns, "ORDER BY")
    return Ending.of(tree, scope, node.columns).after(node)
