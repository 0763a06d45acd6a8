"""Aggregates, each in three parts: for the mapper, the combiner and the reducer."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

from mrlab.errors import QueryError
from mrlab.relational import types as t
from mrlab.relational.expressions import Column, Expr
from mrlab.relational.operators import cast, keyed, number
from mrlab.relational.types import Type


def _same(value: Any) -> Any:
    return value


@dataclass(frozen=True)
class Aggregator:
    """An aggregate `lift`s each value to a state, `merge`s states, and `finish`es the last one.

    It is algebraic if a state stays small. Only then does a combiner save anything.
    """

    merge: Callable[[Sequence[Any]], Any]
    lift: Callable[[Any], Any] = _same
    finish: Callable[[Any], Any] = _same
    algebraic: bool = True

    def of(self, values: Iterable[Any]) -> Any:
        return self.finish(self.merge(list(map(self.lift, values))))


@dataclass(frozen=True)
class Aggregate:
    column: Column  # of its result
    aggregator: Aggregator
    argument: Expr


def _ignoring_nulls(function: Callable[[Sequence[Any]], Any]) -> Callable[[Sequence[Any]], Any]:
    def merge(states: Sequence[Any]) -> Any:
        known = [state for state in states if state is not None] if None in states else states
        return function(known) if known else None

    return merge


def _add_pairs(states: Sequence[tuple[Any, int]]) -> tuple[Any, int]:
    return sum(total for total, _ in states), sum(count for _, count in states)


def _add_spreads(states: Sequence[tuple[int, float, float]]) -> tuple[int, float, float]:
    """Merge (count, mean, sum of squared deviations). Plain sums of squares would lose digits."""
    count = sum(n for n, _, _ in states)
    mean = sum(n * own for n, own, _ in states) / max(1, count)
    return count, mean, sum(squares + n * (own - mean) * (own - mean) for n, own, squares in states)


def _spread(sample: bool, root: bool) -> Aggregator:
    def finish(state: tuple[int, float, float]) -> float | None:
        count, _, squares = state
        divisor = count - 1 if sample else count
        if divisor <= 0:
            return None
        return math.sqrt(squares / divisor) if root else squares / divisor

    return Aggregator(_add_spreads, lambda x: (0, 0.0, 0.0) if x is None else (1, x, 0.0), finish)


def _alone(value: Any) -> tuple[Any, ...]:
    return () if value is None else (value,)


def _nan_last(value: Any) -> tuple[bool, Any]:
    return value != value, value


COUNT = Aggregator(sum, lambda value: 0 if value is None else 1)
COLLECT = Aggregator(lambda states: tuple(chain.from_iterable(states)), _alone, algebraic=False)
AGGREGATORS = {
    "count": COUNT,
    "sum": Aggregator(_ignoring_nulls(sum)),
    "min": Aggregator(_ignoring_nulls(lambda values: min(values, key=_nan_last))),
    "max": Aggregator(_ignoring_nulls(lambda values: max(values, key=_nan_last))),
    "avg": Aggregator(
        _add_pairs,
        lambda value: (0, 0) if value is None else (value, 1),
        lambda state: state[0] / state[1] if state[1] else None,
    ),
    **dict.fromkeys(("variance", "var_pop"), _spread(sample=False, root=False)),
    **dict.fromkeys(("stddev", "stddev_pop"), _spread(sample=False, root=True)),
    "var_samp": _spread(sample=True, root=False),
    "stddev_samp": _spread(sample=True, root=True),
    "collect_list": COLLECT,
    "collect_set": COLLECT,
}


def _distinctly(inner: Aggregator) -> Aggregator:
    def union(states: Sequence[tuple[Any, ...]]) -> tuple[Any, ...]:
        return tuple(dict.fromkeys(chain.from_iterable(states)))

    return Aggregator(union, _alone, inner.of, algebraic=False)


def aggregate(name: str, argument: Expr, text: str, distinct: bool = False) -> Aggregate:
    aggregator = AGGREGATORS[name]
    if distinct or name == "collect_set":
        aggregator, argument = _distinctly(aggregator), keyed(argument)
    type, argument = _typed(name, argument)
    return Aggregate(Column(type, text), aggregator, argument)


def _typed(name: str, argument: Expr) -> tuple[Type, Expr]:
    if name == "count":
        return t.BIGINT, argument
    if name.startswith("collect"):
        return t.array_of(argument.type), argument
    if name in ("min", "max") and argument.type != t.ANY:
        if argument.type.is_complex:
            raise QueryError(f"{name} cannot compare values of type {argument.type}.")
        return argument.type, argument
    argument = number(argument)
    if name in ("sum", "avg"):
        return t.BIGINT if name == "sum" and argument.type in t.BITS else t.DOUBLE, argument
    return t.DOUBLE, cast(argument, t.DOUBLE)
