"""Typed expressions: columns, constants and calls."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from hashlib import blake2b
from typing import Any

from mrlab.errors import QueryError
from mrlab.relational.graphs import inputs_first
from mrlab.relational.types import Type

Row = tuple[Any, ...]
Evaluate = Callable[[Row], Any]
# From the functions for the arguments to that for the call, which always needs its first argument.
Maker = Callable[..., Evaluate]

MOST_NESTING = 100  # calls within calls. A flat chain, such as a + b + c, may have any length
# Among a call's places: it asks only if its argument, or the first field in it, is NULL.
IF_NULL = -1
_LONGEST_TEXT = 1000  # characters of a call, as a plan shows it


@dataclass(frozen=True, eq=False)
class Expr:
    type: Type
    text: str  # as a plan shows it


class Column(Expr):
    """A column is known by identity, not by name or place, so the unused can be left out."""


@dataclass(frozen=True, eq=False)
class Const(Expr):
    value: Any


@dataclass(frozen=True, eq=False)
class Call(Expr):
    name: str
    make: Maker
    args: tuple[Expr, ...]
    # The only places that it looks at in its first argument, a tuple or a bag of tuples.
    places: tuple[int, ...] | None = None
    nesting: int = field(init=False)

    def __post_init__(self) -> None:
        inner = [arg.nesting if isinstance(arg, Call) else 0 for arg in self.args]
        # A flat chain grows through the first argument, so only the others count as nested.
        object.__setattr__(self, "nesting", max([*inner[:1], 1 + max(inner[1:], default=0)]))
        object.__setattr__(self, "text", _shortened(self.text))
        if self.nesting > MOST_NESTING:
            raise QueryError(
                f"This is nested too deeply, with over {MOST_NESTING} expressions inside each "
                "other. Compute the inner ones in an earlier step."
            )


def _shortened(text: str) -> str:
    """Leave out the middle of a long text, which each further call would copy or even double."""
    if len(text) <= _LONGEST_TEXT:
        return text
    half = _LONGEST_TEXT // 2 - 2
    return f"{text[:half]} … {text[-half:]}"


def call(
    name: str,
    type: Type,
    make: Maker,
    args: Sequence[Expr],
    text: str = "",
    places: tuple[int, ...] | None = None,
) -> Expr:
    """Make a call. If all its arguments are constants, it is worked out at once."""
    text = text or f"{name}({listed(args)})"
    expr = Call(type, text, name, make, tuple(args), places)
    constants = [arg for arg in args if isinstance(arg, Const)]
    if len(constants) < len(args):
        return expr
    return Const(type, expr.text, make(*map(constant, constants))(()))


def looking_at(places: Iterable[int], expr: Expr) -> Expr:
    """Give the same value, and note that whoever takes it looks only at these places."""
    return Call(expr.type, expr.text, "part", lambda whole: whole, (expr,), tuple(places))


def constant(expr: Const) -> Evaluate:
    value = expr.value
    return lambda row: value


def strict(function: Callable[..., Any]) -> Maker:
    """Make a call that is NULL if any argument is. A `lenient` one gets the NULLs."""

    def make(*args: Evaluate) -> Evaluate:
        if len(args) == 1:
            [only] = args
            return lambda row: None if (x := only(row)) is None else function(x)
        if len(args) == 2:
            a, b = args
            return lambda row: (
                None if (x := a(row)) is None or (y := b(row)) is None else function(x, y)
            )
        return lambda row: None if None in (xs := [arg(row) for arg in args]) else function(*xs)

    return make


def lenient(function: Callable[..., Any]) -> Maker:
    return lambda *args: lambda row: function(*[arg(row) for arg in args])


def parts_of(exprs: Iterable[Expr]) -> list[Expr]:
    """List the expressions and all their parts, each after its arguments."""
    return inputs_first(exprs, arguments_of)


def arguments_of(expr: Expr) -> Sequence[Expr]:
    return expr.args if isinstance(expr, Call) else ()


def columns_in(exprs: Iterable[Expr]) -> list[Column]:
    return [part for part in parts_of(exprs) if isinstance(part, Column)]


def signature(expr: Expr) -> Hashable:
    return _signatures(expr)[expr]


def _signatures(expr: Expr) -> dict[Expr, Hashable]:
    """Give each part a small signature, which is equal for parts that are written alike."""
    found: dict[Expr, Hashable] = {}
    for part in parts_of([expr]):
        if isinstance(part, Call):
            args = [id(arg) if isinstance(arg, Column) else found[arg] for arg in part.args]
            found[part] = _digest(part.name, part.type, args)
        else:
            found[part] = _digest(part.type, part.value) if isinstance(part, Const) else part
    return found


def _digest(*facts: Any) -> bytes:
    return blake2b(ascii(facts).encode(), digest_size=16).digest()


def substituted(expr: Expr, replacements: Mapping[Any, Expr]) -> Expr:
    """Replace each part of an expression whose signature is in `replacements`."""
    made: dict[Expr, Expr] = {}
    for part, own in _signatures(expr).items():
        if own in replacements:
            made[part] = replacements[own]
        elif isinstance(part, Call):
            made[part] = replace(part, args=tuple(made[arg] for arg in part.args))
        else:
            made[part] = part
    return made[expr]


def listed(exprs: Iterable[Expr]) -> str:
    return ", ".join(expr.text for expr in exprs)
