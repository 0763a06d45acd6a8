"""The pieces of a sentence or a cell. Data is only ever text in them, never markup.

A span is a string, or a dict: {"b"} bold, {"code"}, {"bar"} a share from 0 to 1, or a chip
with a key "k", a colour "c" and perhaps a value "v". A still form may also have a {"track"} of
bars, with its "text".
"""

import re
from collections.abc import Iterable, Mapping
from itertools import islice
from typing import Any

from mrlab.trace import Clipped
from mrlab.writables.printing import literal
from mrlab.writables.types import fields_of, is_array, is_record

Span = str | dict[str, Any]
Rich = list[Span]
Model = dict[str, Any]

_LONGEST = 80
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
    """Write a key or value briefly. Text has quotes only if it could be taken for something else.

    >>> show("cat"), show("10"), show(""), show(("Oslo", 2 / 3))
    ('cat', "'10'", "''", '(Oslo, 0.666667)')
    """
    if isinstance(value, str):
        bare = value and value == value.strip() and not _LOOKS_LIKE_A_VALUE.fullmatch(value)
        bare = bare and not (inside and _PUNCTUATION.search(value))
        return visible(value if bare else f"'{value[:_LONGEST]}'", _LONGEST)
    if isinstance(value, float):
        return repr(float(f"{value:.6g}") if abs(value) < 1e5 else round(value, 1))
    if is_array(value):
        return show(value.tolist())
    if isinstance(value, tuple) or (is_record(value) and not isinstance(value, Clipped)):
        return clip(f"({_items(show(field, True) for field in fields_of(value))})")
    if isinstance(value, list):
        return clip(f"[{_items(show(item, True) for item in value)}]")
    if isinstance(value, Mapping):
        entries = _items(f"{show(k, True)}: {show(v, True)}" for k, v in value.items())
        return clip("{" + entries + "}")
    return visible(literal(value), _LONGEST)


def quoted(value: Any) -> str:
    """Write a value for use in a sentence or a call, where text always needs quotes."""
    return visible(f'"{value[:_LONGEST]}"') if isinstance(value, str) else show(value)


def _items(texts: Iterable[str]) -> str:
    return ", ".join(islice(texts, _LONGEST))


def show_values(values: list[Any], count: int, most: int = 8) -> str:
    """Write the first few of `count` values as a list.

    >>> show_values([1, 1, 1], 2286, most=2)
    '[1, 1, … 2,284 more]'
    """
    shown = [clip(show(value, True), 40) for value in values[:most]]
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
    return str(span.get("b") or span.get("code") or span.get("text") or "")
