"""The cost model: how many simulated seconds records and bytes take."""

import math
from dataclasses import dataclass

from mrlab import counters as c
from mrlab.engine.runtime.plan import TaskResult
from mrlab.errors.arguments import number_from

_HANDLED = (
    c.MAP_INPUT_RECORDS,
    c.MAP_OUTPUT_RECORDS,
    c.COMBINE_INPUT_RECORDS,
    c.REDUCE_INPUT_RECORDS,
    c.REDUCE_OUTPUT_RECORDS,
)


@dataclass(frozen=True, kw_only=True)
class Costs:
    """Costs set the speeds of a simulated cluster.

    The defaults are slow on purpose, so that a few kilobytes take as long as a real block would.

    start: the seconds that it takes to start an attempt.
    record: seconds for each record that a step reads, and each that a mapper or reducer emits.
    disk, rack, remote: bytes per second from the node's own disk, its rack, and another rack.

    >>> import mrlab as mr
    >>> cluster = mr.Cluster(costs=mr.Costs(start=10, record=0, disk=float("inf")))
    >>> mr.Job(reducers=0).run(mr.text("a"), backend=cluster).timeline.seconds
    10.0
    """

    start: float = 3
    record: float = 0.002
    disk: float = 10_000
    rack: float = 2500
    remote: float = 1000

    def __post_init__(self) -> None:
        for name in "start", "record":
            number_from(name, getattr(self, name), 0, 10**6)
        for name in "disk", "rack", "remote":
            number_from(name, getattr(self, name), 1e-3, math.inf)

    def transfer(self, size: int, distance: int) -> float:
        return size / (self.disk, self.rack, self.remote)[distance]

    def work(self, result: TaskResult) -> float:
        """Return the seconds that a task takes to run its steps and write its output."""
        written = result.counters[c.MATERIALIZED_BYTES] if result.part is None else result.part.size
        records = sum(result.counters.get(name, 0) for name in _HANDLED)
        return records * self.record + self.transfer(written, 0)
