"""All that a cluster may choose for itself, written down as a value."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Any

from mrlab.errors import JobError
from mrlab.errors.arguments import whole_number
from mrlab.errors.messages import brief

VALUE_ORDERS = ("input", "reversed", "shuffled")


@dataclass(frozen=True, kw_only=True, repr=False)
class Schedule:
    """A schedule is one way in which a cluster might run a job.

    A correct job gives the same answer under every schedule.

    splits: the number of splits, or a list of how many records each gets (the last number repeats).
    reducers: the number of reduce tasks. With 1, as in Hadoop, the partitioner is not called.
    combiner_passes: how often the combiner runs on each spill, which is a batch of map output.
        The numbers of a list are used for the spills in turn.
    spill_every: spill after this many pairs, so that the combiner sees only some of a key's values.
    value_order: the order of a key's values, which is "input", "reversed" or "shuffled".
    retries: how many finished attempts of each task are thrown away.
    isolate: whether each task gets its own copy of the variables that the job's code uses.
    hash_seeds: run the tasks in other Python processes, which use these hash seeds in turn.
    seed: the seed for the shuffled order.

    >>> import mrlab as mr
    >>> def last(key, values):
    ...     yield key, list(values)[-1]
    >>> pairs = mr.records([("a", 1), ("a", 2)])
    >>> mr.Job(reducer=last).run(pairs, schedule=mr.Schedule(value_order="reversed")).output
    [('a', 1)]
    """

    splits: int | Sequence[int] | None = None
    reducers: int | None = None
    combiner_passes: int | Sequence[int] = 1
    spill_every: int | None = None
    value_order: str = "input"
    retries: int = 0
    isolate: bool = False
    hash_seeds: Sequence[int] | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        least = {"splits": 1, "reducers": 1, "combiner_passes": 0, "spill_every": 1, "retries": 0}
        for name, floor in least.items():
            value = getattr(self, name)
            if name in ("splits", "combiner_passes") and isinstance(value, list | tuple) and value:
                object.__setattr__(self, name, tuple(whole_number(name, n, floor) for n in value))
            elif value is not None or floor == 0:
                object.__setattr__(self, name, whole_number(name, value, floor))
        if self.hash_seeds is not None:
            seeds = self.hash_seeds if isinstance(self.hash_seeds, Sequence) else [self.hash_seeds]
            object.__setattr__(
                self, "hash_seeds", tuple(whole_number("hash_seeds", n, 0) for n in seeds)
            )
        if self.value_order not in VALUE_ORDERS:
            raise JobError(
                f"value_order must be one of {VALUE_ORDERS}, not {brief(self.value_order)}."
            )

    def replace(self, **changes: Any) -> "Schedule":
        return replace(self, **changes)

    def passes(self, task: int, spill: int) -> int:
        turns = self.combiner_passes
        return turns if isinstance(turns, int) else turns[(task + spill) % len(turns)]

    def __repr__(self) -> str:
        chosen = {f.name: getattr(self, f.name) for f in fields(self)}
        shown = (
            f"{f.name}={list(value) if isinstance(value := chosen[f.name], tuple) else value!r}"
            for f in fields(self)
            if chosen[f.name] != f.default
        )
        return f"Schedule({', '.join(shown)})"
