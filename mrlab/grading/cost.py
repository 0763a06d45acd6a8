"""This module says whether a right job is also cheap, and shares out its work."""

from collections.abc import Sequence

from mrlab import trace as t
from mrlab.engine.runtime.schedule import Schedule
from mrlab.run import Run
from mrlab.writables import size_of

MAP_TASKS = 4
CLUSTER = Schedule(splits=MAP_TASKS, reducers=7)

Excess = tuple[str, str]  # its cause, and the figures


def over_par(runs: Sequence[Run], input_bytes: int, par: float) -> Excess | None:
    shuffled = sum(run.counters["Reduce shuffle bytes"] for run in runs)
    if shuffled <= par * input_bytes:
        return None
    figures = f"It shuffles {shuffled:,} bytes for {input_bytes:,} of input"
    allowed = int(par * input_bytes)
    return "The job shuffles more than it needs to", f"{figures}, and par is {allowed:,}."


def bottleneck(runs: Sequence[Run], lines: int, input_bytes: int) -> Excess | None:
    """Find work that is not spread. A later job may gather what the first has made small."""
    shuffling = [run for run in runs if run.trace.job.reducers]
    for number, run in enumerate(shuffling):
        calls, pairs = run.trace.of(t.ReduceCall), run.counters["Reduce input records"]
        small = 2 * pairs < lines and 2 * run.counters["Reduce shuffle bytes"] < input_bytes
        if not calls or (number and small):
            continue
        sizes = [call.count * size_of(call.pairs) / len(call.pairs) for call in calls]
        share = max(max(call.count for call in calls) / pairs, max(sizes) / sum(sizes))
        if share > 0.5:
            return "One reduce call does most of the work", f"It gets {share:.0%} of the shuffle."
        if len({call.task for call in calls}) == 1:
            return "One reducer does all the work", "Leave their number open, and use them all."
    return None
