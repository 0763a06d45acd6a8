"""The operators that look at one row at a time."""

from collections.abc import Sequence
from itertools import count

from mrlab.engine.runtime.context import Context
from mrlab.relational.closures import all_compiled, compiled, row_maker
from mrlab.relational.expressions import Column, Evaluate, Expr, Row
from mrlab.relational.nodes import Explode
from mrlab.relational.stages import Onward, Operator, Pairs


def filters(conditions: Sequence[Expr], layout: Sequence[Column]) -> list[Operator]:
    return list(map(_filter, conditions, all_compiled(conditions, layout)))


def _filter(condition: Expr, holds: Evaluate) -> Operator:
    return Operator(
        f"filter {condition.text}",
        lambda onward, ctx: lambda row: onward(row) if holds(row) else (),
    )


def compute(exprs: Sequence[Expr], layout: Sequence[Column], label: str) -> Operator:
    make = row_maker(exprs, layout)
    return Operator(label, lambda onward, ctx: lambda row: onward(make(row)))


def explode(node: Explode, layout: Sequence[Column]) -> Operator:
    rows_of, otherwise = compiled(node.rows, layout), [(None,) * len(node.added)] * node.outer

    def build(onward: Onward, ctx: Context) -> Onward:
        def each(row: Row) -> Pairs:
            for added in rows_of(row) or otherwise:
                yield from onward(row + added)

        return each

    return Operator(node.rows.text, build)


def first(most: int) -> Operator:
    def build(onward: Onward, ctx: Context) -> Onward:
        seen = count()
        return lambda row: onward(row) if next(seen) < most else ()

    return Operator(f"keep the first {most:,}", build)
