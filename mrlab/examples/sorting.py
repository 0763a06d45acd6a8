"""These jobs let the shuffle sort all of the keys, or the values of each."""

from collections.abc import Iterable
from typing import Any

import mrlab as mr
from mrlab.examples import Emits

by_value_descending = mr.Job(
    mapper=mr.inverse_mapper,
    sort_key=mr.descending,
    partitioner=mr.TotalOrderPartitioner(),
    total_order=True,
)


def full_name(offset: int, line: str) -> Emits:
    first, last = line.split()
    yield (first, last), last


def first_field(key: tuple[Any, ...]) -> Any:
    return key[0]


def by_first_field(key: tuple[Any, ...], value: Any, reducers: int) -> int:
    return mr.hash_partitioner(key[0], value, reducers)


def each_last_name(key: tuple[str, str], lasts: Iterable[str]) -> Emits:
    for last in lasts:
        yield key[0], last


secondary_sort = mr.Job(
    mapper=full_name, reducer=each_last_name, group_key=first_field, partitioner=by_first_field
)
