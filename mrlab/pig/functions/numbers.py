"""Pig's mathematical functions."""

import decimal
import math
from collections.abc import Callable
from typing import Any

from mrlab.errors import QueryError
from mrlab.relational import operators as op
from mrlab.relational.expressions import Expr
from mrlab.relational.functions import Args, Function, composed, numbers, scalar
from mrlab.relational.functions.numbers import of_double, rounded, to_whole
from mrlab.relational.functions.randomness import random_number
from mrlab.relational.types import BIGINT, DOUBLE, FLOAT, INT

# In the order of Java's RoundingMode, whose numbers ROUND_TO takes.
_RULES = (
    *(decimal.ROUND_UP, decimal.ROUND_DOWN, decimal.ROUND_CEILING, decimal.ROUND_FLOOR),
    *(decimal.ROUND_HALF_UP, decimal.ROUND_HALF_DOWN, decimal.ROUND_HALF_EVEN),
)


def _abs(name: str, args: Args) -> Expr:
    type = op.number(args[0]).type if args else DOUBLE
    return scalar(abs, type, type)(name, args)


def _nearest(number: float) -> int:
    """Round as Java does, where a half goes up even below zero."""
    return math.floor(number) + (number % 1 >= 0.5)


def _round(name: str, args: Args) -> Expr:
    if args and args[0].type == FLOAT:
        return scalar(to_whole(_nearest, 32), INT, DOUBLE)(name, args)
    return scalar(to_whole(_nearest), BIGINT, DOUBLE)(name, args)


def _round_to(name: str, args: Args) -> Expr:
    def to_digits(number: float, digits: int, rule: int = 6) -> Any:
        if not 0 <= rule < len(_RULES):
            raise QueryError(f"The rounding mode of ROUND_TO must be from 0 to 6, not {rule}.")
        return rounded(number, digits, _RULES[rule])

    made = scalar(to_digits, DOUBLE, DOUBLE, INT, INT, optional=1)(name, args)
    return op.cast(made, FLOAT) if args[0].type == FLOAT else made


def _logarithm(function: Callable[[float], float]) -> Function:
    return of_double(lambda x: function(x) if x else -math.inf)


def _whole(function: Callable[[float], int]) -> Function:
    return of_double(lambda x: math.copysign(function(x), x) if math.isfinite(x) else x)


FUNCTIONS: dict[str, Function] = {
    **{name.upper(): function for name, function in numbers.FUNCTIONS.items()},
    "ABS": _abs,
    "ROUND": _round,
    "ROUND_TO": _round_to,
    "FLOOR": _whole(math.floor),
    "CEIL": _whole(math.ceil),
    "SQRT": of_double(math.sqrt),
    "LOG": _logarithm(math.log),
    "LOG10": _logarithm(math.log10),
    "SINH": of_double(math.sinh),
    "COSH": of_double(math.cosh),
    "TANH": of_double(math.tanh),
    "RANDOM": composed(0, lambda: random_number("RANDOM()")),
}
