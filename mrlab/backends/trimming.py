"""Removes from a task what the other process does not need, such as the other tasks' input."""

import copy
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from mrlab.engine.commit.output_folder import PartTask
from mrlab.engine.runtime.plan import MapTask, Plan, ReduceTask
from mrlab.formats.base import InputFormat
from mrlab.formats.files import File, is_private
from mrlab.formats.records import indexes_in
from mrlab.formats.splits import FileRange
from mrlab.formats.store import Part


class TaskTrimmer:
    """Trims one phase's tasks. On the `same_disk`, temporary files need not be copied."""

    def __init__(self, tasks: Sequence[Any], same_disk: bool) -> None:
        self._tasks, self._same_disk = tasks, same_disk
        plans = {id(t.plan): _plan_for(t) for t in tasks[:1] if isinstance(t, MapTask | ReduceTask)}
        inputs = {id(t.split.input): t.split.input for t in tasks if isinstance(t, MapTask)}
        self._lighter: dict[int, Any] = plans | {n: _bare(input) for n, input in inputs.items()}

    @property
    def common(self) -> list[Any]:
        return list(self._lighter.values())

    def __iter__(self) -> Iterator[Any]:
        return map(self.of, self._tasks)

    def of(self, task: Any) -> Any:
        if isinstance(task, PartTask):
            return replace(task, part=self._excerpt(task.part, 0, len(task.part)))
        if isinstance(task, MapTask):
            ranges = tuple(map(self._reachable, task.split.ranges))
            input = self._lighter[id(task.split.input)]
            task = replace(task, split=replace(task.split, ranges=ranges, input=input))
        if isinstance(task, MapTask | ReduceTask):
            return replace(task, plan=self._lighter[id(task.plan)])
        return task

    def _reachable(self, piece: FileRange) -> FileRange:
        file = piece.file
        if isinstance(file.content, Part):
            file = replace(file, content=self._excerpt(file.content, *indexes_in(piece)))
        elif file.fs and is_private(file.fs):
            with file.open_raw() as stream:
                file = replace(file, fs=None, content=stream.read())
        return replace(piece, file=file)

    def _excerpt(self, part: Part, start: int, stop: int) -> Part:
        return part.excerpt(start, stop, self._same_disk)


def _plan_for(task: MapTask | ReduceTask) -> Plan:
    """Drop the other phase's steps, since a step may hold a large table."""
    if isinstance(task, MapTask):
        return replace(task.plan, reducer=None)
    return replace(task.plan, mapper=None, combiner=None, partitioner=None)


def _bare(input: InputFormat) -> InputFormat:
    bare = copy.copy(input)
    bare.paths = [path for path in input.paths if not isinstance(path, File)]
    return bare
