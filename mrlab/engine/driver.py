"""How a job runs: all map tasks, then the shuffle, then all reduce tasks. Start reading here.

A *split* is the piece of the input that one map task reads. A *segment* is a file of sorted
pairs, which one map task has made for one reducer. A *part* is the piece of the output that one
reduce task writes. Reducers are numbered from 0, and each is one reduce task.

`Job.run` cuts the input into splits, gathers the job's settings in a `Plan`, and calls `run_job`.
After this file, read `tasks.py`, which shows what happens inside a task.

>>> import mrlab as mr
>>> job = mr.Job(mapper=mr.token_count_mapper, reducer=mr.sum_reducer, reducers=2)
>>> job.run(mr.text("the cat\\nthe dog\\n"), splits=2).parts
[[('the', 2)], [('cat', 1), ('dog', 1)]]
"""

from mrlab.engine.attempts.coordinator import Coordinator
from mrlab.engine.runtime.plan import Plan
from mrlab.engine.runtime.segments import Segment
from mrlab.engine.tasks import map_only_task, map_task, reduce_task
from mrlab.formats.splits import Split
from mrlab.formats.store import Part


def run_job(splits: list[Split], job: Plan, coordinator: Coordinator) -> list[Part]:
    """Run a map task for each split and a reduce task for each reducer, and return the parts.

    The coordinator calls `map_task(split, job, attempt)` for each split, and returns the results
    as a list. It does the same with `reduce_task` for each inbox. It may make those calls in this
    process, in other processes or on other machines, and the code is the same everywhere.
    """
    if job.reducers == 0:
        return coordinator.run_map_tasks(map_only_task, splits)

    # No reduce task starts before the last map task has ended, since any split may hold any key.
    map_outputs = coordinator.run_map_tasks(map_task, splits)
    inboxes = shuffle(map_outputs, job.reducers)
    return coordinator.run_reduce_tasks(reduce_task, inboxes)


def shuffle(map_outputs: list[dict[int, Segment]], reducers: int) -> list[list[Segment]]:
    """List, for each reducer, the segments that the map tasks have made for it.

    This only addresses the files. Each reduce task then fetches its own, which on a cluster is
    when pairs cross the network. The shuffle's sorting and grouping happen inside the tasks.

    In the example, strings stand in for segments, and map task 1 has no pairs for reducer 0.

    >>> shuffle([{0: "map 0 for 0", 1: "map 0 for 1"}, {1: "map 1 for 1"}], reducers=2)
    [['map 0 for 0'], ['map 0 for 1', 'map 1 for 1']]
    """
    inboxes: list[list[Segment]] = [[] for _ in range(reducers)]
    for output in map_outputs:
        for reducer_number, segment in output.items():
            inboxes[reducer_number].append(segment)
    return inboxes
