"""The FROM clause: tables, subqueries, samples, lateral views and joins."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from sqlglot import exp

from mrlab.hive.catalog import Catalog
from mrlab.hive.expressions import Named, Scope, generated
from mrlab.hive.functions import bucket_of
from mrlab.hive.metastore import Table
from mrlab.hive.parsing import errors_at, items_in, offset_of, only, refuse, whole_number_in
from mrlab.hive.scopes import Merged, QueryScope
from mrlab.relational import nodes as n
from mrlab.relational import operators as op
from mrlab.relational.expressions import Column, Expr
from mrlab.relational.pushdown import filtered, joined_on
from mrlab.relational.sources import Delimited, InlineRows

Hints = dict[str, Any]  # the tables of /*+ MAPJOIN(t) */, each with its SELECT
_HINTS = "MAPJOIN", "STREAMTABLE"  # the second only chooses which side a reducer holds in memory


class Relation(NamedTuple):
    node: n.Node
    columns: list[Named]


def named(node: n.Node, alias: str) -> Relation:
    return Relation(node, [Named(alias, column.text, column) for column in node.columns])


@dataclass
class FromClause:
    catalog: Catalog
    subquery: Callable[[Any], n.Node]
    views: Mapping[str, n.Node]  # from WITH

    def of(self, select: Any) -> Relation:
        if not select.args.get("from_"):
            return Relation(n.Scan(InlineRows("one empty row", [], [()])), [])
        small = _hinted(select)
        relation = self._table(_first_table(select))
        steps = [*select.args.get("joins", []), *select.args.get("laterals", [])]
        for step in sorted(steps, key=lambda step: offset_of(step) or 0):
            is_join = isinstance(step, exp.Join)
            relation = self._join(relation, step, small) if is_join else _lateral(relation, step)
        if small:  # as in Hive, a hint that cannot be followed is passed over
            tables = select.find_all(exp.Table, exp.Subquery)
            known = {name.lower() for each in tables for name in (each.name, each.alias)}
            for name in sorted(small.keys() - known):
                refuse(
                    select, f"MAPJOIN names {name}, which is not a table of this query.", "MAPJOIN"
                )
        return relation

    def _table(self, node: Any) -> Relation:
        if not isinstance(node, exp.Table | exp.Subquery):
            refuse(node, "FROM takes a table, or a query in brackets.")
        only(node, "this", "db", "alias", "sample")
        if node.args.get("alias"):
            only(node.args["alias"], "this")
        alias, table = node.alias or (node.name if isinstance(node, exp.Table) else ""), None
        if isinstance(node, exp.Subquery):
            inner = self.subquery(node.this)
        elif not node.db and (view := self.views.get(node.name.lower())):
            inner = n.project(view, view.columns)
        else:
            table = self.catalog.table_at(node)
            with errors_at(node):
                inner = self.catalog.rows_of(table)
        relation, sample = named(inner, alias.lower()), node.args.get("sample")
        return _sampled(relation, sample, table) if sample else relation

    def _join(self, left: Relation, step: Any, hinted: Hints) -> Relation:
        only(step, "this", "on", "using", "side", "kind")
        right, side, kind = self._table(step.this), step.side.lower(), step.kind.lower()
        is_plain = kind in ("", "inner", "cross")
        if not (is_plain or (kind == "outer" and side) or (kind, side) == ("semi", "left")):
            refuse(step, "A join must be INNER, LEFT, RIGHT, FULL, CROSS or LEFT SEMI.", kind)
        aliases = [{each.table for each in relation.columns} for relation in (left, right)]
        if twice := aliases[0] & aliases[1] - {""}:
            advice = "Give one another name, as in t AS other."
            refuse(step, f"Two tables are named {twice.pop()}. {advice}")
        columns = left.columns + right.columns
        join = n.Join((left.node, right.node), "semi" if kind == "semi" else side or "inner")
        if on := step.args.get("on"):
            join = joined_on(join, QueryScope(columns, "ON").condition(on))
        elif step.args.get("using"):
            equal, columns = _using(left, right, step)
            join = joined_on(join, equal)
        elif side:
            refuse(step, "This join needs ON, with a condition.", side)
        small = self._small_side(join, aliases, hinted)
        return Relation(replace(join, small=small), left.columns if kind == "semi" else columns)

    def _small_side(self, join: n.Join, aliases: list[set[str]], hinted: Hints) -> int | None:
        """Choose the side to cache. No task could know which of its rows find no partner at all."""
        sides = [s for s in (1, 0) if not join.keeps(s) and not (join.kind == "semi" and s == 0)]
        for side in sides:
            if len(aliases[side]) == 1 and hinted.pop(min(aliases[side]), None):
                return side
        return next((side for side in sides if self._is_small(join.inputs[side])), None)

    def _is_small(self, node: n.Node) -> bool:
        while isinstance(node, n.Filter | n.Project):
            node = node.child
        source = node.source if isinstance(node, n.Scan) else None
        return isinstance(source, Delimited) and self.catalog.is_small(source)


def _first_table(select: Any) -> Any:
    """Find the table after FROM, and move any joins that hang on it to the SELECT.

    sqlglot puts them on the table in FROM a JOIN b SELECT ..., and in FROM (a JOIN b).
    """
    clause = select.args["from_"]
    while True:
        table = clause.this
        select.set("joins", [*(table.args.pop("joins", None) or []), *select.args.get("joins", [])])
        is_bracket = isinstance(table, exp.Subquery) and table.is_wrapper
        if not (is_bracket and isinstance(table.this, exp.Table | exp.Subquery)):
            return table
        clause.set("this", table.this)


def _using(left: Relation, right: Relation, step: Any) -> tuple[Expr, list[Named]]:
    """Give the condition for USING, and the join's columns, with the shared ones first."""
    equal, shared, side = [], {}, step.side.lower()
    for item in step.args["using"]:
        name = item.name.lower()
        with errors_at(item):
            a, b = (QueryScope(s.columns, "USING").look_up(name, s.columns) for s in (left, right))
            equal.append(op.compare("=", a, b))
            shared[name] = b if side == "right" else a
            if side == "full":
                shared[name] = replace(op.choice([op.is_null(a)], [b, a]), text=name)
    own = [Merged(*c) if c.name in shared else c for c in left.columns + right.columns]
    return op.all_of(equal), [Named("", name, expr) for name, expr in shared.items()] + own


def _hinted(select: Any) -> Hints:
    hints = items_in(select, "hint")
    for hint in hints:
        if not isinstance(hint, exp.Anonymous) or hint.name.upper() not in _HINTS:
            word = getattr(hint, "name", "")  # a hint that does not parse is a plain string
            refuse(
                select,
                "The only hints are /*+ MAPJOIN(table) */ and STREAMTABLE.",
                word or "SELECT",
            )
    small = [hint for hint in hints if hint.name.upper() == "MAPJOIN"]
    return {table.name.lower(): select for hint in small for table in hint.expressions}


def _lateral(relation: Relation, step: Any) -> Relation:
    only(step, "this", "view", "outer", "alias")
    alias = step.args.get("alias")
    names = [name.name.lower() for name in alias.columns] if alias else []
    node, added = exploded(*relation, step.this, names, bool(step.args.get("outer")))
    return Relation(node, relation.columns + [Named(step.alias.lower(), c.text, c) for c in added])


def exploded(
    node: n.Node, columns: list[Named], call: Any, names: list[str], outer: bool
) -> tuple[n.Node, list[Column]]:
    rows, types = generated(QueryScope(columns, "explode"), call)
    if names and len(names) != len(types):
        refuse(call, f"This gives the columns {', '.join(types)}, so AS needs {len(types)} names.")
    added = list(map(Column, types.values(), names or types))
    return n.Explode([node], rows, added, outer), added


def _sampled(relation: Relation, sample: Any, table: Table | None) -> Relation:
    """Hash the column, and keep one remainder. If the buckets are those, read only their files."""
    only(sample, "bucket_numerator", "bucket_denominator", "bucket_field")
    of = whole_number_in(sample.args.get("bucket_denominator") or sample, "OUT OF", 1, 2**31)
    chosen = whole_number_in(sample.args["bucket_numerator"], "BUCKET", 1, of) - 1
    on, own = sample.args.get("bucket_field"), table.clustered_by if table else []
    has_column = isinstance(on, exp.Identifier) if on else own
    if not has_column:
        refuse(sample, "Name a column to sample by: TABLESAMPLE (BUCKET 1 OUT OF 4 ON column).")
    names = [on.name.lower()] if on else own
    scope = Scope(relation.columns, "TABLESAMPLE")
    with errors_at(on or sample):
        bucket = bucket_of([scope.look_up(name, relation.columns) for name in names], of)
    node = relation.node
    if table and names == own and not table.external:
        assert isinstance(node, n.Scan) and isinstance(node.source, Delimited)
        shared = math.gcd(of, table.buckets)
        files = "|".join(f"{b:06}_" for b in range(chosen % shared, table.buckets, shared))
        node = n.Scan(replace(node.source, file_names=files if shared > 1 else ""))
    return Relation(filtered(node, op.compare("=", bucket, op.literal(chosen))), relation.columns)
