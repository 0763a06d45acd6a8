"""INTERVAL, and the sums and differences of dates, timestamps and intervals."""

import operator
from collections.abc import Callable
from typing import Any

from mrlab.errors import QueryError
from mrlab.relational import decimals, moments
from mrlab.relational import operators as op
from mrlab.relational import types as t
from mrlab.relational.expressions import Const, Expr, call, strict
from mrlab.relational.intervals import UNITS, parse_interval
from mrlab.relational.moments import nanoseconds_of
from mrlab.relational.types import Type

MOMENTS = t.DATE, t.TIMESTAMP
_SPANS = {"YEAR TO MONTH": (t.YEAR_MONTH, "1-6"), "DAY TO SECOND": (t.DAY_TIME, "1 12:30:00")}


def interval(amount: Expr, unit: str) -> Expr:
    """Make `INTERVAL amount unit`."""
    text = f"INTERVAL {amount.text} {unit}"
    if unit in _SPANS:
        type, example = _SPANS[unit]
        made = op.cast(amount, t.STRING)
        length = parse_interval(type, made.value or "") if isinstance(made, Const) else None
        if length is None:
            raise QueryError(f"Write such an interval as INTERVAL '{example}' {unit}.")
        return Const(type, text, length)
    if (unit := unit.removesuffix("S")) not in UNITS:
        raise QueryError(f"The unit of an INTERVAL must be one of {', '.join([*UNITS, *_SPANS])}.")
    type, size = UNITS[unit]
    exact = op.cast(amount, t.decimal_of(19, 9))
    if isinstance(amount, Const) and isinstance(exact, Const) and amount.value is not None:
        if exact.value is None or (exact.value % 1 and unit != "SECOND"):
            raise QueryError(f"{text} needs a whole number. Only seconds may have a fraction.")
    elif amount.type not in (*t.BITS, t.STRING, t.NULL):
        op.refuse_type(amount, "and an INTERVAL needs a whole number.")
    make = strict(lambda number: int(decimals.EXACT.multiply(number, size)))
    return call(f"interval {unit}", type, make, [exact], text)


def arithmetic(sign: str, left: Expr, right: Expr) -> Expr:
    """Make a sum or a difference in which a side is a date, a timestamp or an interval."""
    if sign == "+" and right.type in MOMENTS:
        left, right = right, left
    if sign not in ("+", "-") or not (rule := _rule(sign, left.type, right.type)):
        raise QueryError(
            f"Hive cannot compute {left.type} {sign} {right.type}. Add an interval to a date or a "
            "timestamp, as in cast(day AS DATE) + INTERVAL '1' DAY, or use date_add."
        )
    type, function = rule
    return op.infix(sign, type, strict(function), left, right)


def _rule(sign: str, left: Type, right: Type) -> tuple[Type, Callable[[Any, Any], Any]] | None:
    combine = operator.add if sign == "+" else operator.sub
    if left in t.INTERVALS and right == left:
        return left, combine
    if left not in MOMENTS:
        return None
    if right == t.YEAR_MONTH:
        return left, lambda moment, months: moments.months_later(moment, combine(0, months))
    if right == t.DAY_TIME:
        return t.TIMESTAMP, lambda a, b: moments.timestamp_at(combine(nanoseconds_of(a), b))
    if right in MOMENTS and sign == "-":
        return t.DAY_TIME, lambda a, b: nanoseconds_of(a) - nanoseconds_of(b)
    return None
