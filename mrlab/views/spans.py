"""The pieces of a sentence or a cell. Data is only ever text in them, never markup.

A span is a string, or a dict: {"b"} bold, {"code"}, {"bar"} a share from 0 to 1, or a chip
with a key "k", a colour "c" and perhaps a value "v".
"""

import re
from collections.abc import Iterable, Mapping
from datetime import date
from decimal import Decimal
from itertools import islice
from typing import Any

from mrlab.trace import Clipped
from mrlab.writables.printing import literal
from mrlab.writables.types import fields_of, is_array, is_record

Span = str | dict[str, Any]
Rich = list[Span]
Model = dict[str, Any]

_LONGEST = 80
LONGEST_KEY = 300
_PUNCTUATION = re.compile(r"[,:()\[\]{}]")
_LOOKS_LIKE_A_VALUE = re.compile(r"[-+]?[\d.]+(e[-+]?\d+)?|None|True|False")


def bold(text: object) -> Span:
    return {"b": str(text)}


def code(text: str) -> Span:
    return {"code": text}


def bar(part: float, whole: float) -> Span:
    return {"bar": round(part / whole, 3) if whole > 0 else 0}


def percent(part: float, whole: float) -> str:
    """Write a share as a percentage. It is 0% or 100% only if it is exactly that."""
    share = 100 * part / whole if whole else 0
    if 0 < share < 0.5:
        return "<1%"
    return ">99%" if 99.5 <= share < 100 else f"{share:.0f}%"


def first_lines(lines: list[str], most: int) -> list[str]:
    return lines if len(lines) <= most else [*lines[:most], f"And {len(lines) - most:,} more."]


def clip(text: str, longest: int = _LONGEST) -> str:
    return text if len(text) <= longest else text[: longest - 1] + "…"


def visible(text: str, longest: int = 160) -> str:
    """Replace tabs, line breaks and control characters with signs that can be seen."""
    signs = {"\t": "⇥", "\n": "↵"}
    shown = (c if c.isprintable() else signs.get(c, ascii(c)[1:-1]) for c in text[: longest + 1])
    return clip("".join(shown), longest)


def show(value: Any, inside: bool = False) -> str:
    """Write a value briefly. Text has quotes only if it could be taken for something else.

    >>> show("cat"), show("10"), show(""), show(("Oslo", 2 / 3))
    ('cat', "'10'", "''", '(Oslo, 0.666667)')
    """
    return _written(value, inside, whole=False)


def show_key(key: Any) -> str:
    """Write a key as `show` does, but with every digit and up to 300 characters.

    >>> show_key(("Oslo", 54321.06))
    '(Oslo, 54321.06)'
    """
    return _written(key, inside=False, whole=True)


def _written(value: Any, inside: bool, whole: bool) -> str:
    longest = LONGEST_KEY if whole else _LONGEST

    def item(part: Any) -> str:
        return _written(part, True, whole)

    if isinstance(value, str):
        bare = value and value == value.strip() and not _LOOKS_LIKE_A_VALUE.fullmatch(value)
        bare = bare and not (inside and _PUNCTUATION.search(value))
        return visible(value if bare else f"'{value[:longest]}'", longest)
    if isinstance(value, float):
        if whole:
            return repr(float(value))
        return repr(float(f"{value:.6g}") if abs(value) < 1e5 else round(value, 1))
    if isinstance(value, date | Decimal):
        return clip(str(value), longest)
    if is_array(value):
        return _written(value.tolist(), False, whole)
    if isinstance(value, tuple) or (is_record(value) and not isinstance(value, Clipped)):
        return clip(f"({_items(map(item, fields_of(value)), longest)})", longest)
    if isinstance(value, list):
        return clip(f"[{_items(map(item, value), longest)}]", longest)
    if isinstance(value, Mapping):
        entries = _items((f"{item(k)}: {item(v)}" for k, v in value.items()), longest)
        return clip("{" + entries + "}", longest)
    return visible(literal(value), longest)


def quoted(value: Any) -> str:
    """Write a value for use in a sentence or a call, where text always needs quotes."""
    return visible(f'"{value[:_LONGEST]}"') if isinstance(value, str) else show(value)


def _items(texts: Iterable[str], most: int) -> str:
    return ", ".join(islice(texts, most))


def show_values(values: list[Any], count: int, most: int = 8) -> str:
    """Write the first few of `count` values as a list.

    >>> show_values([1, 1, 1], 2286, most=2)
    '[1, 1, … 2,284 more]'
    """
    shown = [show(value, True) for value in values[:most]]
    more = [f"… {count - len(shown):,} more"] if count > len(shown) else []
    return "[" + ", ".join(shown + more) + "]"


def spaced(spans: Iterable[Span]) -> Rich:
    return [piece for span in spans for piece in (" ", span)][1:]


def as_text(span: Span | Rich) -> str:
    if isinstance(span, list):
        return "".join(map(as_text, span))
    if isinstance(span, str):
        return span
    if "k" in span:
        return f"({span['k']}, {span['v']})" if "v" in span else str(span["k"])
    return str(span.get("b") or span.get("code") or "")
