"""A job: the functions and settings, ready to run on any input."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields
from typing import Any

from mrlab.backends.factory import BackendFactory
from mrlab.config import REDUCES, Config
from mrlab.engine.runtime.binding import name_of
from mrlab.engine.runtime.schedule import Schedule
from mrlab.errors import JobError
from mrlab.errors.arguments import refuse_unknown, whole_number
from mrlab.errors.messages import brief
from mrlab.errors.tracebacks import EngineFramesHidden
from mrlab.formats.files import PathLike
from mrlab.run import Run
from mrlab.submit.cache import cache_entries
from mrlab.submit.inputs import input_formats
from mrlab.submit.interception import submit
from mrlab.submit.may_vary import declared
from mrlab.submit.signatures import check_parameters, check_step
from mrlab.submit.submission import Submission


@dataclass(frozen=True, init=False, repr=False, eq=False)
class Job:
    """A MapReduce job is a mapper, a reducer and their settings.

    A missing mapper or reducer passes its pairs on unchanged.

    mapper(key, value), combiner(key, values), reducer(key, values): functions that yield pairs,
        with an optional third parameter `ctx`, or subclasses of `Mapper` and `Reducer`.
    partitioner(key, value, reducers): returns the number of the reducer that gets a pair.
    sort_key(key): returns what the keys are sorted by.
    group_key(key): keys for which this returns the same value go to one call of the reducer.
    reducers: the number of reduce tasks. 0 makes a map-only job.
    conf: a dict of Hadoop's properties and your own.
    cache: files for `ctx.cache`, as a list of paths or a dict of names and paths. A name
        may also stand for an earlier run, which tasks read with `ctx.cache.pairs(name)`.
    input_format: the format that reads a plain path or `mr.text`, such as `mr.CsvInput`. By
        default, each line is a record.
    may_vary: tells `mr.check` what may differ between right answers: "ties", "sample",
        "list order" or "per partition".
    total_order: tells `mr.check` that the order of the output matters across all parts.
    allow_writes: views and `mr.check` run the job again. True lets the steps repeat their side
        effects, such as writing a file, in those runs.
    protocols: set by `mr.from_mrjob`, whose steps emit encoded pairs, for views to decode them.

    >>> import mrlab as mr
    >>> def words(offset, line):
    ...     for word in line.split():
    ...         yield word, 1
    >>> def total(word, counts):
    ...     yield word, sum(counts)
    >>> mr.Job(mapper=words, reducer=total).run(mr.text("the cat\\nthe dog\\n")).output
    [('cat', 1), ('dog', 1), ('the', 2)]
    """

    mapper: Any
    reducer: Any
    combiner: Any
    partitioner: Callable[[Any, Any, int], int] | None
    sort_key: Callable[[Any], Any] | None
    group_key: Callable[[Any], Any] | None
    reducers: int | None
    conf: Config
    cache: Mapping[str, Any]
    name: str | None
    may_vary: Mapping[str, Any]
    total_order: bool
    input_format: Callable[..., Any] | None
    allow_writes: bool
    protocols: Any

    def __init__(
        self,
        mapper: Any = None,
        reducer: Any = None,
        combiner: Any = None,
        partitioner: Callable[[Any, Any, int], int] | None = None,
        sort_key: Callable[[Any], Any] | None = None,
        group_key: Callable[[Any], Any] | None = None,
        reducers: int | None = None,
        conf: Mapping[str, Any] | None = None,
        cache: Any = None,
        name: str | None = None,
        may_vary: Any = None,
        total_order: bool = False,
        input_format: Callable[..., Any] | None = None,
        allow_writes: bool = False,
        protocols: Any = None,
        **unknown: Any,
    ) -> None:
        with EngineFramesHidden():
            refuse_unknown("Job", unknown, [field.name for field in fields(self)])
            steps = {"mapper": mapper, "reducer": reducer, "combiner": combiner}
            functions = {"partitioner": partitioner, "sort_key": sort_key, "group_key": group_key}
            _check(steps, functions)
            if input_format is not None and not callable(input_format):
                raise JobError(
                    "input_format must make a format from paths, as mr.CsvInput does, or "
                    f"functools.partial(mr.CsvInput, ...). Give {brief(input_format)} to run "
                    "instead."
                )
            vars(self).update(
                steps | functions,
                reducers=None if reducers is None else whole_number("reducers", reducers, 0),
                conf=Config(conf),
                cache=cache_entries(cache),
                name=name,
                may_vary=declared(may_vary),
                total_order=bool(total_order),
                input_format=input_format,
                allow_writes=bool(allow_writes),
                protocols=protocols,
            )

    def __init_subclass__(cls) -> None:
        raise JobError("mr.Job cannot be subclassed. Write mr.Job(mapper=..., reducer=...).")

    def replace(self, **changes: Any) -> "Job":
        """Return a variant of this job, such as `job.replace(combiner=None)`."""
        return Job(**vars(self) | changes)

    def functions(self) -> list[Any]:
        """Return all of the job's own functions and classes."""
        return [value for value in vars(self).values() if callable(value)]

    def fixed_reducers(self, conf: Mapping[str, Any] | None = None) -> int | None:
        """Return the number of reducers, if the job or its properties name one."""
        properties = Config(self.conf, conf)
        if self.reducers is None and properties.is_set(REDUCES):
            return properties.get_int(REDUCES, least=0)
        return self.reducers

    def run(
        self,
        input: Any,
        *,
        splits: int | None = None,
        split_size: int | None = None,
        reducers: int | None = None,
        conf: Mapping[str, Any] | None = None,
        output: PathLike | None = None,
        output_format: str = "text",
        overwrite: bool = False,
        schedule: Schedule | None = None,
        trace: bool | int | str = True,
        workers: int | str | None = None,
        backend: Any = None,
        **unknown: Any,
    ) -> Run:
        """Run the job and return a `Run`.

        These keywords override the job's own settings, which in turn override `conf`.

        input: a path, glob or folder, `mr.text`, `mr.records`, a format, a DataFrame, an earlier
            run, or a list of these.
        splits, split_size: the number of map tasks, or the number of bytes for each.
        output: a folder for the part files. `overwrite=True` replaces an earlier job's output.
        output_format: "text", "sequence", "json", "csv" or "parquet".
        schedule: an `mr.Schedule`, which fixes the choices that a cluster is free to make.
        trace: how many records to trace for the views. False traces none, and "all" every one.
        workers: how many processes run the tasks, or "all" for one per core.
        backend: "spark", the address of a Spark master, a SparkSession, or an `mr.Cluster`.
        """
        given = dict(locals())
        with EngineFramesHidden():
            options = {k: v for k, v in given.items() if k not in ("self", "input", "unknown")}
            refuse_unknown("run", unknown, list(options))
            BackendFactory.among(options)
            return submit(Submission(self, input_formats(input, self.input_format), **options))

    def __repr__(self) -> str:
        shown = [
            f"{name}={name_of(value) if callable(value) else repr(value)}"
            for name, value in vars(self).items()
            if value is not None and value is not False and value not in ({}, Config())
        ]
        return f"Job({', '.join(shown)})"


def _check(steps: Mapping[str, Any], functions: Mapping[str, Any]) -> None:
    for role, code in steps.items():
        if code is not None:
            check_step(role, code)
    for role, function in functions.items():
        if isinstance(function, type) and function.__module__.startswith("mrlab"):
            raise JobError(f"Pass an instance: {role}=mr.{function.__name__}(...).")
        if function is not None:
            parameters = ["key", "value", "reducers"] if role == "partitioner" else ["key"]
            check_parameters(f"The {role} {name_of(function)}", function, parameters)
