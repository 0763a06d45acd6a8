"""The statistical aggregates: variance, covariance and regression, and percentiles."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

from mrlab.errors import QueryError, RuleError
from mrlab.relational import types as t
from mrlab.relational.aggregator import Aggregator
from mrlab.relational.expressions import Const, Expr
from mrlab.relational.operators import cast, refuse_type
from mrlab.relational.tally import REFUSED
from mrlab.relational.types import Type
from mrlab.writables import sortable

PERCENTILES = "percentile", "percentile_approx"
_BINS = 10_000  # that percentile_approx has, unless it is told otherwise


def _add_spreads(states: Sequence[tuple[int, float, float]]) -> tuple[int, float, float]:
    """Merge (count, mean, sum of squared deviations). Plain sums of squares would lose digits."""
    count = sum(n for n, _, _ in states)
    mean = _mean([(n, own) for n, own, _ in states])
    return count, mean, sum(squares + n * (own - mean) * (own - mean) for n, own, squares in states)


def _mean(means: Sequence[tuple[int, float]]) -> float:
    """Merge (count, mean). It starts from one of the means, so equal values give just that."""
    start = next((mean for count, mean in means if count), 0.0)
    total = sum(count for count, _ in means)
    return start + sum(count * (mean - start) for count, mean in means) / max(1, total)


def _spread(sample: bool, root: bool) -> Aggregator:
    def finish(state: tuple[int, float, float]) -> float | None:
        count, _, squares = state
        if count == 0:
            return None
        variance = squares / max(1, count - 1 if sample else count)  # Hive gives 0 for one value
        return math.sqrt(variance) if root else variance

    return Aggregator(_add_spreads, lambda x: (0, 0.0, 0.0) if x is None else (1, x, 0.0), finish)


OF_ONE = {
    **dict.fromkeys(("variance", "var_pop"), _spread(sample=False, root=False)),
    **dict.fromkeys(("std", "stddev", "stddev_pop"), _spread(sample=False, root=True)),
    "var_samp": _spread(sample=True, root=False),
    "stddev_samp": _spread(sample=True, root=True),
}


class _Pairs(NamedTuple):
    """This sums up `n` pairs (y, x): their means, and the sums of products of deviations."""

    n: int = 0
    y: float = 0.0
    x: float = 0.0
    yy: float = 0.0
    xx: float = 0.0
    xy: float = 0.0


def _merge_pairs(states: Sequence[tuple[Any, ...]]) -> tuple[Any, ...]:
    parts = [_Pairs(*state) for state in states]
    count, y, yy = _add_spreads([(part.n, part.y, part.yy) for part in parts])
    _, x, xx = _add_spreads([(part.n, part.x, part.xx) for part in parts])
    xy = sum(part.xy + part.n * (part.x - x) * (part.y - y) for part in parts)
    return count, y, x, yy, xx, xy


def _of_pairs(formula: Callable[[_Pairs], float], if_empty: int | None = None) -> Aggregator:
    def lift(pair: tuple[float, float] | None) -> tuple[Any, ...]:
        return tuple(_Pairs(1, *pair) if pair else _Pairs())

    def finish(state: tuple[Any, ...]) -> float | None:
        try:
            return formula(_Pairs(*state)) if state[0] else if_empty
        except ZeroDivisionError:
            return None

    return Aggregator(_merge_pairs, lift, finish)


def _r_squared(pairs: _Pairs) -> float:
    if pairs.xx and not pairs.yy:  # a level line fits perfectly
        return 1.0
    return pairs.xy * pairs.xy / pairs.xx / pairs.yy


OF_PAIRS = {
    "covar_pop": _of_pairs(lambda p: p.xy / p.n),
    "covar_samp": _of_pairs(lambda p: p.xy / (p.n - 1)),
    "corr": _of_pairs(lambda p: p.xy / math.sqrt(p.xx) / math.sqrt(p.yy)),
    "regr_count": _of_pairs(lambda p: p.n, if_empty=0),
    "regr_avgx": _of_pairs(lambda p: p.x),
    "regr_avgy": _of_pairs(lambda p: p.y),
    "regr_sxx": _of_pairs(lambda p: p.xx),
    "regr_syy": _of_pairs(lambda p: p.yy),
    "regr_sxy": _of_pairs(lambda p: p.xy),
    "regr_slope": _of_pairs(lambda p: p.xy / p.xx),
    "regr_intercept": _of_pairs(lambda p: p.y - p.x * p.xy / p.xx),
    "regr_r2": _of_pairs(_r_squared),
}


def _exact_percentile(ordered: Sequence[float], share: float) -> float:
    """Interpolate between the two values that are nearest to this share of the way.

    >>> _exact_percentile([1.0, 2.0, 7.0], 0.25)
    1.5
    """
    place = share * (len(ordered) - 1)
    low, high = math.floor(place), math.ceil(place)
    if ordered[low] == ordered[high]:
        return ordered[low]
    return (high - place) * ordered[low] + (place - low) * ordered[high]


def _histogram_percentile(ordered: Sequence[float], share: float, bins: int) -> float:
    """Interpolate in a histogram that has a bin for each distinct value."""
    counts = Counter(ordered)
    if len(counts) > bins:
        raise RuleError(
            f"percentile_approx has {bins:,} bins for {len(counts):,} distinct values, so Hive's "
            "answer would depend on the order of the rows. Give more bins as a third argument.",
            REFUSED,
        )
    below, previous = 0, ordered[0]
    for value, count in counts.items():
        if (below + count) / len(ordered) >= share:
            return previous + (share * len(ordered) - below) * (value - previous) / count
        below, previous = below + count, value
    return previous


def percentiles(
    name: str, values: Expr, shares: Expr, bins: Expr | None = None
) -> tuple[Type, Callable[[Sequence[float]], Any]]:
    """Give the type of a percentile, and the function from all of a group's values to it."""
    if name == "percentile" and values.type not in (*t.BITS, t.NULL):
        refuse_type(values, "and percentile takes whole numbers. Use percentile_approx.")
    type = t.array_of(t.DOUBLE) if shares.type.parts else t.DOUBLE
    given = _constant(shares, type)
    wanted = given if type.parts else (given,)
    if not all(share is not None and 0 <= share <= 1 for share in wanted):
        raise QueryError(f"{name} takes a share from 0 to 1, such as 0.5, or an array of them.")
    find: Callable[[Sequence[float], float], float] = _exact_percentile
    if name == "percentile_approx":
        if 0 in wanted or 1 in wanted:
            raise QueryError(
                f"{name} takes a share between 0 and 1, but not 0 or 1 themselves. For those, use "
                "min or max."
            )
        find = partial(_histogram_percentile, bins=_constant(bins, t.INT) if bins else _BINS)

    def finish(collected: Sequence[float]) -> Any:
        if not (ordered := sorted(collected, key=sortable)):
            return None
        found = tuple(find(ordered, share) for share in wanted)
        return found if type.parts else found[0]

    return type, finish


def _constant(expr: Expr, type: Type) -> Any:
    made = cast(expr, type)
    if not isinstance(made, Const) or made.value is None:
        raise QueryError(f"{expr.text} must be a constant number here.")
    return made.value
