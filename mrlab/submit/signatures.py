"""Refuses a step of the wrong form when the job is made, before it can do harm."""

import inspect
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from mrlab.engine.runtime.binding import ctx_parameter, main_method, name_of
from mrlab.engine.runtime.bytecode import names_in
from mrlab.engine.runtime.classes import Mapper, Reducer, StepClass
from mrlab.errors import JobError
from mrlab.errors.messages import brief, suggestion

# What other frameworks call our methods.
_ALIASES = {
    "setup": ("configure", "init", "mapper_init", "reducer_init"),
    "cleanup": ("close", "teardown", "finish", "mapper_final", "reducer_final"),
    "map": ("mapper",),
    "reduce": ("reducer", "combine", "combiner"),
}


def check_step(role: str, code: Any) -> None:
    """Refuse a step that could never run, or would silently run as the identity."""
    base = Mapper if role == "mapper" else Reducer
    if isinstance(code, StepClass):
        raise JobError(
            f"Pass the class, {role}={name_of(code)}, and not an instance, because every task "
            "makes its own instance. Give it parameters through conf, and read them from "
            "self.ctx.conf."
        )
    if isinstance(code, type):
        if not issubclass(code, base):
            raise JobError(f"The {role} {code.__name__} must be a subclass of mr.{base.__name__}.")
        _check_class(role, code, base)
    elif not callable(code) or inspect.isasyncgenfunction(code):
        raise JobError(
            f"The {role} must be a plain function or a class, not {brief(code)}. "
            "Pass it by name, without calling it."
        )
    else:
        values = "value" if role == "mapper" else "values"
        check_parameters(f"The {role} {name_of(code)}", code, ["key", values], takes_ctx=True)


def check_parameters(who: str, function: Any, names: list[str], takes_ctx: bool = False) -> None:
    if not callable(function):
        raise JobError(f"{who} must be a function, not {brief(function)}.")
    try:
        signature = inspect.signature(function)
    except (ValueError, TypeError):  # a built-in such as `str` does not say
        return
    ctx = ctx_parameter(function, len(names)) if takes_ctx else None
    try:
        signature.bind(*names, **({ctx: None} if ctx else {}))
    except TypeError:
        optional = " and, if it needs it, ctx" if takes_ctx else ""
        raise JobError(
            f"{who} takes {signature}, but it will be called with ({', '.join(names)}){optional}."
        ) from None


def _check_class(role: str, cls: type, base: type) -> None:
    main = main_method(role)
    values = "value" if role == "mapper" else "values"
    check_parameters(f"The class {cls.__name__}", cls, [])
    if not issubclass(cls, Reducer) and (
        stray := {"reduce", "reducer"} & set(_uncalled_methods(cls))
    ):
        raise JobError(
            f"{cls.__name__}.{min(stray)} would never be called. "
            "Write it as a function or an mr.Reducer, and pass that as reducer=."
        )
    for method, names in ((main, ["key", values]), ("setup", []), ("cleanup", [])):
        written = inspect.getattr_static(cls, method)
        if written is inspect.getattr_static(base, method):
            _refuse_near_miss(cls, method, only_step=method == main)
        elif inspect.isfunction(written):
            check_parameters(f"{cls.__name__}.{method}", written, ["self", *names], takes_ctx=True)


def _uncalled_methods(cls: type) -> dict[str, Any]:
    """Return the methods that no other method names. The engine's own are among them."""
    members = {
        name: list(_functions_in(member))
        for owner in reversed(cls.__mro__)
        if owner not in (Mapper, Reducer, StepClass, object)
        for name, member in vars(owner).items()
    }
    # `self.file.close()` inside a method named close is no call of that method.
    called = {
        named
        for name, functions in members.items()
        for function in functions
        for named in names_in(function.__code__) - {name}
    }
    return {name: found[-1] for name, found in members.items() if found and name not in called}


def _refuse_near_miss(cls: type, method: str, only_step: bool) -> None:
    """Refuse a method that nothing calls, and that is named almost like one that is missing."""
    for name, function in _uncalled_methods(cls).items():
        if name in ("__init__", "setup", "cleanup"):
            continue
        near = name.lower() in _ALIASES[method] or suggestion(name.strip("_"), [method], 0.75)
        if near or (only_step and function.__code__.co_argcount in (3, 4) and name[0] != "_"):
            raise JobError(
                f"{cls.__name__} has a method {name!r}, which would never be called. "
                f"Did you mean {method!r}?"
            )


def _functions_in(member: Any, depth: int = 0) -> Iterator[Any]:
    """Yield a method's function, and those that its decorators hide."""
    inner = [getattr(member, name, None) for name in ("__wrapped__", "__func__", "fget", "func")]
    if inspect.isfunction(member):
        yield member
        with suppress(ValueError):  # a cell that is not yet filled
            inner += [cell.cell_contents for cell in member.__closure__ or ()]
    if depth < 5:
        for function in filter(inspect.isroutine, inner):
            yield from _functions_in(function, depth + 1)
