"""Which tasks run again after a node dies?"""

import math
from random import Random
from typing import NamedTuple

import mrlab as mr
from mrlab import trace as t
from mrlab.grading.exam.question import Block, Code, Question, Room, Table

_NODES, _MAPS, _REDUCERS = 3, 9, 7
# With these costs, every task begins and ends at a whole second.
_COSTS = mr.Costs(start=2, record=1, disk=math.inf, rack=math.inf, remote=math.inf)


class _Setting(NamedTuple):
    keys: list[int]
    split_sizes: list[int]
    seed: int

    def attempts(self, reducers: int, faults: str = "") -> list[t.TaskAttempt]:
        cluster = mr.Cluster(
            nodes=_NODES, racks=1, slots=1, replication=2, backups=False, heartbeat=1, timeout=2,
            costs=_COSTS, seed=self.seed, faults=faults,
        )  # fmt: skip
        pairs = mr.records([(key, 1) for key in self.keys])
        schedule = mr.Schedule(splits=self.split_sizes)
        run = mr.Job(reducers=reducers).run(pairs, schedule=schedule, backend=cluster, trace=False)
        return run.trace.of(t.TaskAttempt)


class _Death(NamedTuple):
    node: int
    time: int
    reducers: int

    def __str__(self) -> str:
        death = f"Node {self.node} dies at {self.time} s."
        if self.reducers:
            return death
        return f"{death} The job is map-only: it has the same map tasks, and no reduce tasks."


def ask(rng: Random) -> Question:
    setting, usual, deaths = _draw(rng)
    given: list[Block] = [
        f"A job has {_MAPS} map tasks and {_REDUCERS} reduce tasks. The table shows where and when "
        "they run if nothing fails. Times are in seconds.",
        _timetable(usual),
        "A map task keeps its output on its node's own disk. Once a reduce task has started, it "
        "fetches a part of each map task's output. A reduce task that cannot fetch something "
        "waits for it, and does not start again for that reason. The job's input and its final "
        "output are in HDFS, which survives the loss of a node. In a map-only job, the map tasks "
        "write the final output. There are no backup attempts.",
        "Each case below is a separate run, which follows the table until one node dies for good. "
        "Which tasks that had already started must be started again? Leave out the tasks that had "
        "not yet started.",
    ]
    header = ["Case", "Tasks that start again"]
    spaces = [Table(header, [[str(death), Room(2)] for death in deaths])]
    rows = [[str(death), *_worked(setting, death)] for death in deaths]
    solution: list[Block] = [
        Table([*header, "Why"], rows),
        "A map task's lost output must be made again, because some reduce tasks have yet to fetch "
        "it. Give 2 points for each case. Give 1 point if the answer names a right task, and just "
        "one task is missing or extra.",
    ]
    answers = [row[1] for row in rows]
    return Question("Which tasks run again?", 2 * len(deaths), given, spaces, solution, answers)


def _timetable(attempts: list[t.TaskAttempt]) -> Table:
    columns = [
        "\n".join(f"{a.task}: {a.start:g} to {a.end:g}" for a in attempts if a.node == node)
        for node in range(_NODES)
    ]
    return Table([f"Node {node}" for node in range(_NODES)], [columns])


def _worked(setting: _Setting, death: _Death) -> list[Code | str]:
    """Let the node die. Return the tasks that ran again, and what became of those on the node."""
    attempts = setting.attempts(death.reducers, f"kill node {death.node} at {death.time} s")
    again = sorted({attempt.task for attempt in attempts if attempt.number > 1 and attempt.task})
    fates = {
        t.LOST: "had finished, but its output was on the node's disk",
        t.KILLED: "was still running",
        t.SUCCEEDED: "had finished, and its output is safe in HDFS",
    }
    own = [attempt for attempt in attempts if attempt.node == death.node]
    return [
        Code("\n".join(map(str, again))),
        "\n".join(f"{str(a.task).capitalize()} {fates[a.state]}." for a in own),
    ]


def _draw(rng: Random) -> tuple[_Setting, list[t.TaskAttempt], list[_Death]]:
    """Draw a run in which each node has three map tasks, and a death for each node.

    One node dies in its second map task, one in its second reduce task, and one in the third map
    task of a map-only job.
    """
    while True:
        sizes = [rng.randint(2, 4) for _ in range(_MAPS)]
        keys = [*range(_REDUCERS), *rng.choices(range(_REDUCERS), k=sum(sizes) - _REDUCERS)]
        setting = _Setting(keys, sizes, rng.getrandbits(32))
        usual = setting.attempts(_REDUCERS)
        nodes = rng.sample(range(_NODES), _NODES)
        lanes = [[attempt for attempt in usual if attempt.node == node] for node in nodes]
        if any(sum(bool(a.locality) for a in lane) != 3 for lane in lanes) or len(lanes[1]) < 5:
            continue
        times = [_moments(lane[place], usual) for lane, place in zip(lanes, (1, 4, 2), strict=True)]
        if all(times):
            cases = zip(nodes, map(rng.choice, times), (_REDUCERS, _REDUCERS, 0), strict=True)
            return setting, usual, [_Death(*case) for case in cases]


def _moments(attempt: t.TaskAttempt, attempts: list[t.TaskAttempt]) -> list[int]:
    """List the seconds during an attempt at which a death leaves no doubt about the answer.

    No task may begin or end just then, and a reduce task that needs the maps must be yet to start.
    """
    edges = {time for each in attempts for time in (each.start, each.end)}
    end = min(attempt.end, attempts[-1].start)
    return [time for time in range(int(attempt.start), int(end)) if time not in edges]
