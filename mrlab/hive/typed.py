"""Hive's own rules for types, where they are not Pig's too: literals, casts and comparisons."""

import math
import operator
from collections.abc import Callable, Sequence
from decimal import Decimal
from typing import Any

from mrlab.errors import QueryError
from mrlab.relational import decimals, moments
from mrlab.relational import operators as op
from mrlab.relational import types as t
from mrlab.relational.casts import Convert, converter, parser
from mrlab.relational.expressions import Column, Const, Expr, call, strict
from mrlab.relational.numbers import parse_double
from mrlab.relational.types import Type

BITWISE: dict[str, Callable[[int, int], int]] = {
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
}
_SECONDS = t.decimal_of(21, 9)  # holds the seconds from 1970 to any timestamp


def number_literal(text: str) -> Expr:
    """Make a number. With a point it is a decimal, and with an exponent it is a double."""
    if (double := parse_double(text)) is None:
        raise QueryError(f"{text} is not a number.")
    if text.isdecimal() and len(text) < 20 and int(text) < 2**63:
        return op.literal(int(text), text)
    if text.replace(".", "").isdecimal() and (type := decimals.smallest_type(Decimal(text))):
        return Const(type, text, parser(type)(text))
    return op.literal(double, text)


def moment_literal(text: str, type: Type) -> Expr:
    """Make DATE '...' or TIMESTAMP '...'. Unlike CAST, it refuses text that does not fit."""
    made = cast(op.literal(text), type)
    if not isinstance(made, Const) or made.value is None:
        example = "2021-03-04" if type == t.DATE else "2021-03-04 10:11:12"
        raise QueryError(f"{text!r} is not a valid {type}. Write it as '{example}'.")
    return made


def inserted_values(column: Sequence[Expr]) -> list[Expr]:
    """Give one type to a column of INSERT ... VALUES, which Hive reads as the text written.

    Where that matters, as for 1.50 or 007 in a STRING column, the numbers stay text.
    """
    numbers = [value for value in column if parse_double(value.text) is not None]
    if all(_as_string(number) == number.text for number in numbers):
        return op.unified(column)
    written = {number: op.literal(number.text) for number in numbers}
    return [written.get(value) or cast(value, t.STRING) for value in column]


def _as_string(value: Expr) -> str | None:
    made = cast(value, t.STRING)
    return made.value if isinstance(made, Const) else None


def cast(expr: Expr, type: Type, explicit: bool = True) -> Expr:
    """Make CAST, or the cast of a value to the column that it is inserted into."""
    if expr.type.kind == "char" and not type.is_text:
        expr = op.cast(expr, t.STRING)
    return op.cast(expr, type, explicit, _own_converter(expr.type, type))


def _own_converter(source: Type, target: Type) -> Convert | None:
    if source.is_text and target in t.BITS:
        return parser(target)
    if source.is_text and target == t.BOOLEAN:
        return bool  # any text but the empty one is true, even 'false'
    if source == t.BOOLEAN and target.is_text:
        sized = parser(target)
        return lambda truth: sized("TRUE" if truth else "FALSE")
    if source == t.DATE and (target.is_number or target == t.BOOLEAN):
        return lambda day: None
    if source == t.TIMESTAMP and (target.is_number or target == t.BOOLEAN):
        return _from_timestamp(target)
    if target == t.TIMESTAMP and source in (*t.BITS, t.BOOLEAN):  # these count milliseconds
        return lambda number: moments.timestamp_at(number * 10**6)
    if target == t.TIMESTAMP and source.is_number:  # and these count seconds
        return _from_seconds(source)
    return None


def _from_timestamp(target: Type) -> Convert:
    convert = converter(t.BIGINT if target in t.BITS else _SECONDS, target)
    assert convert is not None

    def in_seconds(moment: str) -> Any:
        seconds = decimals.EXACT.scaleb(moments.nanoseconds_of(moment), -9)
        return convert(math.floor(seconds) if target in t.BITS else seconds)

    return in_seconds


def _from_seconds(source: Type) -> Convert:
    convert = converter(source, _SECONDS)
    assert convert is not None

    def at(number: Any) -> str | None:
        if (seconds := convert(number)) is None:
            return None
        return moments.timestamp_at(int(decimals.EXACT.scaleb(seconds, 9)))

    return at


def compare(sign: str, left: Expr, right: Expr) -> Expr:
    return op.compare(sign, _beside(left, right), _beside(right, left))


def _beside(expr: Expr, other: Expr) -> Expr:
    """Read a constant as the type of the column that it is compared with, where Hive does."""
    if expr.type == t.BOOLEAN and other.type.is_number:
        return op.cast(expr, t.TINYINT)
    if not (isinstance(expr, Const) and isinstance(other, Column)) or expr.value is None:
        return expr
    if other.type == t.FLOAT and expr.type in (t.DOUBLE, t.STRING):
        return op.cast(expr, t.FLOAT)
    if other.type.kind == "char" and expr.type == t.STRING:
        return Const(t.STRING, expr.text, expr.value.rstrip(" "))
    if other.type == t.BIGINT and expr.type == t.STRING and expr.value.lstrip("-").isdecimal():
        number = parser(t.BIGINT)(expr.value)  # a double would lose the last digits of a long id
        return expr if number is None else Const(t.BIGINT, expr.text, number)
    return expr


def among(value: Expr, options: list[Expr]) -> Expr:
    """Make IN. Unlike =, it compares a date or a timestamp with text as text."""
    if value.type in (t.DATE, t.TIMESTAMP) and any(option.type.is_text for option in options):
        value = op.cast(value, t.STRING)
    return op.among(value, options)


def _whole(expr: Expr) -> Expr:
    if expr.type not in (*t.BITS, t.NULL):
        op.refuse_type(expr, "and a whole number is needed.")
    return expr


def whole_quotient(left: Expr, right: Expr) -> Expr:
    return op.arithmetic("DIV", *(op.cast(_whole(side), t.BIGINT) for side in (left, right)))


def bitwise(sign: str, left: Expr, right: Expr) -> Expr:
    left, right = op.unified([_whole(left), _whole(right)])
    text = f"({left.text} {sign} {right.text})"
    return call(sign, left.type, strict(BITWISE[sign]), [left, right], text)


def inverted(expr: Expr) -> Expr:
    return call("~", _whole(expr).type, strict(operator.invert), [expr], f"~({expr.text})")
