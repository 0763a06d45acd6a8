"""Finds the keys that a reader may mean, who has typed one as the views draw it."""

import ast
import re
from collections.abc import Iterable
from typing import Any

from mrlab.views.palette import identity
from mrlab.views.spans import show_key


def drawn_as(typed: str, keys: Iterable[Any]) -> list[Any]:
    """Return the different keys that are drawn as this text, whatever its spaces after commas.

    >>> drawn_as("(Oslo,2020)", [("Oslo", 2020), ("Oslo", "2020")])
    [('Oslo', 2020)]
    >>> drawn_as("'1'", [1, "1", "'1'"])
    ['1', "'1'"]
    """
    text = typed.strip()
    found: dict[str, dict[str, Any]] = {text: {}, re.sub(r",\s*", ", ", text): {}}
    for key in keys:
        if (drawn := show_key(key)) in found:
            found[drawn][identity(key)] = key
    return next((list(keys.values()) for keys in found.values() if keys), [])


def readings(typed: str) -> list[Any]:
    """Read text that no key is drawn as: first as a Python literal, if it is one, and then as is.

    >>> readings("('Oslo', 2020)"), readings("Oslo")
    ([('Oslo', 2020), "('Oslo', 2020)"], ['Oslo'])
    """
    try:
        return [ast.literal_eval(typed), typed]
    except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
        return [typed]
