"""Hive's mathematical functions."""

import math
import operator
from collections.abc import Callable
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_EVEN, ROUND_HALF_UP, Decimal
from functools import partial
from typing import Any

from mrlab.errors import QueryError
from mrlab.relational import operators as op
from mrlab.relational import types as t
from mrlab.relational.arithmetic import overflow_check
from mrlab.relational.expressions import Const, Expr, listed
from mrlab.relational.functions import Args, Function, composed, count_arguments, numbers, scalar
from mrlab.relational.functions.numbers import rounded, to_whole
from mrlab.relational.functions.randomness import random_number
from mrlab.relational.numbers import narrowed
from mrlab.relational.types import BIGINT, DOUBLE, INT, STRING, Type


def _number_type(name: str, args: Args, most: int = 1) -> Type:
    count_arguments(name, args, 1, most)
    return op.number(args[0]).type


def _constant(expr: Expr, what: str) -> int:
    if not (isinstance(expr, Const) and expr.type in t.BITS and expr.value is not None):
        raise QueryError(f"{what} must be a constant whole number, and {expr.text} is not.")
    return int(expr.value)


def _exactly(function: Callable[..., int], name: str, type: Type) -> Callable[..., Any]:
    """Refuse a whole number that outgrows its type."""
    checked = overflow_check(type, name)
    return lambda *values: checked(function(*values))


def _rounding(rule: str) -> Function:
    def build(name: str, args: Args) -> Expr:
        type = _number_type(name, args, 2)
        if type.is_decimal:
            digits = _constant(args[1], "The number of digits") if args[1:] else 0
            return _rounded_decimal(name, args, digits, rule)
        by_rule = partial(rounded, rule=rule)
        function = _exactly(by_rule, name, type) if type in t.BITS else by_rule
        return scalar(function, type, type, INT, optional=1)(name, args)

    return build


def _rounded_decimal(name: str, args: Args, digits: int, rule: str) -> Expr:
    whole, old_scale = t.digits_of(args[0].type)
    if digits < old_scale:  # 9.9 may become 10
        whole += 1
    scale = max(0, min(digits, t.MOST_DIGITS - whole))
    result = t.decimal_of(min(whole + scale, t.MOST_DIGITS), scale)

    def fitted(number: Decimal, *_: int) -> Any:
        return rounded(rounded(number, min(digits, scale), rule), scale)

    return scalar(fitted, result, args[0].type, INT, optional=1)(name, args)


def _whole(function: Callable[[float], int], rule: str) -> Function:
    """Declare floor or ceil, which give a decimal for a decimal and otherwise a bigint."""

    def build(name: str, args: Args) -> Expr:
        type = _number_type(name, args)
        if type.is_decimal:
            return _rounded_decimal(name, args, 0, rule)
        return scalar(to_whole(function), BIGINT, DOUBLE)(name, args)

    return build


def _abs(name: str, args: Args) -> Expr:
    type = _number_type(name, args)
    if type.is_decimal:
        return scalar(Decimal.copy_abs, type, type)(name, args)
    if type not in t.BITS:
        return scalar(abs, DOUBLE, DOUBLE)(name, args)
    type = BIGINT if type == BIGINT else INT
    return scalar(_exactly(abs, name, type), type, type)(name, args)


def _sign(name: str, args: Args) -> Expr:
    if (type := _number_type(name, args)).is_decimal:
        return scalar(lambda x: (x > 0) - (x < 0), INT, type)(name, args)
    return scalar(lambda x: 1.0 if x > 0 else 0.0 if x == 0 else -1.0, DOUBLE, DOUBLE)(name, args)


def power(base: float, exponent: float) -> float:
    """Raise to a power as Java does, which gives NaN or infinity in place of an error.

    >>> power(0, -1), power(-8, 0.5), power(-10, 401)
    (inf, nan, -inf)
    """
    if abs(base) == 1 and not math.isfinite(exponent):
        return math.nan
    try:
        return math.pow(base, exponent)
    except (ValueError, OverflowError):
        if base < 0 and exponent % 1:
            return math.nan
        return math.copysign(math.inf, base) if exponent % 2 == 1 else math.inf


def _log(first: float, second: float | None = None) -> float | None:
    """Give the natural logarithm of one number, or that of the second to the base of the first."""
    if second is None:
        return math.log(first)
    return math.log(second) / math.log(first) if first > 1 else None


def _pmod(a: Expr, b: Expr) -> Expr:
    return op.arithmetic("%", op.arithmetic("+", op.arithmetic("%", a, b), b), b)


def _shift(function: Callable[[int, int], int], signed: bool = True) -> Function:
    def build(name: str, args: Args) -> Expr:
        type = BIGINT if _number_type(name, args, 2) == BIGINT else INT
        bits = t.BITS[type]

        def shifted(number: int, places: int) -> int:
            return narrowed(function(number if signed else number % 2**bits, places % bits), bits)

        return scalar(shifted, type, type, INT)(name, args)

    return build


def _format_number(name: str, args: Args) -> Expr:
    def written(number: Any, digits: int) -> str:
        if not 0 <= digits <= 340:
            raise QueryError(f"format_number writes from 0 to 340 digits, not {digits}.")
        if not math.isfinite(number):
            return str(number).replace("inf", "∞").replace("nan", "NaN")
        shortest = Decimal(str(number))  # it needs no rounding, unless it has further digits
        is_longer = int(shortest.as_tuple().exponent) < -digits
        return f"{number if is_longer else shortest:,.{digits}f}"

    type = _number_type(name, args, 2)
    if args[1:] and args[1].type.is_text:
        raise QueryError("format_number takes a number of digits. Patterns are not supported.")
    return scalar(written, STRING, DOUBLE if type == t.FLOAT else type, INT)(name, args)


def _rand(name: str, args: Args) -> Expr:
    count_arguments(name, args, 0, 1)
    seed = _constant(args[0], "The seed") if args else None
    return random_number(f"{name}({listed(args)})", seed)


FUNCTIONS: dict[str, Function] = {
    **numbers.FUNCTIONS,
    "round": _rounding(ROUND_HALF_UP),
    "bround": _rounding(ROUND_HALF_EVEN),
    "floor": _whole(math.floor, ROUND_FLOOR),
    "ceil": _whole(math.ceil, ROUND_CEILING),
    "abs": _abs,
    "sign": _sign,
    "positive": composed(1, op.number),
    "negative": composed(1, op.negative),
    "mod": composed(2, partial(op.arithmetic, "%")),
    "pmod": composed(2, _pmod),
    "pow": scalar(power, DOUBLE, DOUBLE, DOUBLE),
    "sqrt": scalar(math.sqrt, DOUBLE, DOUBLE),
    "ln": scalar(math.log, DOUBLE, DOUBLE),
    "log": scalar(_log, DOUBLE, DOUBLE, DOUBLE, optional=1),
    "log2": scalar(partial(_log, 2.0), DOUBLE, DOUBLE),
    "log10": scalar(math.log10, DOUBLE, DOUBLE),
    "degrees": scalar(math.degrees, DOUBLE, DOUBLE),
    "radians": scalar(math.radians, DOUBLE, DOUBLE),
    "factorial": scalar(lambda n: math.factorial(n) if n <= 20 else None, BIGINT, INT),
    "pi": scalar(lambda: math.pi, DOUBLE),
    "e": scalar(lambda: math.e, DOUBLE),
    "shiftleft": _shift(operator.lshift),
    "shiftright": _shift(operator.rshift),
    "shiftrightunsigned": _shift(operator.rshift, signed=False),
    "format_number": _format_number,
    "rand": _rand,
}
