"""Java's String.format, which is Hive's printf and Pig's SPRINTF."""

import math
import re
from collections.abc import Sequence
from decimal import ROUND_HALF_UP, Decimal, localcontext
from itertools import count
from typing import Any

from mrlab.errors import QueryError
from mrlab.relational import types as t
from mrlab.relational.casts import as_text
from mrlab.relational.expressions import Expr, call, lenient
from mrlab.relational.functions.declaring import Args, count_arguments
from mrlab.relational.numbers import widened
from mrlab.relational.operators import cast
from mrlab.relational.types import Type

_FIELD = re.compile(
    r"%(?:(?P<place>[1-9]\d?)\$)?(?P<flags>[-+ 0,]*)(?P<width>\d{0,4})(?:\.(?P<digits>\d{1,3}))?"
    r"(?P<letter>.?)"
)


def formatted(name: str, args: Args) -> Expr:
    count_arguments(name, args, 1, math.inf)
    values = [cast(arg, t.STRING) if arg.type.is_text else arg for arg in args[1:]]
    types = [value.type for value in values]
    make = lenient(lambda form, *all: None if form is None else java_format(form, all, types))
    return call(name, t.STRING, make, [cast(args[0], t.STRING), *values])


def java_format(form: str, values: Sequence[Any], types: Sequence[Type]) -> str:
    """Fill the values into a format.

    >>> java_format("%-3s|%,d|%.2f", ["a", 1000, 0.125], [t.STRING, t.INT, t.DOUBLE])
    'a  |1,000|0.13'
    """
    in_turn = count()

    def filled(field: re.Match[str]) -> str:
        if field[0] in ("%%", "%n"):
            return "%" if field[0] == "%%" else "\n"
        place = int(field["place"]) - 1 if field["place"] else next(in_turn)
        if place >= len(values):
            raise QueryError(f"The format {form!r} has no value for {field[0]}.")
        text = _written(field, values[place], types[place])
        text = text.upper() if field["letter"].isupper() else text
        width = int(field["width"] or 0)
        if "0" in field["flags"] and values[place] is not None:
            return text.zfill(width)
        return text.ljust(width) if "-" in field["flags"] else text.rjust(width)

    return _FIELD.sub(filled, form)


def _written(field: re.Match[str], value: Any, type: Type) -> str:
    letter, digits = field["letter"].lower(), int(field["digits"]) if field["digits"] else None
    style = "".join(flag for flag in "+ ," if flag in field["flags"])
    if letter == "b":
        return "false" if value is None or value is False else "true"
    if value is None or (letter == "s" and not type.is_complex):
        return ("null" if value is None else as_text(value))[:digits]
    if letter == "d" and type in t.BITS:
        return format(value, style)
    if letter in ("x", "o") and type in t.BITS:
        return format(value % 2 ** t.BITS[type], letter)
    if letter in ("f", "e") and type.is_number and type not in t.BITS:
        number = widened(value) if type == t.FLOAT else value
        return _fraction(number, f"{style}.{6 if digits is None else digits}{letter}")
    raise QueryError(
        f"{field[0]} cannot write a value of type {type}. Use %s or %b for any value, %d, %x or "
        "%o for whole numbers, and %f or %e for other numbers."
    )


def _fraction(number: Any, style: str) -> str:
    if not math.isfinite(number):
        return as_text(number)
    if number == 0:
        return format(float(number), style)
    with localcontext(rounding=ROUND_HALF_UP):
        text = format(Decimal(str(number)), style)
    return re.sub(r"(?<=e[+-])(?=\d$)", "0", text)  # an exponent has two digits
