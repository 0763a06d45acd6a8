"""Streaming's `-reducer aggregate`: each key says how its values are to be summed up."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from mrlab.errors import RuleError
from mrlab.errors.messages import brief
from mrlab.writables import printed

_AGGREGATORS: dict[str, Callable[[Iterable[str]], Any]] = {
    "LongValueSum": lambda values: sum(map(int, values)),
    "LongValueMax": lambda values: max(map(int, values)),
    "LongValueMin": lambda values: min(map(int, values)),
    "DoubleValueSum": lambda values: sum(map(float, values)),
    "StringValueMax": max,
    "StringValueMin": min,
    "UniqValueCount": lambda values: len(set(values)),
}


def aggregate(key: str, values: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Sum up the values of a key that is written aggregator:name.

    >>> list(aggregate("LongValueSum:cat", ["1", "2"]))
    [('cat', '3')]
    """
    kind, colon, name = key.partition(":")
    if not colon or kind not in _AGGREGATORS:
        raise RuleError(
            f"The key {brief(key)} must begin with one of {', '.join(_AGGREGATORS)}, and a colon."
        )
    yield name, printed(_AGGREGATORS[kind](values))


def aggregate_partly(key: str, values: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Combine for `aggregate`. Distinct values cannot be counted yet, so only repeats go."""
    if key.startswith("UniqValueCount:"):
        yield from ((key, value) for value in sorted(set(values)))
    else:
        yield from ((key, value) for _, value in aggregate(key, values))


def long_sum(key: Any, values: Iterator[Any]) -> Iterator[tuple[Any, Any]]:
    """Add up as Hadoop's LongSumReducer. Text stays text, so that this can be a combiner."""
    first = next(values)
    total = sum(map(int, values), int(first))
    yield key, str(total) if isinstance(first, str) else total
