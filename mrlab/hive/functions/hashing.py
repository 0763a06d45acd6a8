"""Hive's hash of a value, which also chooses its bucket."""

import math
import struct
from decimal import Context, Decimal
from typing import Any

from mrlab.hive.functions.calendars import DAY, day_in, moment_in
from mrlab.relational import operators as op
from mrlab.relational import types as t
from mrlab.relational.expressions import Expr, call, lenient, strict
from mrlab.relational.functions import Args, count_arguments
from mrlab.relational.types import BIGINT, DOUBLE, INT, Type
from mrlab.writables.hashing import hash_bytes
from mrlab.writables.types import utf8

_INT_BITS = 0xFFFFFFFF


def hive_hash(value: Any, type: Type) -> int:
    """Return Java's hash of a value, as Hive uses it for buckets before version 3.

    >>> hive_hash("cat", t.STRING), hive_hash(-1, BIGINT), hive_hash(7, INT)
    (98262, 0, 7)
    """
    if value is None:
        return 0
    if type.is_complex:
        return _complex_hash(value, type)
    if type in (BIGINT, DOUBLE):
        bits = int.from_bytes(struct.pack(">d", value)) if type == DOUBLE else value % 2**64
        return int(bits ^ bits >> 32) & _INT_BITS
    if type == t.FLOAT:
        return int.from_bytes(struct.pack(">f", value))
    if type == t.DATE:
        return day_in(value) // DAY
    if type == t.TIMESTAMP:
        nanoseconds = int(value[20:].ljust(9, "0"))
        return hive_hash(moment_in(value) // 1000 << 30 | nanoseconds, BIGINT)
    if type.is_decimal:
        return _decimal_hash(value)
    if type.is_text:
        text = value.rstrip(" ") if type.kind == "char" else value
        return hash_bytes(utf8(text), 0 if type == t.STRING else 1)
    return hash_bytes(value, 1) if type == t.BINARY else int(value)


def _complex_hash(value: Any, type: Type) -> int:
    if type.name == "map":
        keys, values = type.parts
        return sum(hive_hash(k, keys) ^ hive_hash(v, values) for k, v in value.items())
    types = type.parts * len(value) if type.name == "array" else type.parts
    code = 0
    for item, item_type in zip(value, types, strict=True):
        code = (31 * code + hive_hash(item, item_type)) & _INT_BITS
    return code


def _decimal_hash(value: Decimal) -> int:
    """Hash the digits, 32 bits at a time, and then how many of them follow the point."""
    exact = Context(prec=2 * t.MOST_DIGITS)
    scale = max(0, -int(value.normalize(exact).as_tuple().exponent))
    digits = int(value.scaleb(scale, exact))
    code = 0
    for shift in 96, 64, 32, 0:
        code = 31 * code + (abs(digits) >> shift & _INT_BITS)
    return 31 * (-code if digits < 0 else code) + scale


def hashed(name: str, args: Args) -> Expr:
    count_arguments(name, args, 1, math.inf)
    for arg in args:
        if arg.type in t.INTERVALS:
            op.refuse_type(arg, "which mrlab cannot hash.")
    together = Type("struct", tuple(arg.type for arg in args))

    def combined(*values: Any) -> int:
        code = _complex_hash(values, together)
        return code - 2**32 if code >= 2**31 else code

    return call(name, INT, lenient(combined), args)


def bucket_of(args: Args, buckets: int) -> Expr:
    code = hashed("hash", args)
    number = strict(lambda code: (code & 0x7FFFFFFF) % buckets)
    return call(f"bucket of {buckets}", INT, number, [code], f"{code.text} % {buckets}")
