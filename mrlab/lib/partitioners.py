"""Ready-made partitioners. A partitioner is any function of (key, value, reducers)."""

from bisect import bisect_right
from collections.abc import Callable, Iterable
from typing import Any

from mrlab.engine.runtime.ordering import Ordering
from mrlab.errors import JobError
from mrlab.errors.arguments import whole_number
from mrlab.writables.hashing import hash_partition


def hash_partitioner(key: Any, value: Any, reducers: int) -> int:
    """Return Hadoop's hash of the key, without its sign bit, modulo `reducers`.

    This is the default partitioner.

    >>> hash_partitioner("cat", 1, 2)
    1
    """
    return hash_partition(key, reducers)


class TotalOrderPartitioner:
    """This partitioner gives each reducer a range of keys, so that the whole output is sorted.

    Each of the `boundaries` is the first key of a reducer after reducer 0. Without them, they
    are chosen from a seeded sample of the mapper's keys, so that the ranges are about equal.

    >>> import mrlab as mr
    >>> job = mr.Job(partitioner=mr.TotalOrderPartitioner(), reducers=2)
    >>> job.run(mr.records((n, None) for n in [3, 1, 4, 2])).parts
    [[(1, None), (2, None)], [(3, None), (4, None)]]
    """

    def __init__(self, boundaries: Iterable[Any] | None = None, *, samples: int = 10_000) -> None:
        self.boundaries = None if boundaries is None else list(boundaries)
        self.samples = whole_number("samples", samples, 1)
        self._ordering = Ordering()
        self._orders = self._groups = self._ordering.orders(self.boundaries or [])

    def fitted(
        self, ordering: Ordering, reducers: int, sample: Callable[[int], list[Any]]
    ) -> "TotalOrderPartitioner":
        """Return a copy that has its boundaries for one run."""
        boundaries = self.boundaries
        if boundaries is None:
            keys = sample(self.samples) if reducers > 1 else []
            boundaries = _quantiles(keys, ordering, reducers) if keys else []
        elif len(boundaries) != reducers - 1:
            raise JobError(
                f"{len(boundaries)} boundaries make {len(boundaries) + 1} ranges, but the job has "
                f"{reducers} reducers. Pass reducers={len(boundaries) + 1}."
            )
        ready = TotalOrderPartitioner(boundaries)
        ready._ordering, ready._orders = ordering, ordering.orders(boundaries)
        ready._groups = ordering.groups(boundaries)
        with ordering.comparing():
            if ready._orders != sorted(ready._orders):
                raise JobError(f"The boundaries {boundaries} are not in the job's sort order.")
        return ready

    def __call__(self, key: Any, value: Any, reducers: int) -> int:
        if self.boundaries is None:
            raise JobError("This partitioner gets its boundaries when a job runs with it.")
        partition = bisect_right(self._orders, self._ordering.orders([key])[0])
        if self._ordering.group_key:  # a boundary inside a group moves to the group's start
            [group] = self._ordering.groups([key])
            while partition < len(self._groups) and self._groups[partition] == group:
                partition += 1
        return partition


def _quantiles(keys: list[Any], ordering: Ordering, reducers: int) -> list[Any]:
    orders = ordering.orders(keys)
    with ordering.comparing():
        places = sorted(range(len(keys)), key=orders.__getitem__)
        orders = [orders[place] for place in places]
    chosen = [0]
    for reducer in range(1, reducers):
        # A frequent key cannot be shared, so the next range starts after it at the earliest.
        place = max(reducer * len(keys) // reducers, bisect_right(orders, orders[chosen[-1]]))
        if place < len(keys):
            chosen.append(place)
    return [keys[places[place]] for place in chosen[1:]]
