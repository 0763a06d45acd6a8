"""An expression becomes closures over a row, so no query is ever turned into source."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from operator import itemgetter
from typing import Any

from mrlab.relational.expressions import (
    Call,
    Column,
    Const,
    Evaluate,
    Expr,
    Row,
    arguments_of,
    constant,
    parts_of,
)

_MOST_CLOSURES = 8  # that call each other directly

_Step = tuple[Evaluate, int | None]  # its function, and the step that it needs first


def compiled(expr: Expr, layout: Sequence[Column]) -> Evaluate:
    """Turn an expression into a function of rows that hold these columns."""
    return all_compiled([expr], layout)[0]


def all_compiled(exprs: Iterable[Expr], layout: Sequence[Column]) -> list[Evaluate]:
    places = places_of(layout)
    return [_function(expr, places) for expr in exprs]


def places_of(exprs: Iterable[Expr]) -> dict[Expr, int]:
    return {expr: place for place, expr in enumerate(exprs)}


def _function(expr: Expr, places: Mapping[Expr, int]) -> Evaluate:
    """Nest the closures of an expression's parts.

    A call becomes a step of its own if it is used twice, so that it is worked out once, or if the
    closures below it are many, so that a long chain needs no deep recursion.
    """
    parts = parts_of([expr])
    uses = Counter(arg for part in parts for arg in arguments_of(part))
    functions: dict[Expr, Evaluate] = {}
    depth: Counter[Expr] = Counter()
    first_step: dict[Expr, int] = {}  # the step that a part needs before anything else
    steps: list[_Step] = []
    for part in parts:
        if not isinstance(part, Call):
            functions[part] = (
                constant(part) if isinstance(part, Const) else itemgetter(places[part])
            )
            continue
        functions[part] = part.make(*(functions[arg] for arg in part.args))
        depth[part] = 1 + max((depth[arg] for arg in part.args), default=0)
        before = first_step.get(part.args[0]) if part.args else None
        if uses[part] > 1 or depth[part] > _MOST_CLOSURES:
            steps.append((functions[part], before))
            before = len(steps) - 1
            functions[part], depth[part] = _value_of_step(before), 0
        if before is not None:
            first_step[part] = before
    whole = functions[expr]
    return (lambda row: whole((*row, _StepValues(steps)))) if steps else whole


class _StepValues:
    """This holds the values of the steps for one row, and travels as the row's last field."""

    def __init__(self, steps: Sequence[_Step]) -> None:
        self._steps = steps
        self._known: dict[int, Any] = {}

    def get(self, wanted: int, row: Row) -> Any:
        missing: list[int] = []
        number: int | None = wanted
        while number is not None and number not in self._known:
            missing.append(number)
            number = self._steps[number][1]
        for number in reversed(missing):
            self._known[number] = self._steps[number][0](row)
        return self._known[wanted]


def _value_of_step(number: int) -> Evaluate:
    return lambda row: row[-1].get(number, row)


def row_maker(exprs: Sequence[Expr], layout: Sequence[Column]) -> Callable[[Row], Row]:
    if len(exprs) > 1 and all(isinstance(expr, Column) for expr in exprs):
        places = places_of(layout)
        return itemgetter(*(places[expr] for expr in exprs))
    functions = all_compiled(exprs, layout)
    return lambda row: tuple([function(row) for function in functions])


def packer(exprs: Sequence[Expr], layout: Sequence[Column]) -> Evaluate:
    """Pack expressions as one would write a key or value: None, one field, or a tuple."""
    if len(exprs) < 2:
        return compiled(exprs[0], layout) if exprs else lambda row: None
    return row_maker(exprs, layout)


def unpacked(packed: Any, width: int) -> Row:
    return packed if width > 1 else (packed,)[:width]
