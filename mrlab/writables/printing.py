"""Writes a value as it stands in a text part file."""

import math
from collections.abc import Mapping
from decimal import Decimal
from typing import Any

from mrlab.writables.types import fields_of, has_own, is_array, is_record, plain


def printed(value: Any) -> str:
    """Return what Java's `toString()` gives for the Writable.

    >>> printed(1e7), printed(True), printed(("Oslo", 2.5)), printed({"b", "a"})
    ('1.0E7', 'true', 'Oslo\\t2.5', "{'a', 'b'}")
    """
    value = plain(value)
    if isinstance(value, str):
        return value
    if value is None:
        return "(null)"
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, int):
        return _digits(value)
    if isinstance(value, float):
        return _printed_double(value)
    if isinstance(value, bytes):
        return value.hex(" ")
    if isinstance(value, tuple) or (is_record(value) and not has_own(value, "__str__")):
        return "\t".join(map(printed, fields_of(value)))
    abridges = is_array(value) or hasattr(value, "iloc")  # their str leaves items out
    return str(value) if has_own(value, "__str__") and not abridges else literal(value)


def literal(value: Any) -> str:
    """Return a whole `repr` that is the same in every process: sets sorted, and no addresses.

    >>> literal({"k": [{2, 1}, ("a",)]})
    "{'k': [{1, 2}, ('a',)]}"
    """
    value = plain(value)
    if is_array(value):
        return literal(value.tolist())
    if hasattr(value, "iloc"):
        return literal(value.to_dict("split") if value.ndim == 2 else [*value.items()])
    if isinstance(value, list):
        return "[" + ", ".join(map(literal, value)) + "]"
    if isinstance(value, tuple):
        return "(" + ", ".join(map(literal, value)) + ("," if len(value) == 1 else "") + ")"
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{literal(k)}: {literal(v)}" for k, v in value.items()) + "}"
    if isinstance(value, set | frozenset) and value:
        numbers = all(isinstance(item, int | float) for item in value)
        return "{" + ", ".join(map(literal, sorted(value, key=None if numbers else literal))) + "}"
    if type(value) is int:
        return _digits(value)
    if not has_own(value, "__repr__"):
        return type(value).__name__ + literal(getattr(value, "__dict__", {}))
    return repr(value)


def _digits(number: int) -> str:
    return str(number) if number.bit_length() < 2000 else str(Decimal(number))  # str has a limit


def _printed_double(number: float) -> str:
    if not math.isfinite(number):
        return {"nan": "NaN", "inf": "Infinity", "-inf": "-Infinity"}[repr(number)]
    if number == 0 or 1e-3 <= abs(number) < 1e7:
        return repr(number)
    exact = Decimal(repr(number))
    digits = "".join(map(str, exact.as_tuple().digits)).rstrip("0")
    return f"{'-' if number < 0 else ''}{digits[0]}.{digits[1:] or '0'}E{exact.adjusted()}"
