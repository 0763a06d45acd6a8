"""A function that the user wrote in Python, as a function of Pig."""

import inspect
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from mrlab.errors import QueryError, RuleError
from mrlab.errors.messages import brief
from mrlab.relational import operators as op
from mrlab.relational import types as t
from mrlab.relational.expressions import Call, Expr, lenient, listed
from mrlab.relational.functions import Args, Function
from mrlab.relational.types import BIGINT, BOOLEAN, DOUBLE, STRING
from mrlab.writables import sortable
from mrlab.writables.types import plain

_ANNOTATED = {"int": BIGINT, "float": DOUBLE, "str": STRING, "bool": BOOLEAN, "tuple": t.LOOSE}
_ANNOTATED |= {"list": t.array_of(t.LOOSE), "dict": t.map_of(STRING, t.ANY)}


def defined(function: Callable[..., Any]) -> Function:
    """Wrap a Python function. Its result has the type of its annotation, if there is one."""
    annotation = getattr(function, "__annotations__", {}).get("return", "")
    written = annotation.__name__ if isinstance(annotation, type) else str(annotation)
    result = _ANNOTATED.get(re.split(r"\W", written.removeprefix("typing.Optional["))[0], t.ANY)

    def build(name: str, args: Args) -> Expr:
        _refuse_misfit(name, function, len(args))
        bags = [arg.type.name == "array" for arg in args]

        def apply(*values: Any) -> Any:
            pairs = zip(values, bags, strict=True)
            value = function(*[list(v) if bag and v is not None else v for v, bag in pairs])
            is_bag = isinstance(value, list | set | Iterator)
            if value is not None and is_bag != (result.name == "array"):
                raise RuleError(
                    f"{name} returned {brief(value)}, which does not fit its annotation. A "
                    "function must be annotated `-> list` if it returns a bag, and must not be "
                    "otherwise."
                )
            return _as_pig(value)

        # Not `call`, which would run a function of constants before STORE or DUMP.
        text = f"{name}({listed(args)})"
        made = Call(t.ANY, text, f"{name} {id(function)}", lenient(apply), tuple(args))
        return replace(made, type=result) if result.is_complex else op.cast(made, result)

    return build


def _refuse_misfit(name: str, function: Callable[..., Any], count: int) -> None:
    try:
        inspect.signature(function).bind(*range(count))
    except TypeError:
        raise QueryError(
            f"{name} takes {inspect.signature(function)}, and is given {count} arguments."
        ) from None
    except ValueError:  # a built-in may not say
        return


def _as_pig(value: Any) -> Any:
    """Turn a Python value into Pig's. A list becomes a bag, whose items are tuples."""
    value = plain(value)
    if isinstance(value, list | set | Iterator):
        items = sorted(value, key=sortable) if isinstance(value, set) else value
        return tuple(_as_pig(x) if isinstance(x, tuple) else (_as_pig(x),) for x in items)
    return tuple(map(_as_pig, value)) if isinstance(value, tuple) else value
