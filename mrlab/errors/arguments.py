"""Checks on what a user passes to a function."""

import math
import os
import shlex
from collections.abc import Callable, Iterable
from inspect import signature
from numbers import Real
from typing import Any

from mrlab.errors import JobError
from mrlab.errors.messages import brief, suggestion


def keywords_of(*functions: Callable[..., Any]) -> list[str]:
    """Return the names by which these functions take arguments."""
    parameters = (p for function in functions for p in signature(function).parameters.values())
    named = (p.name for p in parameters if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY))
    return [name for name in dict.fromkeys(named) if name != "self"]


def refuse_unknown(who: str, unknown: Iterable[str], known: list[str]) -> None:
    for name in unknown:
        hint = suggestion(name, known) or f" It takes {', '.join(known)}."
        raise JobError(f"{who} has no keyword {name!r}.{hint}")


def whole_number(name: str, value: Any, least: int) -> int:
    """Return `value` as an int, or refuse it by `name`."""
    if isinstance(value, bool) or not hasattr(value, "__index__") or value < least:
        raise JobError(f"{name} must be a whole number of at least {least}, not {brief(value)}.")
    return int(value)


def number_from(name: str, value: Any, least: float, most: float) -> None:
    if isinstance(value, bool) or not isinstance(value, Real) or not least <= float(value) <= most:
        upper = f"to {most:,g}" if most < math.inf else "up"
        raise JobError(f"{name} must be a number from {least:g} {upper}, not {brief(value)}.")


def command_words(command: str) -> list[str]:
    """Cut a command into words, as a shell does. On Windows, a backslash is part of a path."""
    return shlex.split(command.replace("\\", "\\\\") if os.name == "nt" else command)
