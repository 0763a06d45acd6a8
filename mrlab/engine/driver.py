"""The driver: all map tasks, then all reduce tasks. Start reading here."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from mrlab import counters
from mrlab.engine.binding import name_of
from mrlab.engine.budget import shares
from mrlab.engine.census import CensusTask, refuse_torn_groups
from mrlab.engine.failures import step_error
from mrlab.engine.map_task import run_map
from mrlab.engine.plan import Backend, MapTask, Plan, ReduceTask, Task, TaskResult, Tracing
from mrlab.engine.reduce_task import run_reduce
from mrlab.engine.segments import Segment
from mrlab.errors import RuleError, StepError
from mrlab.formats.planning import Splitting
from mrlab.formats.splits import Split
from mrlab.formats.store import Part
from mrlab.trace import Commit, Event, Retry, TaskEnd, TaskId
from mrlab.writables.keys import KeyTypes

T = TypeVar("T", bound=Task)


@dataclass
class Driver:
    plan: Plan
    backend: Backend
    events: list[Event]
    logs: dict[str, str]  # filled as tasks end, so that a failed job has its logs too
    _attempts: list[tuple[Task, TaskResult]] = field(default_factory=list)

    def run(self, splitting: Splitting, budget: Tracing) -> list[Part]:
        results = self.map_phase(splitting.splits, budget)
        if self.plan.reducers:
            results = self.reduce_phase([results[task] for task in splitting.input_order], budget)
        self._record()
        parts = [(result.id, result.part) for result in results if result.part is not None]
        self.events += [Commit(task, part.name, len(part)) for task, part in parts]
        return [part for _, part in parts]

    def map_phase(self, splits: Sequence[Split], budget: Tracing) -> list[TaskResult]:
        tracing = shares(budget, [split.length for split in splits])
        tasks = [MapTask(self.plan, TaskId("map", n), tracing[n], s) for n, s in enumerate(splits)]
        results = self._run_tasks("map", run_map, tasks)
        self._refuse_mixed_keys(tasks, results)
        return results

    def reduce_phase(self, maps: Sequence[TaskResult], budget: Tracing) -> list[TaskResult]:
        # The shuffle: reducer r gets segment r of every map task.
        inboxes: list[dict[int, Segment]] = [{} for _ in range(self.plan.reducers)]
        for done in maps:
            for r, segment in done.segments.items():
                inboxes[r][done.id.number] = segment
        sources = [done.id.number for done in maps]
        tracing = shares(
            budget, [sum(segment.records for segment in inbox.values()) for inbox in inboxes]
        )
        tasks = [
            ReduceTask(self.plan, TaskId("reduce", r), tracing[r], inbox, sources)
            for r, inbox in enumerate(inboxes)
        ]
        try:
            results = self._run_tasks("reduce", run_reduce, tasks)
        except StepError as error:
            error.hint = error.hint or self._torn_group_hint(error)
            raise
        if len(lists := [groups for result in results for groups in result.groups]) > 1:
            census = CensusTask(lists, self.plan.ordering)
            list(self.backend.run("census", refuse_torn_groups, [census]))
        return results

    def _run_tasks(
        self, phase: str, function: Callable[[T], TaskResult], tasks: Sequence[T]
    ) -> list[TaskResult]:
        last = self.plan.schedule.retries
        attempts = [replace(task, attempt=n) for task in tasks for n in range(last + 1)]
        results = []
        for task, result in zip(attempts, self.backend.run(phase, function, attempts), strict=True):
            name = str(task.id) + (f", attempt {task.attempt + 1}" if task.attempt < last else "")
            if result.log:
                self.logs[name] = result.log
            self._attempts.append((task, result))
            result.discard() if task.attempt < last else results.append(result)
        return results

    def _record(self) -> None:
        """Only now, for a cluster may lose a map task's output and replace its result."""
        standard = counters.STANDARD if self.plan.reducers else counters.MAP_ONLY
        for task, result in self._attempts:
            if task.attempt < self.plan.schedule.retries:
                self.events.append(Retry(task.id, task.attempt))
                continue
            tally: dict[Any, int] = {**dict.fromkeys(standard, 0), **result.counters}
            self.events += [
                *result.events,
                TaskEnd(task.id, tally, result.complete, result.drew_random),
            ]

    def _refuse_mixed_keys(self, tasks: Sequence[MapTask], results: Sequence[TaskResult]) -> None:
        """Each task has checked its own keys. They must also agree with each other's."""
        key_types = KeyTypes()
        for task, result in zip(tasks, results, strict=True):
            try:
                for key in result.key_examples:
                    key_types.admit(key)
            except RuleError as error:
                mapper = task.split.input.mapper or self.plan.mapper
                failure = step_error(error, "mapper", name_of(mapper))
                failure.task, failure.path = str(task.id), task.split.path
                failure.where["input"] = f"{task.split.path} (the first key is an earlier task's)"
                raise failure from None

    def _torn_group_hint(self, error: StepError) -> str:
        plan = self.plan
        if (
            error.phase == "reduce"
            and plan.ordering.group_key
            and plan.reducers > 1
            and not plan.partitioner
        ):
            return (
                "This job groups by group_key but partitions by the whole key, so this call may "
                "have got only part of its group. Give it a partitioner that uses group_key."
            )
        return ""
