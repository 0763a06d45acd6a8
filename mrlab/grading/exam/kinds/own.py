"""Run an instructor's own job by hand."""

import math
from collections import Counter
from collections.abc import Iterable
from pathlib import PurePosixPath
from random import Random
from typing import Any

import mrlab as mr
from mrlab import trace as t
from mrlab.backends.pool import WorkerPool
from mrlab.checker import BUDGET
from mrlab.checker.sample import read_sample
from mrlab.checker.trial import Runner
from mrlab.config import REDUCES
from mrlab.engine.runtime.binding import name_of
from mrlab.errors import CourseError
from mrlab.formats.base import InputFormat
from mrlab.grading.exam.listing import listing
from mrlab.grading.exam.own_input import Draw
from mrlab.grading.exam.question import Block, Code, Question, Room, Table
from mrlab.views.palette import maps_of
from mrlab.writables.printing import literal

MOST_PAIRS, MOST_LINES, LONGEST = 20, 40, 100  # pairs of a phase, lines of code, and characters
_TRIAL_DRAWS, _MOST_DRAWS = 15, 200
_LINE_LENGTH, _TALLEST = 40, 25  # handwritten characters across a box, and lines down a page
_ROLES = "mapper", "combiner", "reducer", "sort_key", "group_key"


class OwnJob:
    """Makes questions on one job. They aim at the size that the job's samples most often have."""

    def __init__(self, job: mr.Job, draw: Draw, seed: str, pool: WorkerPool) -> None:
        if job.cache:
            raise CourseError(
                "A paper cannot show a job's cached files. Put their data in its code."
            )
        self._job, self._draw, self._pool = job, draw, pool
        self._has_reducer = job.fixed_reducers() != 0
        self._traces: dict[str, t.Trace] = {}
        self._about = self._description()
        rng = Random(f"own size {seed}")
        trials = [self._fitting(rng)[1] for _ in range(_TRIAL_DRAWS)]
        self._usual_size = Counter(map(_size, trials)).most_common(1)[0][0]
        # The boxes are sized from the trials, so that they tell nothing about a variant's answer.
        self._map_room = _room(row for trace in trials for row in self._map_steps(trace))
        self._reduce_room = _room(row for trace in trials for row in self._reduce_steps(trace))

    def ask(self, rng: Random) -> Question:
        inputs, trace = self._fitting(rng)
        rows = self._phases(trace)
        if rows != self._phases(self._trace(inputs, repeat=1)) or _drew_random(trace):
            raise CourseError(
                "The job's answer cannot be worked out by hand, because it depends on chance, "
                "the time or the order of a set. Sort any set that becomes part of a pair."
            )
        given = [*self._about, _records(trace), self._instruction()]
        header = ["Step", "Its pairs"]
        boxes = [(name, self._map_room) for name, _ in self._map_steps(trace)]
        boxes += [(name, self._reduce_room) for name, _ in self._reduce_steps(trace)]
        spaces = [Table(header, boxes)]
        marking = (
            "Give 2 points for each step. The boxes of all map tasks count together. The pairs or "
            "groups in a box may come in any order."
        )
        solution: list[Block] = [Table(header, rows), marking]
        gaps = [abs(a - b) for a, b in zip(_size(trace), self._usual_size, strict=True)]
        misfit = sum(max(0, gap - 1) for gap in gaps)
        output = rows[-1:] if self._has_reducer else rows
        return Question(
            "Run a job by hand", self._points(), given, spaces, solution, [output], misfit
        )

    def _points(self) -> int:
        if not self._has_reducer:
            return 2
        return 8 if self._job.combiner else 6

    def _description(self) -> list[Block]:
        roles = _ROLES if self._has_reducer else _ROLES[:1]
        steps = {role: step for role in roles if (step := getattr(self._job, role))}
        code = listing(*(step for step in steps.values() if step is not mr.descending))
        if len(code.text.splitlines()) > MOST_LINES:
            raise CourseError(f"The job has over {MOST_LINES} lines of code, too many for paper.")
        settings = [f"{role} = {name_of(step)}" for role, step in steps.items()]
        conf = self._job.conf.given
        settings += [f"{name} = {literal(conf[name])}" for name in conf if name != REDUCES]
        about = (
            "A job has these steps and settings. If it names no mapper or no reducer, that step "
            "passes its pairs on unchanged."
        )
        if "descending" in code.text or mr.descending in steps.values():
            about += " The sort key `descending` puts the largest first."
        return [about, Code("\n".join(settings)), code]

    def _instruction(self) -> str:
        if not self._has_reducer:
            return "The job is map-only. Write the pairs that each map task emits, in any order."
        rules = []
        if self._job.combiner:
            rules.append("The combiner runs exactly once in each map task, on all of its output.")
        order = "their keys' `sort_key`" if self._job.sort_key else "key"
        rules.append(
            f"There is one reduce task. It sorts the pairs by {order}, and pairs that tie stay in "
            "the order of the input."
        )
        if self._job.group_key:
            rules.append(
                "Neighbouring pairs with the same `group_key` form one group, whose key is that of "
                "its first pair."
            )
        rules.append(
            "Each task has its own copy of the variables. Write a group as a key and the list of "
            "its values. The pairs or groups in a box may come in any order."
        )
        return " ".join(rules)

    def _trace(self, inputs: list[InputFormat], repeat: int = 0) -> t.Trace:
        records, _ = read_sample(inputs, self._job.conf, BUDGET)
        # A small input gives the same draws again and again.
        name = literal([repeat, *((r.origin.file.path, r.key, r.value) for r in records)])
        if name not in self._traces:
            self._traces[name] = self._run(inputs, len(records), repeat)
        return self._traces[name]

    def _run(self, inputs: list[InputFormat], records: int, repeat: int) -> t.Trace:
        """Run the job in two splits, with a hash seed that is the same on every machine."""
        schedule = mr.Schedule(
            splits=[max(1, (records + 1) // 2)],
            reducers=1 if self._has_reducer else None,
            isolate=True,
            hash_seeds=[1 + repeat],
        )
        runner = Runner([self._job], inputs, None, 0, self._pool)
        trial = runner.run(inputs, schedule, True, repeat)
        if trial.error:
            raise trial.error
        return trial.runs[-1].trace

    def _fitting(self, rng: Random) -> tuple[list[InputFormat], t.Trace]:
        """Draw input until the run is small enough for paper, and has some output."""
        for _ in range(_MOST_DRAWS):
            inputs = self._draw(rng)
            trace = self._trace(inputs)
            if not (fault := _fault(trace)):
                return inputs, trace
        raise CourseError(
            f"None of {_MOST_DRAWS} draws of the input suits a paper. In the last one, {fault}. "
            "Give another input, or change the number of --records."
        )

    def _phases(self, trace: t.Trace) -> list[tuple[str, Code]]:
        return self._map_steps(trace) + self._reduce_steps(trace)

    def _map_steps(self, trace: t.Trace) -> list[tuple[str, Code]]:
        rows = []
        for name, task in _map_tasks(trace):
            rows.append((f"The mapper of {name} emits", _pairs(trace.of(t.Emit, task))))
            if self._has_reducer and self._job.combiner:
                rows.append((f"The combiner of {name} emits", _pairs(trace.of(t.Combined, task))))
        return rows

    def _reduce_steps(self, trace: t.Trace) -> list[tuple[str, Code]]:
        if not self._has_reducer:
            return []
        return [
            ("The reducer gets the groups", _groups(trace.of(t.ReduceCall))),
            ("The reducer emits", _pairs(trace.of(t.Output))),
        ]


def _room(steps: Iterable[tuple[str, Code]]) -> Room:
    """Return a box in which the longest of these steps' answers can be written by hand."""
    longest = max((len(answer.text) for _, answer in steps), default=0)
    return Room(min(_TALLEST, max(2, math.ceil(longest / _LINE_LENGTH))))


def _fault(trace: t.Trace) -> str:
    """Say why a run does not suit a paper, or return an empty string."""
    emitted = [trace.counters[f"{phase} output records"] for phase in ("Map", "Reduce")]
    if max(emitted) > MOST_PAIRS:
        return f"a step emits {max(emitted):,} pairs, and the limit is {MOST_PAIRS}"
    events: list[Any] = [*trace.of(t.Read), *trace.of(t.Yield)]
    items = [item for event in events for item in (event.key, event.value)]
    is_long = any(isinstance(each, t.Clipped) or len(literal(each)) > LONGEST for each in items)
    if is_long or not trace.complete:
        return f"a key or a value has over {LONGEST} characters"
    if not emitted[bool(trace.job.reducers)]:
        return "the job has no output"
    return ""


def _size(trace: t.Trace) -> tuple[int, int]:
    return len(trace.of(t.Emit)), len(trace.of(t.ReduceCall))


def _drew_random(trace: t.Trace) -> bool:
    return any(end.drew_random for end in trace.of(t.TaskEnd))


def _map_tasks(trace: t.Trace) -> list[tuple[str, t.TaskId]]:
    """Name the map tasks in the order of the input, where Hadoop would go by their sizes."""
    return [(f"map {number}", task) for number, task in enumerate(maps_of(trace))]


def _records(trace: t.Trace) -> Table:
    has_several_files = len({read.path for read in trace.of(t.Read)}) > 1
    rows = []
    for name, task in _map_tasks(trace):
        for read in trace.of(t.Read, task):
            place = f", from {PurePosixPath(read.path).name}" if has_several_files else ""
            rows.append((name + place, Code(_pair(read))))
    return Table(["Read by", "The mapper's key and value"], rows)


def _pair(event: t.Read | t.Yield) -> str:
    return f"({literal(event.key)}, {literal(event.value)})"


def _pairs(events: Iterable[t.Yield]) -> Code:
    """Write pairs in sorted order, since the order in which a step emits them is not asked for."""
    return Code("\n".join(sorted(map(_pair, events))) or "nothing")


def _groups(calls: Iterable[t.ReduceCall]) -> Code:
    lines = [f"{literal(call.key)} {literal([value for _, value in call.pairs])}" for call in calls]
    return Code("\n".join(lines))
