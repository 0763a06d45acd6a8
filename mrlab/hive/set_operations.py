"""UNION, INTERSECT and EXCEPT. The last two count each row's copies on both sides, in one job."""

from typing import Any

from sqlglot import exp

from mrlab.hive.parsing import errors_at, refuse
from mrlab.relational import nodes as n
from mrlab.relational import operators as op
from mrlab.relational import types as t
from mrlab.relational.aggregates import aggregate
from mrlab.relational.expressions import Expr, Row, call, strict


def comparable(node: n.Node, tree: Any) -> n.Node:
    with errors_at(tree):
        for column in node.columns:
            op.keyed(column)
    return node


def _unified(left: n.Node, right: n.Node, tree: Any) -> list[tuple[Expr, ...]]:
    """Give the columns of both sides, cast to their common types."""
    widths, word = (len(left.columns), len(right.columns)), tree.key.upper()
    if widths[0] != widths[1]:
        problem = (
            f"One side of {word} has {widths[0]} columns, and the other {widths[1]}. Both sides "
            "must have the same number."
        )
        refuse(tree.expression, problem)
    with errors_at(tree.expression):
        columns = list(map(op.unified, zip(left.columns, right.columns, strict=True)))
    return list(zip(*columns, strict=True))


def united(left: n.Node, right: n.Node, tree: Any) -> n.Union:
    return n.union([left, right], _unified(left, right, tree))


def compared(left: n.Node, right: n.Node, tree: Any) -> n.Node:
    """Translate INTERSECT or EXCEPT, for which NULL equals NULL."""
    intersects, distinct = isinstance(tree, exp.Intersect), tree.args.get("distinct")
    lefts, rights = _unified(left, right, tree)
    rows = [[*lefts, op.literal(1, "left"), op.literal(0, "right")]]
    rows.append([*rights, op.literal(0), op.literal(1)])
    both = comparable(n.union([left, right], rows), tree)
    *columns, on_left, on_right = both.columns
    counts = [aggregate("sum", side, f"copies on the {side.text}") for side in (on_left, on_right)]
    group = n.Group([both], {column: column for column in columns}, counts)

    def copies(on_left: int, on_right: int) -> list[Row]:
        if distinct:
            on_left, on_right = min(on_left, 1), min(on_right, 1)
        return [()] * (min(on_left, on_right) if intersects else on_left - on_right)

    text = f"keep what is on {'both sides' if intersects else 'the left only'}"
    kept = call(tree.key, t.LOOSE, strict(copies), [each.column for each in counts], text)
    return n.project(n.Explode([group], kept, []), columns)
