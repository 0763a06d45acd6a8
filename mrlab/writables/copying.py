"""Hadoop serializes a value when it is emitted. Copying it has the same effect."""

from collections.abc import Iterator, MappingView
from typing import Any

from mrlab.errors import RuleError
from mrlab.errors.messages import brief
from mrlab.writables import pickling
from mrlab.writables.types import SCALARS, is_array, plain


def snapshot(value: Any) -> Any:
    """Return the value as it is now, so that later changes to the original do not reach it.

    >>> words = ["x"]
    >>> emitted = snapshot(words)
    >>> words.append("y")
    >>> emitted
    ['x']
    """
    kind = type(value)
    if kind in SCALARS:
        return value
    if kind is tuple:
        for field in value:  # for a few fields, a loop is quicker than `map`
            if type(field) not in SCALARS:
                return tuple(map(snapshot, value))
        return value
    if kind is list or kind is set:
        return value.copy() if SCALARS.issuperset(map(type, value)) else kind(map(snapshot, value))
    if kind is dict:
        return dict(zip(snapshot(list(value)), snapshot(list(value.values())), strict=True))
    if is_array(value) and not value.dtype.hasobject:
        return value.copy()
    built_in = plain(value)
    # An Enum member keeps its identity; only NumPy's scalars become built-in ones.
    return (
        built_in if built_in is not value and kind.__module__ == "numpy" else _through_pickle(value)
    )


def _through_pickle(value: Any) -> Any:
    if isinstance(value, Iterator | MappingView):
        raise RuleError(
            f"A {type(value).__name__} cannot be emitted: it does not hold its items, so it "
            "cannot be sent to another task. Wrap it in list(...), as in list(values)."
        )
    kept: list[Any] = []
    try:
        return pickling.loads(pickling.dumps(value, kept), kept)
    except Exception as error:
        raise RuleError(
            f"The value {brief(value)} cannot be sent to another task ({error}). "
            "Emit plain data, or an object that pickle can store."
        ) from None
