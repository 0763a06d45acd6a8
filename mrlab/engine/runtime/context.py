"""A step's `ctx` tells it about its task."""

import random
import sys
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from functools import cached_property
from operator import index
from pathlib import Path
from types import FrameType
from typing import Any

from mrlab import config
from mrlab.config import Config
from mrlab.counters import FRAMEWORK, JOB_GROUP, CounterName
from mrlab.engine.runtime.cache import Cache
from mrlab.engine.runtime.named_outputs import NamedOutputs
from mrlab.errors import RuleError
from mrlab.errors.messages import brief
from mrlab.formats.splits import Split
from mrlab.formats.store import BlockFile


class Context:
    """A step gets its context as its third parameter `ctx`, or as `self.ctx` in a class.

    conf: the job's properties.
    cache: the paths of the job's cached files, by name.
    path: the input file that is being read.
    task: the task's number.
    key: the full key of the current value.
    random: a random number generator that is seeded for this task.
    count(group, name, n): adds to a counter.
    write(name, key, value): sends a pair to a named output.

    >>> import mrlab as mr
    >>> def by_file(offset, line, ctx):
    ...     ctx.count("Lines", ctx.path)
    ...     yield ctx.path, line
    >>> mr.Job(mapper=by_file).run(mr.text({"a.txt": "x\\ny\\n"})).counters["Lines", "a.txt"]
    2
    """

    def __init__(
        self,
        conf: Config,
        cache: Mapping[str, Path],
        task: int,
        counters: dict[CounterName, int],
        role: str,
    ) -> None:
        self.conf, self.cache, self.task = conf, Cache(cache), task
        self.path: str | None = None
        self.split: Split | None = None  # of a map task
        self.role, self.attempt = role, 0
        self.scratch = Path()  # a folder for temporary files, which goes with the job
        self.resources = ExitStack()  # closed when the task ends, however it does
        self.emitting: Any = None  # the job's own generator, if a step of ours passes its pairs on
        self.current_key: Callable[[], Any] = lambda: None
        self.on_random: Callable[[], None] = lambda: None
        self.notes: list[str] = []  # what mrlab's own steps add to the run's notes
        self.named_outputs = NamedOutputs(conf, "", BlockFile())  # a task brings its own
        self.on_write: Callable[[str, Any, Any, FrameType], None] | None = None
        self._counters = counters

    @property
    def key(self) -> Any:
        """The full key of the current value. In a secondary sort it changes from value to value."""
        return self.current_key()

    @cached_property
    def random(self) -> random.Random:
        """A generator that is seeded for this task, so that a retry draws the same numbers."""
        self.on_random()
        return random.Random(f"{self.conf[config.SEED]} {self.role} {self.task}")

    def count(self, group: str, name: str, n: int = 1) -> None:
        """Add `n` to a counter of your own."""
        try:
            self._counters[group, name] += index(n)
        except (KeyError, TypeError):
            self._new_counter(group, name, n)

    def write(self, name: str, key: Any, value: Any) -> None:
        """Send a pair to the named output `name`, and not to the next step.

        >>> import mrlab as mr
        >>> def total(word, counts, ctx):
        ...     count = sum(counts)
        ...     if count == 1:
        ...         ctx.write("rare", word, count)
        ...     else:
        ...         yield word, count
        >>> run = mr.Job(mr.token_count_mapper, total).run(mr.text("a b a"))
        >>> run.output, run.named["rare"]
        ([('a', 2)], [('b', 1)])
        """
        if self.role == "combiner":
            raise RuleError(
                "A combiner cannot call ctx.write, because it may run any number of times, or "
                "never. Write the pair in the mapper or the reducer."
            )
        self.named_outputs.write(name, key, value)
        if self.on_write:
            self.on_write(name, key, value, sys._getframe(1))

    def _new_counter(self, group: Any, name: Any, n: Any) -> None:
        if not (isinstance(group, str) and isinstance(name, str) and hasattr(n, "__index__")):
            raise RuleError(
                "ctx.count takes a group, a name and a whole number, as in "
                f'ctx.count("Lines", "bad", 1), not {brief((group, name, n))}.'
            )
        if group in (FRAMEWORK, JOB_GROUP):
            raise RuleError(f"The group {group!r} is Hadoop's own. Choose another name.")
        limit = self.conf.get_int(config.MAX_COUNTERS)
        if sum(isinstance(counter, tuple) for counter in self._counters) >= limit:
            raise RuleError(
                f"A job may have at most {limit} counters, and {brief((group, name))} is one "
                "more. To count per key, yield pairs. The limit is the property "
                f"{config.MAX_COUNTERS}."
            )
        self._counters[group, name] = index(n)
