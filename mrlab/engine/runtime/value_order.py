"""Hadoop promises no order among the values of a key, so a schedule may choose any."""

import random
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from typing import Any

from mrlab.engine.runtime.ordering import ORDER
from mrlab.engine.runtime.schedule import Schedule
from mrlab.engine.runtime.values import Entry, Group

Reorder = Callable[[list[Any]], None]


def in_value_order(groups: Iterable[Group], schedule: Schedule, seed: str) -> Iterable[Group]:
    """Return the groups with their values in the order that the schedule asks for."""
    if schedule.value_order == "input":
        return groups
    rng = random.Random(f"{schedule.seed} {seed}")
    reorder = list.reverse if schedule.value_order == "reversed" else rng.shuffle
    return ((group_key, _reordered(entries, reorder)) for group_key, entries in groups)


def _reordered(entries: Iterator[Entry], reorder: Reorder) -> Iterator[Entry]:
    """Only pairs that sort equal change places, so a secondary sort keeps its order."""
    for order, equals in groupby(entries, ORDER):
        pairs = [(key, value) for _, key, values in equals for value in values]
        reorder(pairs)
        for _, same_key in groupby(pairs, lambda pair: id(pair[0])):
            keys, values = zip(*same_key, strict=True)
            yield order, keys[0], list(values)
