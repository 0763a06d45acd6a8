"""Turns a step into functions that the engine can call."""

import inspect
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from typing import Any

from mrlab.engine.runtime.bytecode import plainly_yields_pairs
from mrlab.engine.runtime.classes import StepClass
from mrlab.engine.runtime.context import Context
from mrlab.errors import RuleError
from mrlab.errors.messages import brief

Method = Callable[..., Iterable[Any]]


def name_of(code: Any) -> str:
    code = code.func if isinstance(code, partial) else code
    return str(getattr(code, "__name__", type(code).__name__))


def is_script(code: Any) -> bool:
    """Say whether this step is a program of its own, from `mr.streaming`."""
    return isinstance(code, type) and hasattr(code, "runs_a_script")


def main_method(role: str) -> str:
    return "map" if role == "mapper" else "reduce"


def ctx_parameter(function: Any, after: int) -> str | None:
    """Name the parameter that takes the context: the next one, or one that is named ctx."""
    try:
        rest = list(inspect.signature(function).parameters.values())[after:]
    except ValueError:
        return None
    if any(parameter.name == "ctx" for parameter in rest):
        return "ctx"
    wanted = rest and rest[0].kind is rest[0].POSITIONAL_OR_KEYWORD
    return rest[0].name if wanted and rest[0].default is rest[0].empty else None


def bind(role: str, code: Any, ctx: Context, checked: Method | None = None) -> dict[str, Method]:
    """Return the step's methods by name, for one attempt. Each returns an iterable of pairs.

    What a method returns goes through `checked`, unless its bytecode shows that it yields pairs.
    """
    main, checked = main_method(role), checked or CheckedPairs
    if not isinstance(code, type):
        return {main: _method(code, ctx, 2, checked)}
    instance: Any = object.__new__(code)
    instance.ctx = ctx  # before __init__, which may want it
    instance.__init__()
    hooks = [name for name in ("setup", "cleanup") if has_hook(code, name)]
    methods = {name: _method(getattr(instance, name), ctx, 0, checked) for name in hooks}
    return methods | {main: _method(getattr(instance, main), ctx, 2, checked)}


def has_hook(code: Any, name: str) -> bool:
    return isinstance(code, type) and getattr(code, name) is not getattr(StepClass, name)


def _method(function: Any, ctx: Context, arguments: int, checked: Method) -> Method:
    parameter = ctx_parameter(function, arguments)
    call = partial(function, **{parameter: ctx}) if parameter else function
    return call if plainly_yields_pairs(function) else lambda *args: checked(call(*args))


class CheckedPairs:
    """Iterates over what a call returned, and refuses anything but a stream of pairs."""

    def __init__(self, result: Any) -> None:
        if isinstance(result, tuple | str | bytes | Mapping) or not isinstance(
            result, Iterable | None
        ):
            raise RuleError(
                f"The function returned {brief(result)}. A step emits each pair with `yield key, "
                "value`, not with return.",
                "not a pair",
            )
        self.source = () if result is None else _nothing_returned(result)

    def __iter__(self) -> Iterator[tuple[Any, Any]]:
        return map(_as_pair, self.source)


def _nothing_returned(pairs: Any) -> Iterator[Any]:
    result = yield from pairs
    if result is not None:
        raise RuleError(
            f"The function returned {brief(result)}, which would be lost. Write yield instead of "
            "return.",
            "not a pair",
        )


def _as_pair(emitted: Any) -> tuple[Any, Any]:
    """Refuse what is no pair. A two-letter string would unpack as a key and a value."""
    if isinstance(emitted, (tuple, list)) and len(emitted) == 2:
        return emitted[0], emitted[1]
    if isinstance(emitted, tuple | list) and len(emitted) > 2:
        remedy = "Put the extra fields in a tuple: yield key, (a, b)."
    else:
        remedy = "Write `yield key, value`, with None for a key or value that you do not need."
    raise RuleError(
        f"The function emitted {brief(emitted)}, which is not a (key, value) pair. {remedy}",
        "not a pair",
    )
