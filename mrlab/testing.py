"""Unit tests for steps and jobs, in the manner of MRUnit. They need no test framework.

>>> import mrlab as mr
>>> driver = MapDriver(mr.token_count_mapper).with_input(None, "foo bar foo")
>>> driver.with_output("foo", 1).with_output("bar", 1).with_output("foo", 1).run_test()
"""

import difflib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Self

from mrlab import config
from mrlab.config import Config
from mrlab.counters import CounterName, Counters
from mrlab.engine.checks.combiner import CombinerRules
from mrlab.engine.checks.limits import limited_step
from mrlab.engine.runtime import context
from mrlab.engine.runtime.ordering import Ordering
from mrlab.engine.runtime.step import GroupObserver, Step
from mrlab.engine.runtime.values import Group
from mrlab.engine.tasks import call_mapper, call_reducer, group, sort_key_of
from mrlab.errors import JobError, MapReduceError
from mrlab.errors.messages import brief
from mrlab.errors.tracebacks import EngineFramesHidden
from mrlab.formats.folders import TemporaryFolder
from mrlab.formats.records import pairs_in, records
from mrlab.formats.store import Pair
from mrlab.job import Job
from mrlab.pipeline import Pipeline
from mrlab.submit.cache import cache_entries, localize
from mrlab.submit.signatures import check_step
from mrlab.writables.closeness import close, unmatched
from mrlab.writables.copying import snapshot
from mrlab.writables.keys import KeyTypes
from mrlab.writables.printing import literal

__all__ = ["CombineDriver", "Context", "JobDriver", "MapDriver", "MismatchError", "ReduceDriver"]


class MismatchError(MapReduceError, AssertionError):
    """The output or a counter is not as expected. Test runners report it as a failed test.

    >>> import mrlab as mr
    >>> MapDriver(mr.inverse_mapper).with_input("a", 1).with_output("a", 1).run_test()
    Traceback (most recent call last):
    mrlab.testing.MismatchError: ...
    """


class Context(context.Context):
    """A `ctx` that stands alone, for calling a step as the plain function that it is.

    >>> def grep(offset, line, ctx):
    ...     ctx.count("Lines", "seen")
    ...     if ctx.conf["word"] in line:
    ...         yield None, line
    >>> ctx = Context(conf={"word": "cat"})
    >>> list(grep(0, "a cat", ctx)), ctx.counters["Lines", "seen"]
    ([(None, 'a cat')], 1)
    """

    def __init__(
        self,
        conf: Mapping[str, Any] | None = None,
        cache: Any = None,
        path: str | Path | None = None,
        task: int = 0,
        key: Any = None,
        role: str = "mapper",
    ) -> None:
        self._folder = TemporaryFolder()
        properties = Config(
            conf, {config.TASK_PARTITION: task, config.TASK_IS_MAP: role != "reducer"}
        )
        files = localize(cache_entries(cache), self._folder.path, properties)
        super().__init__(properties, files, task, {}, role)
        self.path = None if path is None else str(path)
        self.current_key = lambda: key

    @property
    def counters(self) -> Counters:
        return Counters([self._counters])


class _Driver:
    """Collects input and expectations. Each `with_` method returns the driver."""

    def __init__(self) -> None:
        self._inputs: list[Pair] = []
        self._outputs: list[Pair] = []
        self._expected_counters: dict[CounterName, int] = {}
        self.counters = Counters()  # of the latest run

    def with_input(self, key: Any, value: Any) -> Self:
        self._inputs.append((snapshot(key), snapshot(value)))
        return self

    def with_inputs(self, pairs: Iterable[Pair]) -> Self:
        for key, value in pairs_in(pairs, "with_inputs"):
            self.with_input(key, value)
        return self

    def with_output(self, key: Any, value: Any) -> Self:
        return self.with_outputs([(key, value)])

    def with_outputs(self, pairs: Iterable[Pair]) -> Self:
        self._outputs += pairs_in(pairs, "with_outputs")
        return self

    def with_counter(self, *name_and_value: Any) -> Self:
        """Expect a count: (group, name, value) for your own counter, or (name, value)."""
        if len(name_and_value) not in (2, 3):
            raise JobError("Write with_counter(group, name, value) or with_counter(name, value).")
        *names, value = name_and_value
        name = names[0] if len(names) == 1 else (names[0], names[1])
        self.counters[name]  # refuses a mistyped name now
        self._expected_counters[name] = value
        return self

    def run(self) -> list[Pair]:
        """Run the test, and return the pairs for assertions of your own."""
        with EngineFramesHidden():
            if not self._inputs:
                raise JobError("This test has no input. Give it some, with with_input(key, value).")
            return self._run()

    def _run(self) -> list[Pair]:
        raise NotImplementedError

    def run_test(self, order_matters: bool = True) -> None:
        """Raise a MismatchError unless exactly the expected pairs and counts come out."""
        with EngineFramesHidden():
            problems = _differences(self._outputs, self.run(), order_matters)
            problems += [
                f"The counter {name!r} is {self.counters[name]}, and {value} was expected."
                for name, value in self._expected_counters.items()
                if self.counters[name] != value
            ]
            if problems:
                raise MismatchError("\n".join(problems))


class _StepDriver(_Driver):
    role = ""
    counted = "", ""  # Hadoop's counters for what goes in and what comes out

    def __init__(self, step: Any, **ctx: Any) -> None:
        """`conf`, `cache`, `path` and `task` are for the step's ctx."""
        super().__init__()
        check_step(self.role, step)
        self._code, self._options = step, ctx

    def _drive(
        self, step: Step, ctx: Context, emitted: Iterable[Pair], taken: Mapping[Any, int]
    ) -> list[Pair]:
        pairs: list[Pair] = []
        for batch in step.batches(emitted):
            pairs += zip(batch.keys, batch.values, strict=True)
        self.counters = Counters([ctx.counters, taken, {self.counted[1]: len(pairs)}])
        return pairs


class MapDriver(_StepDriver):
    """Runs a mapper, with its setup and cleanup. The output is in the order of emitting.

    >>> import mrlab as mr
    >>> MapDriver(mr.inverse_mapper).with_input("a", 1).with_output(1, "a").run_test()
    """

    role, counted = "mapper", ("Map input records", "Map output records")

    def _run(self) -> list[Pair]:
        ctx = Context(role=self.role, **self._options)
        step = limited_step(self.role, self._code, ctx, KeyTypes())
        pairs = call_mapper(step.function, step.records(snapshot(self._inputs)))
        return self._drive(step, ctx, pairs, {self.counted[0]: len(self._inputs)})


class ReduceDriver(_StepDriver):
    """Calls a reducer once per input, in the order given. Its values can be read only once.

    >>> import mrlab as mr
    >>> ReduceDriver(mr.sum_reducer).with_input("foo", [1, 1]).with_input("bar", [1]).run()
    [('foo', 2), ('bar', 1)]
    """

    role, counted = "reducer", ("Reduce input records", "Reduce output records")

    def with_input(self, key: Any, value: Any) -> Self:
        values = (
            list(value)
            if isinstance(value, Iterable) and not isinstance(value, str | bytes)
            else []
        )
        if not values:
            raise JobError(f"A {self.role} gets a key and a list of values, not {brief(value)}.")
        return super().with_input(key, values)

    def _run(self) -> list[Pair]:
        ctx = Context(role=self.role, **self._options)
        entries = [(n, key, values) for n, (key, values) in enumerate(snapshot(self._inputs))]
        step, groups = self._start(ctx, group(entries, sort_key_of))
        taken = {
            self.counted[0]: sum(len(values) for _, values in self._inputs),
            "Reduce input groups": len(entries) if self.role == "reducer" else 0,
        }
        pairs = call_reducer(step.function, step.groups(groups, GroupObserver()))
        return self._drive(step, ctx, pairs, taken)

    def _start(self, ctx: Context, groups: Iterator[Group]) -> tuple[Step, Iterator[Group]]:
        return limited_step(self.role, self._code, ctx, None), groups


class CombineDriver(ReduceDriver):
    """Runs a combiner as ReduceDriver does. It must keep its keys and the shape of its values.

    >>> import mrlab as mr
    >>> CombineDriver(mr.sum_reducer).with_input("a", [1, 2]).with_output("a", 3).run_test()
    """

    role, counted = "combiner", ("Combine input records", "Combine output records")

    def _start(self, ctx: Context, groups: Iterator[Group]) -> tuple[Step, Iterator[Group]]:
        step = limited_step(self.role, self._code, ctx, KeyTypes())
        examples = {type(value): value for _, values in self._inputs for value in values}
        return step, CombinerRules(step, Ordering(), examples).noting_keys(groups)


class JobDriver(_Driver):
    """Runs a whole job or pipeline, so the output is sorted. Keywords go to its `run`.

    >>> import mrlab as mr
    >>> driver = JobDriver(mr.Job(mr.token_count_mapper, mr.sum_reducer))
    >>> driver.with_input(None, "foo bar foo").with_outputs([("bar", 1), ("foo", 2)]).run_test()
    """

    def __init__(self, job: Job | Pipeline, **options: Any) -> None:
        super().__init__()
        if not isinstance(job, Job | Pipeline):
            raise JobError(f"JobDriver takes an mr.Job or an mr.Pipeline, not {brief(job)}.")
        self._job, self._options = job, options

    def _run(self) -> list[Pair]:
        run = self._job.run(records(self._inputs), **self._options)
        self.counters = run.counters
        return list(run.output)


def _differences(
    expected: Sequence[Pair], actual: Sequence[Pair], order_matters: bool
) -> list[str]:
    missing, extra = unmatched(expected, actual)
    if not missing and not extra:
        if not order_matters or close(expected, actual):
            return []
        headline = "The pairs are right, but in another order (order_matters=False allows that)"
    else:
        headline = f"The output differs: {len(missing)} missing, {len(extra)} unexpected"
    want, got = list(map(literal, expected)), list(map(literal, actual))
    if not order_matters:
        want, got = (sorted(map(literal, side)) for side in (missing, extra))
    lines = list(difflib.unified_diff(want, got, lineterm="", n=2))[2:]
    shown = [f"{line[0]} {line[1:200]}" if line[0] != "@" else "  ..." for line in lines[1:]]
    return [f"{headline}. Below, - marks an expected pair and + an actual one.", *shown[:40]]
