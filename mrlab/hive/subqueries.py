"""Subqueries in expressions, as joins. IN and EXISTS are semi-joins, and with NOT anti-joins."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from sqlglot import exp

from mrlab.errors import QueryError
from mrlab.hive.ordering import Rewrite
from mrlab.hive.parsing import errors_at, only, refuse
from mrlab.hive.scopes import QueryScope
from mrlab.relational import nodes as n
from mrlab.relational import operators as op
from mrlab.relational.expressions import Expr, columns_in, substituted
from mrlab.relational.functions.randomness import is_random
from mrlab.relational.pushdown import joined_on

_TRUE, _FALSE = op.literal(True), op.literal(False)


class Subquery(NamedTuple):
    """These are the rows of a subquery, for all rows of the query around it at once."""

    node: n.Node
    values: Sequence[Expr]  # its SELECT list
    links: Sequence[Expr] = ()  # the conditions that tie its rows to a row of the outer query
    # If it aggregates without GROUP BY, it gives these values for an outer row that has no partner.
    if_empty: Sequence[Expr] | None = None


Translate = Callable[[Any, QueryScope], Subquery]


class _Join(NamedTuple):
    tree: Any
    kind: str
    right: n.Node
    conditions: Sequence[Expr]
    in_memory: bool


class Subqueries:
    """This collects the joins that a clause's subqueries need, until `after` adds them."""

    def __init__(self, translate: Translate) -> None:
        self._translate = translate
        self._joins: list[_Join] = []

    def keep_rows(self, scope: QueryScope, condition: Any) -> list[Expr]:
        """Translate a condition that all rows must meet. Return the parts that no join tests."""
        tests = [self._required(scope, part) for part in _conjuncts_in(condition)]
        return [part for test in tests for part in op.conjuncts(test)]

    def _required(self, scope: QueryScope, test: Any) -> Expr:
        inner, negated = test, False
        while isinstance(inner, exp.Not | exp.Paren):
            inner, negated = inner.this, negated != isinstance(inner, exp.Not)
        if not isinstance(inner, exp.In | exp.Exists) or not is_subquery(inner):
            return scope.condition(test)
        with errors_at(inner):
            left, query = self._sides(scope, inner)
            if query.if_empty is not None:
                holds = self._of_one_row(inner, left, query)
                return op.negation(holds) if negated else holds
            self._join(inner, "anti" if negated else "semi", _matches(left, query))
            if negated and left:
                self._join(inner, "anti", _unknowns(left, query), in_memory=not query.links)
        return _TRUE

    def value(self, scope: QueryScope, tree: Any) -> Expr:
        """Translate a subquery whose answer is needed as a value, as under OR or in CASE."""
        if not isinstance(tree, exp.In | exp.Exists):
            return self._scalar(tree, self._translate(tree, scope))
        left, query = self._sides(scope, tree)
        if query.if_empty is not None:
            return self._of_one_row(tree, left, query)
        found = self._marked(tree, "mark", _matches(left, query))[0]
        if not left:
            return found
        unknown = self._marked(tree, "mark", _unknowns(left, query), not query.links)[0]
        answer = op.choice([found, unknown], [_TRUE, op.literal(None), _FALSE])
        return replace(answer, text=f"{left.text} IN (the subquery)")

    def _sides(self, scope: QueryScope, tree: Any) -> tuple[Expr | None, Subquery]:
        if isinstance(tree, exp.Exists):
            only(tree, "this")
            limit = tree.this.args.get("limit")
            if limit and limit.text("expression") == "1" and not tree.this.args.get("offset"):
                limit.pop()  # it cannot change whether there is a row
            return None, self._translate(tree.this, scope)
        only(tree, "this", "query")
        if isinstance(tree.this, exp.Tuple):
            raise QueryError("IN with a subquery compares one column. For several, use EXISTS.")
        if is_random([left := scope.expr(tree.this)]):
            raise QueryError("Select the random value in a subquery in FROM, and test it by name.")
        return left, self._translate(tree.args["query"], scope)

    def _of_one_row(self, tree: Any, left: Expr | None, query: Subquery) -> Expr:
        return op.compare("=", left, self._scalar(tree, query)) if left else _TRUE

    def _scalar(self, tree: Any, query: Subquery) -> Expr:
        _only_value(query)
        found, value = self._marked(tree, "scalar", query, in_memory=not query.links)
        if query.if_empty is None:
            return value
        return replace(op.choice([found], [value, query.if_empty[0]]), text=value.text)

    def _marked(self, tree: Any, kind: str, query: Subquery, in_memory: bool = False) -> list[Expr]:
        """Join so that each row stays. Return whether it has a partner, and the partner's value."""
        columns = query.node.columns
        node = n.project(query.node, [op.literal(True, "partner"), *columns])
        mark, *new = node.columns
        names = dict(zip(columns, new, strict=True))
        links = [substituted(link, names) for link in query.links]
        self._join(tree, kind, Subquery(node, (), links), in_memory)
        found = replace(op.negation(op.is_null(mark)), text="has a partner")
        return [found, *(substituted(value, names) for value in query.values[:1])]

    def _join(self, tree: Any, kind: str, query: Subquery, in_memory: bool = False) -> None:
        node = query.node
        if not query.links and kind != "scalar":  # it only matters whether there is any row
            node, in_memory = n.Limit([node], 1), True
        self._joins.append(_Join(tree, kind, node, query.links, in_memory))

    def after(self, node: n.Node, rewrite: Rewrite = lambda expr: expr) -> n.Node:
        for tree, kind, right, conditions, in_memory in self._joins:
            join = n.Join((node, right), kind, small=1 if in_memory else None)
            own = list(map(rewrite, conditions))
            if not (node.column_set | right.column_set).issuperset(columns_in(own)):
                refuse(
                    tree,
                    "This subquery names a column that it cannot use here. It can use only the "
                    "columns of the query directly around it, and after GROUP BY only the keys.",
                )
            node = joined_on(join, op.all_of(own)) if own else join
        self._joins = []
        return node


def is_subquery(tree: Any) -> bool:
    if isinstance(tree, exp.In):
        return bool(tree.args.get("query"))
    return isinstance(tree, exp.Exists | exp.Subquery)


def _only_value(query: Subquery) -> Expr:
    if len(query.values) != 1:
        raise QueryError(f"This subquery must give one column, and gives {len(query.values)}.")
    return query.values[0]


def _matches(left: Expr | None, query: Subquery) -> Subquery:
    if not left:
        return query
    return query._replace(links=[*query.links, op.compare("=", left, _only_value(query))])


def _unknowns(left: Expr, query: Subquery) -> Subquery:
    """Match the rows that may or may not equal `left`, because one of the two is NULL.

    With one such row, NOT IN is not true. Of a value, it only matters here whether it is NULL.
    """
    left, right = op.comparable(left, _only_value(query))
    linked = [column for column in columns_in(query.links) if column in query.node.column_set]
    node = n.distinct(n.project(query.node, [op.is_null(right), *linked]))
    is_null, *new = node.columns
    links = [substituted(link, dict(zip(linked, new, strict=True))) for link in query.links]
    return Subquery(node, (), [*links, op.connective("OR", op.is_null(left), is_null)])


def _conjuncts_in(tree: Any) -> list[Any]:
    """List the parts of a condition that AND joins."""
    parts, waiting = [], [tree]
    while waiting:
        part = waiting.pop()
        if isinstance(part, exp.And):
            waiting += [part.expression, part.this]
        elif isinstance(part, exp.Paren):
            waiting.append(part.this)
        else:
            parts.append(part)
    return parts
