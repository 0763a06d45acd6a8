"""Bringing two values to one type, and choosing among values with `?` or CASE."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from mrlab.errors import QueryError
from mrlab.relational import operators as op
from mrlab.relational import types as t
from mrlab.relational.expressions import Const, Evaluate, Expr, Row, call, strict


def first_true(cases: Sequence[tuple[Expr, Expr]], otherwise: Expr) -> Expr:
    """Make a chain of choices, each with its own common type, in as few calls as can be."""
    later: list[tuple[Expr, Expr]] = []  # the cases of the type of `otherwise`, last first
    for condition, result in reversed(cases):
        result, fitted = alike(result, otherwise)
        if fitted is not otherwise:
            otherwise, later = op.cast(_chosen(later[::-1], otherwise), fitted.type), []
        later.append((condition, result))
    return _chosen(later[::-1], otherwise)


def _chosen(cases: Sequence[tuple[Expr, Expr]], otherwise: Expr) -> Expr:
    """Give the result of the first true condition. Unlike in SQL, a NULL condition gives NULL."""
    if not cases:
        return otherwise

    def make(*args: Evaluate) -> Evaluate:
        branches = list(zip(args[::2], args[1::2], strict=False))

        def evaluate(row: Row) -> Any:
            for test, result in branches:
                if (answer := test(row)) is None:
                    return None
                if answer:
                    return result(row)
            return args[-1](row)

        return evaluate

    text = "".join(f"({test.text} ? {result.text} : " for test, result in cases)
    args = [*(expr for case in cases for expr in case), otherwise]
    return call("?", otherwise.type, make, args, text + otherwise.text + ")" * len(cases))


def alike(left: Expr, right: Expr) -> list[Expr]:
    """Cast two sides to one type. Unlike in Hive, text is never read as a number."""
    if {left.type, right.type} & set(t.NUMBERS) and t.STRING in (left.type, right.type):
        text = left if left.type == t.STRING else right
        raise QueryError(
            f"{text.text} is a chararray, but it is used with a number. Cast it, as in (int) "
            f"{text.text}."
        )
    for bag, other in (left, right), (right, left):
        if bag.type.name == "array" and other.type in t.NUMBERS:
            raise QueryError(
                f"{bag.text} is a bag, but it is used as one number. Compute with the field "
                "before GROUP, or apply an aggregate such as SUM to the bag."
            )
    if left.type.name == right.type.name == "array":
        left, right = _bag_like(left, right), _bag_like(right, left)
    return op.unified([left, right])


def _bag_like(bag: Expr, other: Expr) -> Expr:
    """Let a bag take the schema of the one beside it, where it says nothing itself."""
    row, other_row = bag.type.parts[0], other.type.parts[0]
    if _is_empty(bag) or (other_row == t.LOOSE and not _is_empty(other)):
        return call("cast", other.type, strict(tuple), [bag], bag.text)
    if row.parts and not any(row.fields) and len(row.parts) == len(other_row.parts):
        named = t.array_of(replace(row, fields=other_row.fields))
        return call("cast", named, strict(tuple), [bag], bag.text)
    return bag


def _is_empty(bag: Expr) -> bool:
    return isinstance(bag, Const) and not bag.value
