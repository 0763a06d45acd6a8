"""Steps written as classes, for those that need setup, cleanup or state within a task."""

from collections.abc import Iterator
from typing import Any

from mrlab.engine.runtime.context import Context


class StepClass:
    ctx: Context

    def setup(self) -> Any:
        """Runs once per task, before the first call. It may yield pairs."""

    def cleanup(self) -> Any:
        """Runs once per task, after the last call. It may yield pairs."""


class Mapper(StepClass):
    """Subclass this and write `map`. Every task attempt gets a new instance.

    >>> import mrlab as mr
    >>> class LineCount(mr.Mapper):
    ...     def setup(self):
    ...         self.lines = 0
    ...     def map(self, offset, line):
    ...         self.lines += 1
    ...     def cleanup(self):
    ...         yield "lines", self.lines
    >>> mr.Job(mapper=LineCount).run(mr.text("a\\nb\\n")).output
    [('lines', 2)]
    """

    def map(self, key: Any, value: Any) -> Any:
        yield key, value


class Reducer(StepClass):
    """Subclass this and write `reduce`, for a reducer or a combiner.

    >>> import mrlab as mr
    >>> class Largest(mr.Reducer):
    ...     def reduce(self, key, values):
    ...         yield key, max(values)
    >>> mr.Job(reducer=Largest).run(mr.records([("a", 1), ("a", 5)])).output
    [('a', 5)]
    """

    def reduce(self, key: Any, values: Iterator[Any]) -> Any:
        for value in values:
            yield self.ctx.key, value
